//! Runs another program for no longer than the caller can afford.

use std::io::{Read, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use anyhow::{Result, bail, ensure};

/// Runs a program, and gives what it printed if it succeeded in time. `input` must fit in a pipe.
pub fn output(command: &mut Command, input: &str, patience: Duration) -> Result<String> {
    hide_console(command);
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()?;
    if let Some(mut stdin) = child.stdin.take() {
        // A program may end without reading its input.
        stdin.write_all(input.as_bytes()).ok();
    }
    let stdout = child.stdout.take();
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let mut bytes = Vec::new();
        if let Some(mut stdout) = stdout {
            stdout.read_to_end(&mut bytes).ok();
        }
        sender.send(bytes).ok();
    });
    let Ok(bytes) = receiver.recv_timeout(patience) else {
        child.kill().ok();
        // On a hung mount it may take long to die.
        std::thread::spawn(move || child.wait());
        bail!("it did not answer");
    };
    let status = child.wait()?;
    ensure!(status.success(), "it ended with {status}");
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// Keeps a program that the tray app starts from flashing a console on Windows.
pub fn hide_console(_command: &mut Command) {
    #[cfg(windows)]
    {
        const CREATE_NO_WINDOW: u32 = 0x0800_0000;
        std::os::windows::process::CommandExt::creation_flags(_command, CREATE_NO_WINDOW);
    }
}
