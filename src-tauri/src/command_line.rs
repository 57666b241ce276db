//! Puts the bundled `freeboard` command on PATH.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context as _, Result, bail, ensure};
use freeboard_engine::setup::fleeting;
use freeboard_engine::{Context, hide_console};

/// The AppleScript that links the command. The link's folder belongs to root, so the system asks
/// for a password.
const LINK_ON_MACOS: &str = r#"on run paths
do shell script "mkdir -p /usr/local/bin && ln -sf " & quoted form of item 1 of paths & " /usr/local/bin/freeboard" with administrator privileges
end run"#;

/// The PowerShell that adds the command's folder to the user's PATH. It edits the registry itself,
/// since `SetEnvironmentVariable` would expand the `%…%` in other entries. Its last line changes
/// nothing, but tells running programs to read the environment again.
const EXTEND_ON_WINDOWS: &str = r"$ErrorActionPreference = 'Stop'
$old = (Get-Item HKCU:\Environment).GetValue('Path', '', 'DoNotExpandEnvironmentNames')
if ($old.Split(';') -notcontains $env:FREEBOARD_FOLDER) {
  Set-ItemProperty HKCU:\Environment Path ($old.TrimEnd(';') + ';' + $env:FREEBOARD_FOLDER).TrimStart(';') -Type ExpandString
}
[Environment]::SetEnvironmentVariable('FREEBOARD_FOLDER', $null, 'User')";

/// Where the command would be put, unless a terminal finds it already.
pub fn offer(context: &Context) -> Option<PathBuf> {
    let name = context.program.file_name()?;
    // An app does not get the shell's PATH, so the link's folder is looked at too.
    let mut folders =
        searched(context.variable("PATH").unwrap_or_default()).chain(link_folder(context));
    let wanted = context.program.exists() && !folders.any(|folder| folder.join(name).exists());
    wanted.then(|| link_folder(context).map_or(context.program.clone(), |folder| folder.join(name)))
}

/// Links the command into a folder of the PATH. On Windows it adds the command's own folder to the
/// PATH.
pub fn add(context: &Context) -> Result<()> {
    let program = &context.program;
    if let Some(reason) = fleeting(program) {
        bail!("PATH was not changed: {reason}");
    }
    if cfg!(target_os = "macos") {
        return run(Command::new("osascript")
            .args(["-e", LINK_ON_MACOS])
            .arg(program));
    }
    let Some(folder) = link_folder(context) else {
        let arguments = [
            "-NoProfile",
            "-NonInteractive",
            "-Command",
            EXTEND_ON_WINDOWS,
        ];
        return run(Command::new("powershell")
            .args(arguments)
            .env("FREEBOARD_FOLDER", program.with_file_name("")));
    };
    std::fs::create_dir_all(&folder)?;
    run(Command::new("ln").arg("-sf").arg(program).arg(folder))
}

/// The folders of a PATH. A relative or empty entry is left out, since it would mean the app's own
/// working folder.
fn searched(path: &str) -> impl Iterator<Item = PathBuf> {
    std::env::split_paths(path).filter(|folder| folder.is_absolute())
}

fn link_folder(context: &Context) -> Option<PathBuf> {
    match std::env::consts::OS {
        "windows" => None,
        "macos" => Some("/usr/local/bin".into()),
        _ => Some(context.home.join(".local/bin")),
    }
}

fn run(command: &mut Command) -> Result<()> {
    hide_console(command);
    let output = command
        .output()
        .with_context(|| format!("cannot run {}", command.get_program().display()))?;
    ensure!(
        output.status.success(),
        "PATH was not changed: {}",
        String::from_utf8_lossy(&output.stderr).trim()
    );
    Ok(())
}

#[test]
fn only_absolute_folders_are_searched() {
    let folder = std::env::temp_dir();
    let path = std::env::join_paths(["".as_ref(), ".".as_ref(), folder.as_path()]).unwrap();
    assert_eq!(
        searched(path.to_str().unwrap()).collect::<Vec<_>>(),
        [folder]
    );
    assert_eq!(searched("").count(), 0);
}
