//! One run of a remote's command, which carries any number of questions at once.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use serde_json::json;

use super::fault::Fault;
use super::process::Process;
use super::protocol::{Answer, Greeting, LINE_BYTES, PROTOCOL, Question, Reply};
use crate::config::Remote;
use crate::context::Context;

/// A smaller difference between the clocks is mostly the time that the greeting took.
const LEAST_SKEW: SignedDuration = SignedDuration::from_secs(30);

/// A connection to another machine's Freeboard. The command ends when this is dropped.
pub struct Link {
    process: Process,
    inbox: Arc<Mutex<Inbox>>,
    next_id: AtomicU64,
    /// The other machine's version of Freeboard.
    pub version: String,
    /// What to add to the other machine's times.
    pub skew: SignedDuration,
}

/// Where the replies go.
enum Inbox {
    /// Who waits for the answers to each question, by its id.
    Open(HashMap<u64, Sender<Answer>>),
    /// No more replies will come.
    Closed(Ending),
}

/// Why the command's output is no longer read.
enum Ending {
    /// The output ended, or this machine closed the link.
    Finished,
    /// The output ended with no greeting, and this was its last line.
    NoGreeting(String),
    /// A line was longer than the protocol allows.
    LineTooLong,
}

impl Link {
    /// Runs the remote's command, and waits as long as `patience` for Freeboard's greeting.
    pub fn open(context: &Context, remote: &Remote, patience: Duration) -> Result<Self, Fault> {
        let (process, stdout) =
            Process::start(context, remote).map_err(|error| Fault::CannotStart {
                program: remote.command[0].clone(),
                reason: error.to_string(),
            })?;
        let inbox = Arc::new(Mutex::new(Inbox::Open(HashMap::new())));
        let (greet, greeting) = mpsc::channel();
        let readers_inbox = inbox.clone();
        std::thread::spawn(move || {
            let ending = listen(stdout, &greet, &readers_inbox);
            *readers_inbox.lock().unwrap() = Inbox::Closed(ending);
        });

        let greeting = match greeting.recv_timeout(patience) {
            Ok(greeting) => greeting,
            Err(RecvTimeoutError::Timeout) => {
                return Err(Fault::silent(&process.stderr_so_far(), patience));
            }
            Err(RecvTimeoutError::Disconnected) => return Err(why_closed(&process, &inbox)),
        };
        if greeting.protocol > PROTOCOL {
            return Err(Fault::Newer {
                version: greeting.freeboard,
            });
        }
        if greeting.protocol < PROTOCOL {
            return Err(Fault::Older);
        }
        let skew = Timestamp::now().duration_since(greeting.now);
        Ok(Self {
            process,
            inbox,
            next_id: AtomicU64::new(0),
            version: greeting.freeboard,
            skew: if skew.abs() > LEAST_SKEW {
                skew
            } else {
                SignedDuration::ZERO
            },
        })
    }

    /// Sends a request. It gives the question's id, and every answer that the question gets until
    /// the link ends.
    pub fn send(&self, request: &impl Serialize) -> (u64, Receiver<Answer>) {
        let id = self.next_id.fetch_add(1, Ordering::Relaxed);
        let (asker, answers) = mpsc::channel();
        if let Inbox::Open(askers) = &mut *self.inbox.lock().unwrap() {
            askers.insert(id, asker);
        }
        let question = Question {
            id,
            ask: json!(request),
        };
        self.process.write_line(json!(question).to_string());
        (id, answers)
    }

    /// Sends a request, and waits as long as `patience` for its first answer.
    pub fn ask(&self, request: &impl Serialize, patience: Duration) -> Result<Answer, Fault> {
        let (id, answers) = self.send(request);
        let answer = answers.recv_timeout(patience);
        if let Inbox::Open(askers) = &mut *self.inbox.lock().unwrap() {
            askers.remove(&id);
        }
        answer.map_err(|error| match error {
            RecvTimeoutError::Timeout => Fault::Silent(patience),
            RecvTimeoutError::Disconnected => self.why_closed(),
        })
    }

    /// The fault of a link whose answers have stopped.
    pub fn why_closed(&self) -> Fault {
        why_closed(&self.process, &self.inbox)
    }

    /// The fault of an answer that has the wrong shape.
    pub fn unreadable(&self) -> Fault {
        Fault::Unreadable {
            version: self.version.clone(),
        }
    }

    /// Ends the command, and with it every wait for an answer.
    pub fn close(&self) {
        self.process.end();
        *self.inbox.lock().unwrap() = Inbox::Closed(Ending::Finished);
    }
}

fn why_closed(process: &Process, inbox: &Mutex<Inbox>) -> Fault {
    let stderr = process.final_stderr();
    match &*inbox.lock().unwrap() {
        Inbox::Closed(Ending::LineTooLong) => Fault::TooLong,
        Inbox::Closed(Ending::NoGreeting(last_line)) => Fault::ended(&stderr, last_line),
        Inbox::Closed(Ending::Finished) | Inbox::Open(_) => Fault::closed(&stderr),
    }
}

/// Passes on the greeting and then each reply. Lines that are not Freeboard's, such as a login
/// script's, are skipped.
fn listen(stdout: impl Read, greet: &Sender<Greeting>, inbox: &Mutex<Inbox>) -> Ending {
    let mut stdout = BufReader::new(stdout);
    let mut greeted = false;
    let mut last_stray_line = String::new();
    loop {
        let mut line = Vec::new();
        let mut limited = stdout.by_ref().take(LINE_BYTES as u64 + 1);
        let length = limited.read_until(b'\n', &mut line).unwrap_or(0);
        if length > LINE_BYTES {
            return Ending::LineTooLong;
        }
        if length == 0 {
            return if greeted {
                Ending::Finished
            } else {
                Ending::NoGreeting(last_stray_line)
            };
        }

        if greeted {
            deliver(&line, inbox);
        } else if let Ok(greeting) = serde_json::from_slice(&line) {
            greeted = true;
            greet.send(greeting).ok();
        } else if !line.trim_ascii().is_empty() {
            last_stray_line = String::from_utf8_lossy(&line).into_owned();
        }
    }
}

/// Hands a reply to whoever waits for it.
fn deliver(line: &[u8], inbox: &Mutex<Inbox>) {
    if let Ok(Reply { id, answer }) = serde_json::from_slice(line)
        && let Inbox::Open(askers) = &*inbox.lock().unwrap()
        && let Some(asker) = askers.get(&id)
    {
        asker.send(answer).ok();
    }
}
