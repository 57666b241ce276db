//! Launch at login.

use std::path::PathBuf;
use std::sync::LazyLock;

use anyhow::{Context, Result, bail};
use auto_launch::{AutoLaunch, AutoLaunchBuilder, MacOSLaunchMode, WindowsEnableMode};
use freeboard_engine::setup::fleeting;

/// Whether the app is set to start at login.
pub fn is_on() -> bool {
    entry().is_ok_and(|entry| entry.is_enabled().unwrap_or(false))
}

/// Adds or removes the login entry. A program in a folder that will not last is refused.
pub fn set(on: bool) -> Result<()> {
    let entry = entry()?;
    if on && let Some(reason) = fleeting(entry.get_app_path().as_ref()) {
        bail!("launch at login was not set: {reason}");
    }
    if on { entry.enable() } else { entry.disable() }.context("cannot change launch at login")
}

fn entry() -> Result<AutoLaunch> {
    // Read at the start: once an upgrade has replaced the file, Linux adds " (deleted)" to the
    // path.
    static PROGRAM: LazyLock<PathBuf> = LazyLock::new(|| {
        let variable = |name| std::env::var_os(name).map(PathBuf::from);
        path_at_login(
            std::env::current_exe().unwrap_or_default(),
            variable("APPIMAGE").zip(variable("APPDIR")),
        )
    });
    let program = PROGRAM
        .to_str()
        .context("the program's path is not valid Unicode")?;
    Ok(AutoLaunchBuilder::new()
        .set_app_name("Freeboard")
        .set_app_path(&escaped(program, std::env::consts::OS))
        .set_args(&["--background"])
        .set_macos_launch_mode(MacOSLaunchMode::LaunchAgent)
        .set_windows_enable_mode(WindowsEnableMode::CurrentUser)
        .build()?)
}

/// The program to start at login. An AppImage runs from a mount that is gone by then, so it is the
/// image. Its variables are inherited, as by a terminal in an editor that is an AppImage, so they
/// count only for a program inside that mount.
fn path_at_login(program: PathBuf, image_and_mount: Option<(PathBuf, PathBuf)>) -> PathBuf {
    image_and_mount
        .filter(|(_, mount)| program.starts_with(mount))
        .map_or(program, |(image, _)| image)
}

/// The path as the login entry must spell it, since auto-launch writes it as it is given. On macOS
/// it must also exist as given, so there it stays bare.
fn escaped(path: &str, system: &str) -> String {
    match system {
        "macos" => path.into(),
        "windows" => format!("\"{path}\""),
        // A desktop entry's Exec is unescaped twice: as a string, then as a quoted argument.
        _ => {
            let argument = ['\\', '"', '`', '$']
                .iter()
                .fold(path.to_owned(), |text, c| {
                    text.replace(*c, &format!("\\{c}"))
                });
            format!("\"{}\"", argument.replace('\\', "\\\\").replace('%', "%%"))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_its_own_appimage_is_started() {
        let started = |program: &str| {
            path_at_login(
                program.into(),
                Some(("/opt/An.AppImage".into(), "/tmp/.mount_A".into())),
            )
        };
        assert_eq!(
            started("/tmp/.mount_A/usr/bin/freeboard-tray"),
            PathBuf::from("/opt/An.AppImage")
        );
        assert_eq!(
            started("/usr/bin/freeboard-tray"),
            PathBuf::from("/usr/bin/freeboard-tray")
        );
    }

    #[test]
    fn a_path_stays_one_argument() {
        assert_eq!(
            escaped("/opt/My $5 App/100%", "linux"),
            r#""/opt/My \\$5 App/100%%""#
        );
        assert_eq!(
            escaped(r"C:\Program Files\tray.exe", "windows"),
            r#""C:\Program Files\tray.exe""#
        );
    }
}
