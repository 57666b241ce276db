//! A session's lines by number, without folding those before them.

use std::io::{self, BufRead, BufReader, Read};
use std::ops::{ControlFlow, Range};

use freeboard_agents::{Reader, Transcript, without_colours};
use freeboard_core::event::{Detail, Entry, Event, Line, Relayed, Said, Sender, Via};
use freeboard_core::secret::mask;
use freeboard_core::text::one_line;
use freeboard_memory::Origin;
use jiff::Timestamp;
use memchr::memmem::Finder;
use serde::Serialize;
use ts_rs::TS;

use crate::cursor::LONGEST_LINE;

/// One speaker's text on a line, uncut.
#[derive(Clone, Debug, Serialize, TS)]
pub struct Passage {
    /// The transcript's line that holds it.
    pub line: Line,
    /// When it was written.
    #[ts(type = "string | null")]
    pub at: Option<Timestamp>,
    /// The kind of text.
    pub origin: Origin,
    /// Who wrote it, where that is not the user, the agent or a tool.
    pub speaker: Option<String>,
    /// The tool that was called, or what the user's words answer.
    pub about: Option<String>,
    /// The text, without colour codes.
    pub text: String,
}

/// How many bytes of a transcript are read at a time.
const CHUNK: usize = 128 << 10;

/// Reads chosen lines. It must also be shown those with one of the agent's context marks, to know
/// who spoke.
pub struct LineReader<'a> {
    transcript: &'a Transcript,
    reader: Reader,
    entries: Vec<Entry>,
    marks: Vec<Finder<'static>>,
}

impl<'a> LineReader<'a> {
    pub fn new(transcript: &'a Transcript) -> Self {
        Self {
            transcript,
            reader: Reader::new(transcript, true),
            entries: Vec::new(),
            marks: transcript.context_marks().iter().map(Finder::new).collect(),
        }
    }

    /// Whether it must be shown this line.
    pub fn needs(&self, bytes: &[u8]) -> bool {
        self.marks.iter().any(|mark| mark.find(bytes).is_some())
    }

    /// What is said on the line, by anyone but a tool.
    pub fn speech(&mut self, line: Line, bytes: &[u8]) -> Vec<Passage> {
        self.reader
            .read(line, bytes, Detail::Full, &mut self.entries);
        self.entries
            .drain(..)
            .filter_map(|entry| spoken(&entry))
            .collect()
    }

    pub fn is_only_tool_output(&self, bytes: &[u8]) -> bool {
        self.reader.is_only_tool_output(bytes)
    }

    pub fn tool_texts(&self, line: Line, bytes: &[u8]) -> impl Iterator<Item = Passage> + use<> {
        self.transcript
            .tool_texts(bytes)
            .into_iter()
            .map(move |found| Passage {
                line,
                at: found.at,
                origin: if found.tool.is_some() {
                    Origin::Command
                } else {
                    Origin::Tool
                },
                speaker: None,
                about: found.tool,
                text: without_colours(found.text),
            })
    }
}

/// What an event says, if it is anyone's words.
pub fn spoken(entry: &Entry) -> Option<Passage> {
    let words = |origin, text: &str| Passage {
        line: entry.line,
        at: entry.at,
        origin,
        speaker: None,
        about: None,
        text: without_colours(text.into()),
    };
    let about = |about: String, passage| Passage {
        about: Some(about),
        ..passage
    };
    let of_another = |speaker: String, text| Passage {
        speaker: Some(speaker),
        ..words(Origin::Tool, text)
    };
    Some(match &entry.event {
        Event::Said(Said { text, via }) => match via {
            Via::Command(name) | Via::Local(name) => words(Origin::User, &format!("{name} {text}")),
            Via::Answer(question) => about(format!("asked: {question}"), words(Origin::User, text)),
            Via::Refusal => about("refusing a tool call".into(), words(Origin::User, text)),
            Via::Channel(sender) => about(format!("through {sender}"), words(Origin::User, text)),
            Via::Prompt | Via::MidTurn => words(Origin::User, text),
            Via::Parent => about("to its subagent".into(), words(Origin::Agent, text)),
        },
        Event::Text(text) if !text.trim().is_empty() => words(Origin::Agent, text),
        Event::Plan { text, .. } => about("an approved plan".into(), words(Origin::Agent, text)),
        Event::Summary(text) => words(Origin::Summary, text),
        Event::Relayed(Relayed { from, text }) => of_another(speaker(from), text),
        Event::ApiError(text) => of_another("API error".into(), text),
        _ => return None,
    })
}

fn speaker(sender: &Sender) -> String {
    const LONGEST_NAME: usize = 80;
    match sender {
        Sender::Agent(name) => format!("Another agent, {}", one_line(&mask(name), LONGEST_NAME)),
        Sender::Host => "Host app".into(),
        Sender::Shell => "Shell output".into(),
    }
}

/// Gives `visit` each line of a session with its number, until it breaks. A line that is too long
/// to read is cut.
pub fn each(
    transcript: &Transcript,
    mut visit: impl FnMut(Line, &[u8]) -> ControlFlow<()>,
) -> io::Result<()> {
    let mut file = BufReader::with_capacity(CHUNK, transcript.open()?);
    let mut bytes = Vec::new();
    for line in 1.. {
        bytes.clear();
        if file
            .by_ref()
            .take(LONGEST_LINE as u64)
            .read_until(b'\n', &mut bytes)?
            == 0
        {
            break;
        }
        if !bytes.ends_with(b"\n") {
            file.skip_until(b'\n')?;
        }
        if visit(line, &bytes).is_break() {
            break;
        }
    }
    Ok(())
}

/// Everything on one line; `None` if the session is shorter.
pub fn passages_at(transcript: &Transcript, wanted: Line) -> io::Result<Option<Vec<Passage>>> {
    let mut reader = LineReader::new(transcript);
    let mut found: Option<Vec<Passage>> = None;
    each(transcript, |line, bytes| {
        if line != wanted && !reader.needs(bytes) {
            return ControlFlow::Continue(());
        }
        let speech = reader.speech(line, bytes);
        if line < wanted {
            return ControlFlow::Continue(());
        }
        let found = found.get_or_insert_default();
        found.extend(speech.into_iter().filter(|said| said.line == wanted));
        if line == wanted {
            found.extend(reader.tool_texts(line, bytes));
        }
        // A queued message is known for the user's only at a later line.
        if found.is_empty() {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        }
    })?;
    Ok(found)
}

/// The agent's last words in each of these ranges of lines, in the same order.
pub fn last_words(
    transcript: &Transcript,
    ranges: &[Range<Line>],
) -> io::Result<Vec<Option<Passage>>> {
    let end = ranges.iter().map(|range| range.end).max().unwrap_or(0);
    let mut reader = LineReader::new(transcript);
    let mut last = vec![None; ranges.len()];
    each(transcript, |line, bytes| {
        let is_wanted =
            ranges.iter().any(|range| range.contains(&line)) && !reader.is_only_tool_output(bytes);
        if is_wanted || reader.needs(bytes) {
            let speech = reader.speech(line, bytes);
            for said in speech
                .into_iter()
                .filter(|said| said.origin == Origin::Agent)
            {
                for (range, last) in ranges.iter().zip(&mut last) {
                    if range.contains(&said.line) {
                        *last = Some(said.clone());
                    }
                }
            }
        }
        if line < end {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        }
    })?;
    Ok(last)
}
