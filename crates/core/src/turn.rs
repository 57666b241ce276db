//! How a session's latest turn stands, as far as its transcript shows.

use serde::{Deserialize, Serialize};
use ts_rs::TS;
use unicode_segmentation::UnicodeSegmentation;

use crate::event::{Action, Call, Event};
use crate::secret::masked_line;

/// The most characters that are kept of a question, a call or an error.
const QUOTED_CHARS: usize = 240;
/// A reply asks something if one of this many last sentences does.
const CLOSING_SENTENCES: usize = 3;

/// The state of the latest turn. Its texts are masked, and fit on one line.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", content = "text", rename_all = "snake_case")]
pub enum TurnState {
    /// The agent stopped by itself, and asked nothing.
    #[default]
    Finished,
    /// The turn is under way, perhaps with this call still unanswered.
    Working(Option<String>),
    /// The agent put this question, in its closing words or with a tool, and has no answer.
    Asked(String),
    /// The user or a signal stopped it.
    Interrupted,
    /// It ended on this error.
    Failed(String),
}

/// Follows the events of a session to keep its [`TurnState`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LatestTurn {
    /// How the turn stands after the events so far.
    pub state: TurnState,
    /// The question with which the agent's latest words closed. It counts once the agent stops.
    question: Option<String>,
}

impl LatestTurn {
    /// Takes in the session's next event.
    pub fn apply(&mut self, event: &Event) {
        match event {
            Event::Said(said) if said.via.starts_turn() => self.work(None),
            Event::Resumed | Event::Outcome(_) => self.work(None),
            Event::Reply(reply) if !reply.continues => self.work(None),
            Event::Text(text) => {
                self.work(None);
                self.question = closing_question(text).map(quoted);
            }
            Event::Call(call) => match &call.action {
                Action::Ask { questions } => {
                    self.state = TurnState::Asked(quoted(&questions.join(" ")));
                }
                _ => self.work(Some(describe(call))),
            },
            Event::ApiError(words) => self.state = TurnState::Failed(quoted(words)),
            Event::Interrupted if !matches!(self.state, TurnState::Failed(_)) => {
                self.state = TurnState::Interrupted;
            }
            Event::Pause if matches!(self.state, TurnState::Working(_)) => {
                let question = self.question.take();
                self.state = question.map_or(TurnState::Finished, TurnState::Asked);
            }
            // The summary's request went through, so an error before it no longer stands.
            Event::Compacted(_) if matches!(self.state, TurnState::Failed(_)) => {
                self.state = TurnState::Finished;
            }
            _ => {}
        }
    }

    fn work(&mut self, call: Option<String>) {
        self.state = TurnState::Working(call);
        self.question = None;
    }
}

/// Outside text, made fit to store and to show on one line.
pub fn quoted(text: &str) -> String {
    masked_line(text, QUOTED_CHARS)
}

fn describe(call: &Call) -> String {
    match &call.action {
        Action::Run { command } => quoted(command),
        Action::Read { path, .. } | Action::Edit { path } | Action::Write { path } => {
            quoted(&format!("{} {path}", call.tool))
        }
        _ => quoted(&call.tool),
    }
}

/// The last question among the closing sentences of a reply. Code in a fence asks nothing.
fn closing_question(reply: &str) -> Option<&str> {
    let prose = reply.rsplit("```").next()?;
    let mut closing = prose
        .lines()
        .rev()
        .flat_map(|line| {
            line.unicode_sentences()
                .collect::<Vec<_>>()
                .into_iter()
                .rev()
        })
        .take(CLOSING_SENTENCES)
        .map(|sentence| sentence.trim_matches(['*', '_', ' ']));
    closing.find(|sentence| sentence.trim_end_matches(')').ends_with(['?', '？', '؟']))
}

#[test]
fn only_the_end_of_a_reply_asks() {
    let table = [
        ("Done. Shall I push?", Some("Shall I push?")),
        ("**Which one?**\n\n- Redis\n- Postgres", Some("Which one?")),
        ("終わりました。続けますか？", Some("続けますか？")),
        ("Why did it fail? A lock. It is gone. All pass.", None),
        ("It is now:\n```rust\nread(path)?\n```", None),
    ];
    for (reply, question) in table {
        assert_eq!(closing_question(reply), question, "{reply}");
    }
}
