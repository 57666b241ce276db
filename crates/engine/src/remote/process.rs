//! A remote's command as a running process.

use std::io::{self, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::protocol::SERVE;
use crate::config::Remote;
use crate::context::Context;

/// How much of the end of stderr is kept. The cause of a failure comes last.
const STDERR_BYTES: usize = 16 << 10;
/// How long stderr may stay open after stdout has closed. A shared ssh connection keeps it open for
/// good.
const STDERR_WAIT: Duration = Duration::from_millis(500);

/// What `ssh` is told before the user's own arguments. These override the settings for the host.
const SSH_OPTIONS: [&str; 6] = [
    // A terminal would echo the questions.
    "-T",
    // Nobody is there to type a password.
    "-oBatchMode=yes",
    // ssh refuses to run a command on a host that has one of its own.
    "-oRemoteCommand=none",
    // The link is open all day, and must hold neither the user's ports nor their agent.
    "-oClearAllForwardings=yes",
    "-a",
    // This leaves out the host's banner, so that stderr holds only failures.
    "-oLogLevel=ERROR",
];

/// The running command. It is ended when this is dropped.
///
/// Each of its pipes has a thread, because any of them can block for as long as the network does.
pub struct Process {
    child: Mutex<Child>,
    input: Sender<String>,
    stderr_tail: Arc<Mutex<Vec<u8>>>,
    /// Nothing is sent on this. It closes when stderr does.
    stderr_open: Mutex<Receiver<()>>,
}

impl Process {
    /// Starts the remote's command, and gives its stdout for the caller to read.
    pub fn start(context: &Context, remote: &Remote) -> io::Result<(Self, ChildStdout)> {
        let mut child = command(context, remote).spawn()?;
        let mut stdin = child.stdin.take().expect("stdin is piped");
        let stdout = child.stdout.take().expect("stdout is piped");
        let stderr = child.stderr.take().expect("stderr is piped");

        let (input, lines) = mpsc::channel::<String>();
        std::thread::spawn(move || lines.iter().try_for_each(|line| writeln!(stdin, "{line}")));

        let stderr_tail = Arc::new(Mutex::new(Vec::new()));
        let tail = stderr_tail.clone();
        let (while_open, stderr_open) = mpsc::channel();
        std::thread::spawn(move || {
            keep_tail(stderr, &tail);
            drop(while_open);
        });

        let process = Self {
            child: Mutex::new(child),
            input,
            stderr_tail,
            stderr_open: Mutex::new(stderr_open),
        };
        Ok((process, stdout))
    }

    /// Queues a line for the command's stdin.
    pub fn write_line(&self, line: String) {
        self.input.send(line).ok();
    }

    /// The end of what the command has written to stderr until now.
    pub fn stderr_so_far(&self) -> String {
        String::from_utf8_lossy(&self.stderr_tail.lock().unwrap()).into_owned()
    }

    /// The end of stderr, for a command that has closed its stdout and may still be saying why.
    pub fn final_stderr(&self) -> String {
        self.stderr_open
            .lock()
            .unwrap()
            .recv_timeout(STDERR_WAIT)
            .ok();
        self.stderr_so_far()
    }

    /// Kills the command and waits for it.
    pub fn end(&self) {
        let mut child = self.child.lock().unwrap();
        child.kill().and_then(|()| child.wait()).ok();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.end();
    }
}

/// Reads a stream to its end, keeping only the last of it in `tail`.
fn keep_tail(mut stream: impl Read, tail: &Mutex<Vec<u8>>) {
    let mut chunk = [0; STDERR_BYTES];
    while let Ok(length @ 1..) = stream.read(&mut chunk) {
        let mut tail = tail.lock().unwrap();
        tail.extend_from_slice(&chunk[..length]);
        let excess = tail.len().saturating_sub(STDERR_BYTES);
        tail.drain(..excess);
    }
}

fn command(context: &Context, remote: &Remote) -> Command {
    let program = &remote.command[0];
    let mut command = Command::new(if program.starts_with('~') {
        context.resolve(program)
    } else {
        program.into()
    });
    if Path::new(program).file_stem() == Some("ssh".as_ref()) {
        command.args(SSH_OPTIONS);
    }
    command
        .args(&remote.command[1..])
        .arg(SERVE)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    #[cfg(unix)]
    {
        command.env("PATH", search_path(context));
        // Outside the terminal's foreground group, any other program that prompts cannot take the
        // user's keys.
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
    }
    crate::child::hide_console(&mut command);
    command
}

/// The `PATH`, and then the folders in which installers put `docker`, `kubectl` and ssh's helpers.
/// An app that the desktop started lacks the folders that the user's shell adds.
#[cfg(unix)]
fn search_path(context: &Context) -> String {
    let inherited = context.variable("PATH").unwrap_or("/usr/bin:/bin");
    let usual = [
        "~/.local/bin",
        "~/.docker/bin",
        "/opt/homebrew/bin",
        "/usr/local/bin",
    ]
    .map(|folder| context.resolve(folder).display().to_string());
    format!("{inherited}:{}", usual.join(":"))
}
