//! What the archive keeps of a session's events: all that was said, each call, errors and the ends
//! of outputs.

use std::collections::BTreeMap;

use freeboard_core::advice::shell::steps;
use freeboard_core::event::{
    Action, AttachmentKind, Call, Ending, Event, Outcome, Relayed, Sender, Via,
};
use freeboard_core::secret::mask;
use freeboard_core::text::file_name;
use serde::{Deserialize, Serialize};

use crate::extract::command::{Prints, is_error_line};
use crate::extract::effects::tool_fetches;
use crate::ledger::{MARKER, is_record};

/// How much is kept of each end of an output, an error and a call, in bytes.
const OUTPUT_END: usize = 300;
const ERROR_END: usize = 1_000;
const CALL_END: usize = 1_000;
/// A call whose outcome never came is given up on once this many are open.
const MOST_OPEN: usize = 200;
/// What is kept of a record that may quote another session. It still shows that one arrived.
const RECORD_LEFT_OUT: &str = "[Freeboard record]\nThe archive does not keep this record's text.";

/// Takes the bulk out of a session's events, in order. It does not mask them.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Abridger {
    /// The session was given a handoff. Its records then quote a session that the user may want
    /// forgotten.
    pub was_handed_over: bool,
    /// What each call that has no outcome yet will give, by its id.
    open: BTreeMap<String, Output>,
    /// The user's latest words were a command of their own that prints a file.
    shell_prints_contents: bool,
}

/// The kind of text that a call gives when it succeeds.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum Output {
    /// The text of a file or a web page, from one of the client's tools.
    Contents,
    /// The same from a command, which prints its errors among it.
    PrintedContents,
    /// Another agent's words, or the user's answer.
    Speech,
    Other,
}

impl Abridger {
    /// The event as the archive keeps it.
    pub fn abridge(&mut self, mut event: Event) -> Event {
        match &mut event {
            Event::Call(call) => self.abridge_call(call),
            Event::Outcome(outcome) => self.abridge_outcome(outcome),
            Event::Said(said) => {
                self.shell_prints_contents =
                    matches!(said.via, Via::Local(_)) && prints_contents(&said.text);
            }
            Event::Relayed(Relayed {
                from: Sender::Shell,
                text,
            }) if self.shell_prints_contents => text.clear(),
            Event::Attached(file) if file.kind != AttachmentKind::Plan => file.text.clear(),
            Event::Injected(text) if self.was_handed_over && is_record(text) => {
                *text = RECORD_LEFT_OUT.into()
            }
            _ => {}
        }
        event
    }

    fn abridge_call(&mut self, call: &mut Call) {
        if self.open.len() >= MOST_OPEN {
            self.open.pop_first();
        }
        self.open.insert(call.id.clone(), Output::of(call));
        match &mut call.action {
            Action::Run { command } => *command = ends(&without_written_text(command), CALL_END),
            Action::External { subject, arguments } if is_for_files(&call.tool) => {
                arguments.clone_from(subject)
            }
            Action::External { arguments, .. } => *arguments = ends(arguments, CALL_END),
            _ => {}
        }
    }

    fn abridge_outcome(&mut self, outcome: &mut Outcome) {
        let output = self.open.remove(&outcome.id).unwrap_or(Output::Contents);
        let text = &outcome.text;
        let failed = outcome.ending != Ending::Succeeded;
        outcome.text = match output {
            // Freeboard's own answers quote this session or another.
            _ if text.contains(MARKER.trim_end()) => String::new(),
            Output::Speech => return,
            Output::PrintedContents if failed => {
                let errors: Vec<_> = text.lines().filter(|line| is_error_line(line)).collect();
                ends(&errors.join("\n"), ERROR_END)
            }
            // An editing tool's error goes on to quote the file.
            Output::Contents if failed => ends(text.lines().next().unwrap_or_default(), OUTPUT_END),
            _ if failed => ends(text, ERROR_END),
            Output::Contents | Output::PrintedContents => String::new(),
            Output::Other => ends(text, OUTPUT_END),
        };
    }
}

impl Output {
    fn of(call: &Call) -> Self {
        match &call.action {
            Action::Read { .. }
            | Action::Edit { .. }
            | Action::Write { .. }
            | Action::Search { .. }
            | Action::Fetch { .. }
            | Action::Skill { .. } => Self::Contents,
            Action::External { .. } if tool_fetches(&call.tool) || is_for_files(&call.tool) => {
                Self::Contents
            }
            Action::Run { command } if prints_contents(command) => Self::PrintedContents,
            Action::Delegate { .. } | Action::Ask { .. } => Self::Speech,
            Action::Run { .. } | Action::External { .. } | Action::Other => Self::Other,
        }
    }
}

/// Whether another program's tool reads or writes files, by its name.
fn is_for_files(tool: &str) -> bool {
    let name = tool.rsplit("__").next().unwrap_or(tool);
    name.to_ascii_lowercase().contains("file")
}

/// Whether any step of a command prints a file, a web page or, through Freeboard, another session.
fn prints_contents(command: &str) -> bool {
    const PRINTERS: [&str; 8] = [
        "cat",
        "jq",
        "yq",
        "awk",
        "less",
        "curl",
        "wget",
        "freeboard",
    ];
    /// These run a command that is among their arguments.
    const RUNNERS: [&str; 7] = ["sh", "bash", "zsh", "ssh", "docker", "podman", "kubectl"];
    let is_printer = |word: &str| PRINTERS.contains(&file_name(word));
    let names_printer = || command.split([' ', '"', '\'']).any(is_printer);
    let prints = |step: &Vec<String>| {
        is_printer(&step[0]) || (RUNNERS.contains(&step[0].as_str()) && names_printer())
    };
    // A commit's message is often given through `cat`.
    Prints::of(command) != Prints::Other
        || (!command.contains("<<") && steps(command).iter().any(prints))
}

/// A command without the here-documents that it writes to files.
fn without_written_text(command: &str) -> String {
    let mut kept = Vec::new();
    let mut lines = command.lines();
    while let Some(line) = lines.next() {
        kept.push(line);
        let Some((_, after)) = line.split_once("<<") else {
            continue;
        };
        let is_patcher =
            |step: &Vec<String>| matches!(file_name(&step[0]), "patch" | "apply_patch");
        let applies_patch = steps(line).iter().any(is_patcher) || line.contains("git apply");
        if applies_patch || line.contains("tee ") || (line.contains("cat ") && line.contains('>')) {
            let word = after
                .trim_start_matches(['-', ' '])
                .split(' ')
                .next()
                .unwrap_or_default();
            let end = word.trim_matches(['"', '\'']);
            kept.push("…");
            kept.extend(lines.find(|line| line.trim() == end));
        }
    }
    kept.join("\n")
}

/// A text without its middle. It is masked first, since half of a credential would no longer be
/// known for one.
fn ends(text: &str, each_end: usize) -> String {
    if text.len() <= 2 * each_end {
        return text.into();
    }
    let mut text = mask(text).into_owned();
    let head = text.floor_char_boundary(each_end);
    let tail = text.floor_char_boundary(text.len().saturating_sub(each_end));
    if head < tail {
        text.replace_range(head..tail, "\n…\n");
    }
    text
}
