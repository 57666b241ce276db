//! A session's lines by number, without folding those before them.

use std::io::{self, BufRead, BufReader, Read};

use freeboard_agents::{Reader, Transcript, read_from};
use freeboard_core::event::{Detail, Entry, Event, Line, Said, Via};
use freeboard_memory::Origin;
use jiff::Timestamp;
use serde::Serialize;
use ts_rs::TS;

use crate::cursor::LONGEST_LINE;

/// One speaker's text on a line, uncut.
#[derive(Clone, Debug, Serialize, TS)]
pub struct Passage {
    pub line: Line,
    #[ts(type = "string | null")]
    pub at: Option<Timestamp>,
    pub origin: Origin,
    /// The tool that was called, or what the user's words answer.
    pub about: Option<String>,
    pub text: String,
}

/// The session's bytes, after those that it took over from earlier files. Its lines are numbered as a cursor's are.
pub fn open(transcript: &Transcript) -> io::Result<Box<dyn Read>> {
    let mut bytes = read_from(&transcript.path, 0)?;
    for (path, end) in transcript.agent.inherited(transcript).into_iter().rev() {
        bytes = Box::new(read_from(&path, 0)?.take(end).chain(bytes));
    }
    Ok(bytes)
}

/// Reads chosen lines. It must also be shown those with one of the agent's context marks, to know who spoke.
pub struct LineReader<'a> {
    transcript: &'a Transcript,
    reader: Reader,
    entries: Vec<Entry>,
}

impl<'a> LineReader<'a> {
    pub fn new(transcript: &'a Transcript) -> Self {
        Self {
            transcript,
            reader: Reader::new(transcript, true),
            entries: Vec::new(),
        }
    }

    /// What the user, the agent or a summary says on the line.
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
            .agent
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
                about: found.tool,
                text: found.text,
            })
    }
}

pub fn spoken(entry: &Entry) -> Option<Passage> {
    let (origin, about, text) = match &entry.event {
        Event::Said(Said { text, via }) => match via {
            Via::Command(name) | Via::Local(name) => (Origin::User, None, format!("{name} {text}")),
            Via::Answer(question) => (
                Origin::User,
                Some(format!("asked: {question}")),
                text.clone(),
            ),
            Via::Refusal => (
                Origin::User,
                Some("refusing a tool call".into()),
                text.clone(),
            ),
            Via::Channel(sender) => (
                Origin::User,
                Some(format!("through {sender}")),
                text.clone(),
            ),
            Via::Prompt | Via::MidTurn => (Origin::User, None, text.clone()),
        },
        Event::Text(text) if !text.trim().is_empty() => (Origin::Agent, None, text.clone()),
        Event::Plan { text, .. } => (Origin::Agent, Some("an approved plan".into()), text.clone()),
        Event::Summary(text) => (Origin::Summary, None, text.clone()),
        _ => return None,
    };
    Some(Passage {
        line: entry.line,
        at: entry.at,
        origin,
        about,
        text,
    })
}

/// Everything on one line; `None` if the session is shorter.
pub fn passages_at(transcript: &Transcript, wanted: Line) -> io::Result<Option<Vec<Passage>>> {
    let marks: Vec<_> = transcript
        .agent
        .context_marks()
        .iter()
        .map(memchr::memmem::Finder::new)
        .collect();
    let (mut file, mut reader) = (
        BufReader::with_capacity(128 << 10, open(transcript)?),
        LineReader::new(transcript),
    );
    let (mut bytes, mut found) = (Vec::new(), None::<Vec<Passage>>);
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
        if line == wanted || marks.iter().any(|mark| mark.find(&bytes).is_some()) {
            let said = reader
                .speech(line, &bytes)
                .into_iter()
                .filter(|said| said.line == wanted);
            if line >= wanted {
                let tools = (line == wanted)
                    .then(|| reader.tool_texts(line, &bytes))
                    .into_iter()
                    .flatten();
                found.get_or_insert_default().extend(said.chain(tools));
            }
        }
        // A queued message is known for the user's only at a later line.
        if found.as_ref().is_some_and(|found| !found.is_empty()) {
            break;
        }
    }
    Ok(found)
}
