//! The agent's steps as entries of the record. Every line of them is indented and labelled, so none
//! can pass for the user's.

use std::collections::HashSet;
use std::sync::LazyLock;

use freeboard_core::event::{Line, Sender};
use freeboard_core::text::clip;
use regex::Regex;

use super::Layout;
use crate::audit::Assessment;
use crate::ledger::calls::{Called, Form, Role};
use crate::ledger::record::Message;
use crate::ledger::work::{Deed, Step, Worth};
use crate::render::shorten::{ending, size, without_middle};

/// Starts each further line of a quoted text.
const CONTINUATION: &str = "\n  > ";
/// A message of at most this many characters leans on the question before it, as "use the second"
/// does.
const TERSE: usize = 80;
/// One this short leans on the words before it even where they asked nothing, as "do it" does.
const BARE: usize = 16;
/// How much of the end of a turn is given before such a message, in characters.
pub const QUESTION: usize = 640;

/// One step, and its present text in the draft.
pub struct StepEntry<'a> {
    pub line: Line,
    /// The index of the message that it follows, counted from 1.
    pub turn: usize,
    pub worth: Worth,
    /// A later step stands for it.
    pub is_repeat: bool,
    /// `None` where the ledger has only the end of a turn.
    deed: Option<&'a Deed>,
    /// The message whose turn these words ended, where the next message cannot be understood
    /// without them.
    asked: Option<&'a Message>,
    with_output: bool,
    /// The most that is given of its words or its command.
    most: usize,
    text: String,
    size: usize,
    state: State,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Whole,
    Shortened,
    /// Only the question at its end is given.
    Question,
    /// A mark stands for it, and for any others that its turn has lost.
    Mark,
    LeftOut,
}

/// The steps that the layout asks for, each one whole.
pub fn entries<'a>(assessment: &'a Assessment, layout: Layout) -> Vec<StepEntry<'a>> {
    let memory = &assessment.memory;
    let messages = &memory.record.messages[layout.from..];
    let is_given = |step: &Step| {
        let is_preserved = layout.omits(assessment, step.line);
        layout.work && !is_preserved
    };
    let mut steps = memory
        .work
        .steps
        .iter()
        .filter(|step| is_given(step))
        .peekable();
    let mut entries = Vec::new();
    let mut previous: Option<&Message> = None;
    let mut turn_start = 0;
    for (turn, message) in messages.iter().enumerate() {
        while let Some(step) = steps.next_if(|step| step.line <= message.line) {
            entries.push(StepEntry::new(step, turn));
        }
        if message.is_aside() {
            continue;
        }
        let is_preserved = layout.omits(assessment, message.line);
        if let Some(asked) = previous.filter(|asked| leans_on(message, asked)) {
            let is_words = |entry: &&mut StepEntry| matches!(entry.deed, Some(Deed::Words { .. }));
            match entries[turn_start..].iter_mut().rfind(is_words) {
                Some(words) => words.asked = Some(asked),
                None if is_preserved => {}
                None => entries.push(StepEntry::question(asked, message.line, turn)),
            }
        }
        previous = Some(message);
        turn_start = entries.len();
    }
    entries.extend(steps.map(|step| StepEntry::new(step, messages.len())));
    mark_repeats(&mut entries);
    entries
}

/// Whether a message needs the end of the turn before it to be understood.
fn leans_on(message: &Message, before: &Message) -> bool {
    let Some(reply) = &before.reply else {
        return false;
    };
    let length = message.text.chars().take(TERSE + 1).count();
    let asks = reply.contains(['?', '？', '؟']);
    !before.options.is_empty() || length <= BARE || (asks && length <= TERSE)
}

/// The latest mention of a file and the latest run of a call stand for the earlier ones. A failure
/// stays unless the same one comes again. A file that a turn names twice is listed once however
/// much room there is.
fn mark_repeats(entries: &mut Vec<StepEntry>) {
    let mut calls = HashSet::new();
    let mut failures = HashSet::new();
    let mut files = HashSet::new();
    let mut files_by_turn = HashSet::new();
    for entry in entries.iter_mut().rev() {
        match entry.deed {
            Some(Deed::Call(call)) => {
                let ran_again = !calls.insert((call.form, &call.text));
                let failed_again = call.failed && !failures.insert((&call.text, &call.output));

                entry.is_repeat =
                    ran_again && (!call.failed || failed_again || call.role == Role::Test);
            }
            Some(Deed::File { path, changed }) => {
                // A change stands for an earlier read too.
                let is_changed_later = files.contains(&(path, true));
                let is_last_mention = files.insert((path, *changed));
                entry.is_repeat = is_changed_later || !is_last_mention;

                let is_changed_in_turn = files_by_turn.contains(&(entry.turn, path, true));
                let is_last_in_turn = files_by_turn.insert((entry.turn, path, *changed));
                if is_changed_in_turn || !is_last_in_turn {
                    entry.state = State::LeftOut;
                }
            }
            _ => {}
        }
    }
    entries.retain(|entry| entry.state != State::LeftOut);
}

impl<'a> StepEntry<'a> {
    fn new(step: &'a Step, turn: usize) -> Self {
        let mut entry = Self::empty(step.line, turn);
        entry.worth = step.worth();
        entry.deed = Some(&step.deed);
        entry.rewrite();
        entry
    }

    fn question(asked: &'a Message, line: Line, turn: usize) -> Self {
        let mut entry = Self::empty(line, turn);
        entry.asked = Some(asked);
        entry.keep_question(QUESTION);
        entry
    }

    fn empty(line: Line, turn: usize) -> Self {
        Self {
            line,
            turn,
            worth: Worth::Report,
            is_repeat: false,
            deed: None,
            asked: None,
            with_output: true,
            most: usize::MAX,
            text: String::new(),
            size: 0,
            state: State::Whole,
        }
    }

    pub fn size(&self) -> usize {
        self.size
    }

    pub fn is_cut(&self) -> bool {
        self.state != State::Whole && self.deed.is_some()
    }

    /// Whether the step itself is still in the list, whole or shortened.
    pub fn is_given(&self) -> bool {
        matches!(self.state, State::Whole | State::Shortened)
    }

    pub fn is_mark(&self) -> bool {
        self.state == State::Mark
    }

    pub fn is_question(&self) -> bool {
        self.state == State::Question
    }

    pub fn is_test(&self) -> bool {
        matches!(self.deed, Some(Deed::Call(call)) if call.role == Role::Test)
    }

    /// Gives a call that went well without what it printed.
    pub fn drop_output(&mut self) {
        if matches!(self.deed, Some(Deed::Call(call)) if !call.failed && !call.output.is_empty()) {
            self.with_output = false;
            self.state = State::Shortened;
            self.rewrite();
        }
    }

    /// Gives at most `words` characters of what was said, or `call` characters of a command and of
    /// its output.
    pub fn shorten(&mut self, words: usize, call: usize) {
        let most = match self.deed {
            Some(Deed::Call(_)) => call,
            _ if self.asked.is_some() => words.max(QUESTION),
            _ => words,
        };
        if self.size > most && most < self.most {
            let before = self.size;
            self.most = most;
            self.rewrite();
            if self.size != before {
                self.state = State::Shortened;
            }
        }
    }

    /// Takes the step out, but for a question that the next message needs. With `marked`, a mark
    /// stands in its place.
    pub fn leave_out(&mut self, marked: bool) {
        if self.asked.is_some() && self.is_given() {
            self.keep_question(QUESTION / 2);
        } else if marked {
            self.state = State::Mark;
            self.set(format!("[… steps left out, from line {} on]", self.line));
        } else {
            self.state = State::LeftOut;
            self.set(String::new());
        }
    }

    /// Gives only the last `most` characters of the turn, and the options that the answer names.
    pub fn keep_question(&mut self, most: usize) {
        let reply = self.asked.and_then(|asked| asked.reply.as_deref());
        let text = self.with_options(format!(
            "You: {}",
            quoted(&ending(reply.unwrap_or_default(), most))
        ));
        self.state = State::Question;
        self.set(text);
    }

    fn with_options(&self, words: String) -> String {
        let options = self.asked.iter().flat_map(|asked| &asked.options);
        let cut = options.filter(|option| !words.contains(option.trim_end_matches('…')));
        let listed: String = cut
            .map(|option| format!("You had listed: {}\n  ", quoted(option)))
            .collect();
        listed + &words
    }

    fn rewrite(&mut self) {
        let cut = |text: &str| quoted(&without_middle(text, self.most, self.line));
        let text = match self.deed {
            Some(Deed::Words { text, .. }) if size(text) > self.most => {
                self.with_options(format!("You: {}", cut(text)))
            }
            Some(Deed::Words { text, .. }) => format!("You: {}", cut(text)),
            Some(Deed::Relayed { from, text }) => format!("{}: {}", label(from), cut(text)),
            Some(Deed::Call(call)) => {
                let output = if self.with_output { &call.output } else { "" };
                call_line(&Called {
                    text: without_middle(&call.text, self.most, self.line),
                    output: clip(output, self.most).into(),
                    status: call.status.clone(),
                    ..*call
                })
            }
            Some(Deed::File { path, .. }) => quoted(path),
            None => return,
        };
        self.set(text);
    }

    fn set(&mut self, text: String) {
        self.size = if text.is_empty() {
            0
        } else {
            size(&text) + "\n  ".len()
        };
        self.text = text;
    }

    /// Whether it lists a file that was changed or one that was read. `None` for any other entry.
    fn file_changed(&self) -> Option<bool> {
        match self.deed {
            Some(Deed::File { changed, .. }) if self.is_given() => Some(*changed),
            _ => None,
        }
    }
}

fn label(sender: &Sender) -> String {
    match sender {
        Sender::Agent(name) if name.is_empty() => "Another agent reported".into(),
        Sender::Agent(name) => format!("Another agent ({}) reported", quoted(name)),
        Sender::Host => "The host app's instruction".into(),
        Sender::Shell => "That printed".into(),
    }
}

/// A call, and after an arrow what came of it.
pub fn call_line(call: &Called) -> String {
    let label = match call.form {
        Form::Command => "$",
        Form::Tool => "called:",
        Form::Search => "searched:",
        Form::Fetch => "fetched:",
        Form::Delegation => "delegated:",
    };
    let outcome = match (&call.status[..], &call.output[..]) {
        ("", "") => String::new(),
        (only, "") | ("", only) => format!(" → {}", quoted(only)),
        (status, output) => format!(" → {status}: {}", quoted(output)),
    };
    format!("{label} {}{outcome}", quoted(&call.text))
}

/// Adds the steps to a page. Files that stand together share a line.
pub fn write(entries: &[StepEntry], page: &mut String) {
    let given: Vec<&StepEntry> = entries.iter().filter(|entry| entry.size > 0).collect();
    for run in given.chunk_by(|a, b| a.file_changed().is_some() && b.file_changed().is_some()) {
        *page += "\n  ";
        if run[0].file_changed().is_none() {
            *page += &run[0].text;
            continue;
        }
        let list = |label: &str, changed: bool| {
            let of_kind = run
                .iter()
                .filter(|entry| entry.file_changed() == Some(changed));
            let paths: Vec<&str> = of_kind.map(|entry| entry.text.as_str()).collect();
            (!paths.is_empty()).then(|| format!("{label}: {}", paths.join(", ")))
        };
        let lists: Vec<String> = [list("changed", true), list("read", false)]
            .into_iter()
            .flatten()
            .collect();
        *page += &lists.join(" · ");
    }
}

/// Text that the user did not write. Its further lines are indented and marked, and what in it
/// looks like the record's own labels or the client's tags gets another bracket.
pub fn quoted(text: &str) -> String {
    static LABEL: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i-u)\[(?<label>\s*[0-9]+\s*\]\s*user|freeboard)")
            .expect("the pattern is valid")
    });
    static TAG: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?i-u)<(?<tag>/?system[-_])").expect("the pattern is valid"));
    let lines: Vec<&str> = text
        .split(['\n', '\r', '\u{85}', '\u{2028}', '\u{2029}'])
        .filter(|line| !line.trim().is_empty())
        .collect();
    let mut text = lines.join(CONTINUATION);
    if text.contains('[') {
        text = LABEL.replace_all(&text, "⟦$label").into();
    }
    if text.contains('<') {
        text = TAG.replace_all(&text, "‹$tag").into();
    }
    text
}
