//! What to do and to type before a compaction that the user asks for.

use serde::Serialize;
use ts_rs::TS;

use crate::memory::{Item, Ledger, Marks, Speaker};
use crate::text::{counted, one_line};

/// In characters. A longer paste may be folded into an attachment, which is no longer a command.
const LONGEST_COMMAND: usize = 780;
const NAMED: usize = 5;

/// One thing worth doing before compacting.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Chore {
    /// `3 open tasks`.
    pub title: String,
    /// The first few of them.
    pub examples: Vec<String>,
    pub count: usize,
}

impl Chore {
    /// `instructions` is the text of the project's `file` of rules.
    pub fn of_ledger(ledger: &Ledger, marks: &Marks, instructions: &str, file: &str) -> Vec<Self> {
        let dismissed: Vec<_> = ledger.marked(marks).into_iter().filter(|found| found.dismissed.is_some()).collect();
        let chore = |items: Vec<&Item>, noun: &str, rest: &str| {
            let texts: Vec<_> = items
                .iter()
                .filter(|item| dismissed.iter().all(|found| found.item.id != item.id))
                .map(|item| item.wording())
                .collect();
            Self::new(&texts, texts.len(), noun, rest)
        };
        let chores = [
            chore(ledger.owed_notes().collect(), "note", " not yet written down"),
            chore(ledger.open_tasks().collect(), "open task", ""),
            chore(ledger.rules_outside(instructions), "rule", &format!(" not yet in {file}")),
        ];
        chores.into_iter().flatten().collect()
    }

    pub fn uncommitted(paths: &[String], count: usize) -> Option<Self> {
        Self::new(paths, count, "uncommitted file", "")
    }

    fn new(texts: &[String], count: usize, noun: &str, rest: &str) -> Option<Self> {
        let examples = texts.iter().take(NAMED).map(|text| one_line(text, 160)).collect();
        (count > 0).then(|| Self { title: counted(count, noun) + rest, examples, count })
    }
}

/// One line that names as many of `keep` as fit, best first. None is cut short: half a rule may say the opposite.
pub fn compact_line(keep: &[Item]) -> String {
    let opening = "/compact Keep these word for word, and say whose they are:";
    let mut line = String::from(opening);
    for item in keep {
        let whose = if item.speaker == Speaker::User { "my" } else { "your" };
        let part = format!(" {whose} {} \"{}\";", item.kind.noun(), one_line(&item.wording(), usize::MAX));
        if line.chars().count() + part.chars().count() <= LONGEST_COMMAND {
            line += &part;
        }
    }
    if line == opening { "/compact".into() } else { line.trim_end_matches(';').into() }
}

pub fn write_down_prompt(ledger: &Ledger, instruction_file: &str) -> String {
    let mut prompt = format!(
        "I am about to compact this conversation. First write down what you have learned that the code does not show: \
         decisions and their reasons, approaches that failed, commands that work, and what is left to do. Use the \
         notes file that this work already has, or NOTES.md; lasting rules of mine go in {instruction_file}."
    );
    let owed: Vec<_> =
        ledger.owed_notes().take(NAMED).map(|item| format!("\"{}\"", one_line(&item.text, 200))).collect();
    if !owed.is_empty() {
        prompt += &format!(" Still to be written: {}.", owed.join("; "));
    }
    prompt + " Change nothing else, and tell me which files you wrote."
}
