; Puts the command line beside the app, where hooks and the app look for it.

!macro NSIS_HOOK_POSTINSTALL
  !searchreplace FREEBOARD_COMMAND "${MAINBINARYSRCPATH}" "freeboard-tray.exe" "freeboard.exe"
  SetOutPath "$INSTDIR"
  File "${FREEBOARD_COMMAND}"
!macroend

!macro NSIS_HOOK_PREUNINSTALL
  Delete "$INSTDIR\freeboard.exe"
!macroend
