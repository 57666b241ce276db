; Puts the command line beside the app, where hooks and the app look for it, and takes the hooks out with it.

!define FREEBOARD_RUN_KEY "Software\Microsoft\Windows\CurrentVersion\Run"
Var FreeboardLogin

; An agent may be running the command. Windows cannot delete a running program, but can rename it.
!macro FREEBOARD_REMOVE_COMMAND
  Delete "$INSTDIR\freeboard.exe.*.old"
  Delete "$INSTDIR\freeboard.exe"
  ${If} ${FileExists} "$INSTDIR\freeboard.exe"
    System::Call "kernel32::GetTickCount() i .r0"
    Rename "$INSTDIR\freeboard.exe" "$INSTDIR\freeboard.exe.$0.old"
  ${EndIf}
!macroend

!macro NSIS_HOOK_POSTINSTALL
  !insertmacro FREEBOARD_REMOVE_COMMAND
  !searchreplace FREEBOARD_COMMAND "${MAINBINARYSRCPATH}" "freeboard-tray.exe" "freeboard.exe"
  SetOutPath "$INSTDIR"
  File "${FREEBOARD_COMMAND}"
!macroend

; The user can still cancel after this hook, so it changes nothing.
!macro NSIS_HOOK_PREUNINSTALL
  ReadRegStr $FreeboardLogin HKCU "${FREEBOARD_RUN_KEY}" "${PRODUCTNAME}"
!macroend

; A newer installer runs the uninstaller where it lies; a removal runs a temporary copy. An upgrade keeps the hooks, and
; the login entry that Tauri's uninstaller has just deleted.
!macro NSIS_HOOK_POSTUNINSTALL
  ${If} $UpdateMode <> 1
  ${AndIf} $EXEDIR != $INSTDIR
    nsExec::ExecToLog '"$INSTDIR\freeboard.exe" uninstall'
    Pop $0
    ${If} $0 != 0
      MessageBox MB_ICONEXCLAMATION "Freeboard's hooks could not be removed. Delete the entries that name freeboard.exe \
        from Claude Code's settings.json and Codex's hooks.json." /SD IDOK
    ${EndIf}
    ; Tauri's uninstaller deletes only the folders that are named after the app's id.
    ${If} $DeleteAppDataCheckboxState = 1
      RMDir /r "$APPDATA\Freeboard"
      RMDir /r "$LOCALAPPDATA\Freeboard\data"
    ${EndIf}
  ${ElseIf} $FreeboardLogin != ""
    WriteRegStr HKCU "${FREEBOARD_RUN_KEY}" "${PRODUCTNAME}" $FreeboardLogin
  ${EndIf}
  !insertmacro FREEBOARD_REMOVE_COMMAND
  RMDir "$INSTDIR"
!macroend
