//! One run of a remote's command, which carries any number of questions at once.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::{Result, anyhow};
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use serde_json::Value;

use super::fault::Fault;
use super::protocol::{Greeting, PROTOCOL, Question, Reply, SERVE};
use crate::config::Remote;
use crate::context::Context;

/// A longer line is dropped, so that a command that is not Freeboard cannot fill the memory.
const LINE_BYTES: u64 = 64 << 20;
const COMPLAINT_BYTES: u64 = 16 << 10;
/// How long stderr may stay open after stdout has closed. A shared ssh connection keeps it open for good.
const COMPLAINT_WAIT: Duration = Duration::from_millis(500);
/// A smaller difference between the clocks is mostly the time that the greeting took.
const SKEW: SignedDuration = SignedDuration::from_secs(30);

pub type Answers = Receiver<Result<Value, String>>;
/// Who waits for which id. `None` once the command's output has ended.
type Waiting = Arc<Mutex<Option<HashMap<u64, Sender<Result<Value, String>>>>>>;

/// The command ends when this is dropped.
pub struct Link {
    process: Process,
    questions: Sender<String>,
    waiting: Waiting,
    next_id: AtomicU64,
    pub version: String,
    /// What to add to the other machine's times.
    pub skew: SignedDuration,
}

struct Process {
    child: Mutex<Child>,
    complaint: Mutex<Receiver<String>>,
}

impl Link {
    pub fn open(context: &Context, remote: &Remote, patience: Duration) -> Result<Self, Fault> {
        let mut child = command(context, remote)
            .spawn()
            .map_err(|error| Fault::CannotStart(remote.command[0].clone(), error.to_string()))?;
        let (stdin, stdout, stderr) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take());
        let (Some(mut stdin), Some(stdout), Some(mut stderr)) = (stdin, stdout, stderr) else {
            unreachable!("all are piped")
        };

        // Each pipe has a thread, because any of them can block for as long as the network does.
        let (questions, to_write) = mpsc::channel::<String>();
        std::thread::spawn(move || {
            to_write
                .iter()
                .try_for_each(|line| writeln!(stdin, "{line}"))
        });
        let (complain, complaint) = mpsc::channel();
        std::thread::spawn(move || {
            lines(stderr.by_ref().take(COMPLAINT_BYTES))
                .for_each(|line| _ = complain.send(String::from_utf8_lossy(&line).into()));
            std::io::copy(&mut stderr, &mut std::io::sink())
        });
        let waiting: Waiting = Arc::new(Mutex::new(Some(HashMap::new())));
        let ((greet, greeting), listeners) = (mpsc::channel(), waiting.clone());
        std::thread::spawn(move || listen(stdout, greet, &listeners));

        let process = Process {
            child: Mutex::new(child),
            complaint: Mutex::new(complaint),
        };
        let greeting = match greeting.recv_timeout(patience) {
            Ok(greeting) => greeting,
            Err(RecvTimeoutError::Timeout) => {
                return Err(Fault::silent(&process.complaint(), patience));
            }
            Err(RecvTimeoutError::Disconnected) => return Err(Fault::ended(&process.complaint())),
        };
        if greeting.protocol != PROTOCOL {
            return Err(if greeting.protocol > PROTOCOL {
                Fault::Newer(greeting.freeboard)
            } else {
                Fault::Older
            });
        }
        let skew = Some(Timestamp::now().duration_since(greeting.now))
            .filter(|skew| skew.abs() > SKEW)
            .unwrap_or_default();
        Ok(Self {
            process,
            questions,
            waiting,
            next_id: AtomicU64::new(0),
            version: greeting.freeboard,
            skew,
        })
    }

    /// Every answer that the question gets, until the link ends.
    pub fn send(&self, ask: &impl Serialize) -> (u64, Answers) {
        let (id, (sender, answers)) = (
            self.next_id.fetch_add(1, Ordering::Relaxed),
            mpsc::channel(),
        );
        self.waiting
            .lock()
            .unwrap()
            .as_mut()
            .map(|waiting| waiting.insert(id, sender));
        let question = Question {
            id,
            ask: serde_json::json!(ask),
        };
        self.questions
            .send(serde_json::json!(question).to_string())
            .ok();
        (id, answers)
    }

    /// The error is a [`Fault`] where the link failed, and else the other machine's own words.
    pub fn ask(&self, ask: &impl Serialize, patience: Duration) -> Result<Value> {
        let (id, answers) = self.send(ask);
        let answer = answers.recv_timeout(patience);
        self.waiting
            .lock()
            .unwrap()
            .as_mut()
            .map(|waiting| waiting.remove(&id));
        match answer {
            Ok(answer) => answer.map_err(|words| anyhow!(words)),
            Err(RecvTimeoutError::Timeout) => Err(Fault::Silent(patience).into()),
            Err(RecvTimeoutError::Disconnected) => Err(self.why_closed().into()),
        }
    }

    pub fn why_closed(&self) -> Fault {
        Fault::closed(&self.process.complaint())
    }

    /// Ends the command, and with it every wait for an answer.
    pub fn close(&self) {
        self.process.end();
        self.waiting.lock().unwrap().take();
    }
}

impl Process {
    /// Ends the command, and gives what it wrote to stderr.
    fn complaint(&self) -> String {
        let lines = self.complaint.lock().unwrap();
        let complaint = std::iter::from_fn(|| lines.recv_timeout(COMPLAINT_WAIT).ok()).collect();
        self.end();
        complaint
    }

    fn end(&self) {
        let mut child = self.child.lock().unwrap();
        child.kill().and_then(|()| child.wait()).ok();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.end();
    }
}

fn command(context: &Context, remote: &Remote) -> Command {
    let program = &remote.command[0];
    let mut command = Command::new(if program.starts_with('~') {
        context.resolve(program)
    } else {
        program.into()
    });
    // Nobody is there to type a password, and a terminal would echo the questions.
    if Path::new(program)
        .file_stem()
        .is_some_and(|name| name == "ssh")
    {
        command.args(["-T", "-o", "BatchMode=yes"]);
    }
    command
        .args(&remote.command[1..])
        .arg(SERVE)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    // Outside the terminal's foreground group, any other program that prompts cannot take the user's keys.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    crate::child::hide_console(&mut command);
    command
}

/// Lines that are not Freeboard's, such as a login script's, are passed over.
fn listen(output: impl Read, greet: Sender<Greeting>, waiting: &Waiting) {
    let mut lines = lines(output);
    let greeting = lines.find_map(|line| serde_json::from_slice(&line).ok());
    greeting.map(move |greeting| greet.send(greeting));
    for Reply { id, answer } in lines.filter_map(|line| serde_json::from_slice(&line).ok()) {
        waiting
            .lock()
            .unwrap()
            .as_ref()
            .and_then(|waiting| waiting.get(&id))
            .map(|asker| asker.send(answer));
    }
    waiting.lock().unwrap().take();
}

fn lines(input: impl Read) -> impl Iterator<Item = Vec<u8>> {
    let mut input = BufReader::new(input);
    std::iter::from_fn(move || {
        let mut line = Vec::new();
        input
            .by_ref()
            .take(LINE_BYTES)
            .read_until(b'\n', &mut line)
            .ok()
            .filter(|read| *read > 0)
            .map(|_| line)
    })
}
