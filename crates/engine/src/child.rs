//! Runs another program for no longer than the caller can afford.

use std::io::{Read, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use anyhow::{Result, bail, ensure};

/// What it printed, if it succeeded in time. `input` must fit in a pipe.
pub fn output(command: &mut Command, input: &str, patience: Duration) -> Result<String> {
    hide_console(command);
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()?;
    child
        .stdin
        .take()
        .map(|mut stdin| stdin.write_all(input.as_bytes()));
    let (stdout, (sender, receiver)) = (child.stdout.take(), mpsc::channel());
    std::thread::spawn(move || {
        let mut bytes = Vec::new();
        stdout.map(|mut stdout| stdout.read_to_end(&mut bytes));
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

/// CREATE_NO_WINDOW keeps the tray app from flashing a console on Windows.
pub fn hide_console(_command: &mut Command) {
    #[cfg(windows)]
    std::os::windows::process::CommandExt::creation_flags(_command, 0x0800_0000);
}
