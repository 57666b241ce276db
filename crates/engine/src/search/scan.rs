//! Scans transcripts' bytes for a query, and decodes only the lines that could beat what is already
//! found.

use std::cell::LazyCell;
use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::io;

use anyhow::Result;
use freeboard_agents::Transcript;
use freeboard_core::event::Line;
use freeboard_memory::{Excerpt, Origin, Query};
use grep_regex::{RegexMatcher, RegexMatcherBuilder};
use grep_searcher::sinks::Bytes;
use grep_searcher::{Searcher, SearcherBuilder, Sink, SinkMatch};
use jiff::Timestamp;

use super::OPENING;
use super::best::{Best, Found};
use super::filter::Filter;
use crate::conversation::Passage;
use crate::conversation::lines::LineReader;
use crate::cursor::LONGEST_LINE;

/// One search's patterns and buffers. Each thread has its own.
pub struct Scan {
    query: Query,
    filter: Filter,
    terms: RegexMatcher,
    /// A matcher for each set of context marks that has been met. One for all agents would be slow,
    /// since one agent's mark can be on every line of another's.
    terms_and_marks: HashMap<&'static [&'static str], RegexMatcher>,
    probe: Searcher,
    numbered: Searcher,
}

/// The session that is being scanned.
pub struct Target<'a> {
    pub transcript: &'a Transcript,
    /// None of its lines is later than this.
    pub written: Timestamp,
    /// Gives the key of its repository, which may cost a read.
    pub repository: &'a dyn Fn() -> String,
    /// The list that a line's hits go to; `None` leaves the line out.
    pub best_for: &'a dyn Fn(Line) -> Option<&'a Best>,
}

/// A matcher for any of these patterns within one line.
fn matcher(patterns: &[&str]) -> Result<RegexMatcher, grep_regex::Error> {
    RegexMatcherBuilder::new()
        .line_terminator(Some(b'\n'))
        .build_many(patterns)
}

/// A searcher of a transcript's bytes. Counting lines costs time, so it is done only where
/// `numbered`.
pub fn searcher(numbered: bool) -> Searcher {
    SearcherBuilder::new()
        .line_number(numbered)
        .bom_sniffing(false)
        .build()
}

/// Whether any line of a session matches.
pub fn has_match(
    searcher: &mut Searcher,
    matcher: &RegexMatcher,
    transcript: &Transcript,
) -> io::Result<bool> {
    let mut any = Any(false);
    searcher.search_reader(matcher, transcript.open()?, &mut any)?;
    Ok(any.0)
}

impl Scan {
    /// Builds the patterns.
    pub fn new(query: &Query, filter: &Filter) -> Result<Self> {
        Ok(Self {
            terms: matcher(&query.json_patterns())?,
            terms_and_marks: HashMap::new(),
            probe: searcher(false),
            numbered: searcher(true),
            query: query.clone(),
            filter: filter.clone(),
        })
    }

    /// Adds a session's matches to its lists.
    pub fn session<'a>(&'a mut self, target: &'a Target<'a>) -> io::Result<()> {
        // Most files have no match, and this pass neither counts their lines nor looks for marks.
        if !has_match(&mut self.probe, &self.terms, target.transcript)? {
            return Ok(());
        }
        let marks = target.transcript.context_marks();
        let terms_and_marks = match self.terms_and_marks.entry(marks) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => place.insert(with_marks(&self.query, marks)?),
        };
        let mut judge = LineJudge {
            query: &self.query,
            filter: &self.filter,
            target,
            reader: LineReader::new(target.transcript),
            repository: LazyCell::new(target.repository),
        };
        let each_line = Bytes(|line, bytes| {
            judge.line(line, bytes);
            Ok(true)
        });
        self.numbered
            .search_reader(&*terms_and_marks, target.transcript.open()?, each_line)
    }
}

/// A matcher for the lines that have one of the query's terms or one of these texts.
fn with_marks(query: &Query, marks: &[&str]) -> io::Result<RegexMatcher> {
    let marks: Vec<String> = marks.iter().copied().map(regex::escape).collect();
    let mut patterns = query.json_patterns();
    patterns.extend(marks.iter().map(String::as_str));
    matcher(&patterns).map_err(io::Error::other)
}

/// Decides, for each line that matched as bytes, what of it is a hit.
struct LineJudge<'a> {
    query: &'a Query,
    filter: &'a Filter,
    target: &'a Target<'a>,
    reader: LineReader<'a>,
    repository: LazyCell<String, &'a dyn Fn() -> String>,
}

impl LineJudge<'_> {
    fn line(&mut self, line: Line, bytes: &[u8]) {
        if bytes.len() > LONGEST_LINE {
            return;
        }
        let ceiling = self.query.ceiling_in(bytes);
        // Most bytes are tools' output, which ranks lowest.
        if self.reader.is_only_tool_output(bytes) && !self.could_win(line, ceiling, Origin::Tool) {
            return;
        }
        let could_be_speech = [Origin::User, Origin::Agent, Origin::Command]
            .into_iter()
            .any(|origin| self.could_win(line, ceiling, origin));
        if !could_be_speech && !self.reader.needs(bytes) {
            return;
        }
        let mut has_hit = false;
        for passage in self.reader.speech(line, bytes) {
            has_hit |= self.offer(passage).is_some();
        }
        // A refusal or an answer is also the result of its call, and one hit is enough.
        if !has_hit && self.could_win(line, ceiling, Origin::Command) {
            for passage in self.reader.tool_texts(line, bytes) {
                self.offer(passage);
            }
        }
    }

    /// Whether a text of this origin that scores `ceiling` would be among the best.
    fn could_win(&self, line: Line, ceiling: Option<u32>, origin: Origin) -> bool {
        match (ceiling, (self.target.best_for)(line)) {
            (Some(score), Some(best)) => {
                self.filter.allows(origin) && best.wants(origin, score, Some(self.target.written))
            }
            _ => false,
        }
    }

    /// Adds a passage to its list. `None` if it is no hit, or not good enough.
    fn offer(&self, passage: Passage) -> Option<()> {
        let Passage {
            line, at, origin, ..
        } = passage;
        let best = (self.target.best_for)(line)?;
        let is_allowed = self.filter.allows(origin) && self.filter.is_in_period(at);
        if !is_allowed || !best.wants(origin, self.query.ceiling(), at) || is_echo(&passage) {
            return None;
        }
        // Masking costs more than scoring, so a text is scored once before it is masked.
        if !best.has_room(self.query.score(&passage.text)? + origin.points(), at) {
            return None;
        }
        let (score, text) = self.query.passage(&passage.text)?;
        if !best.is_complete() && self.query.has_every_term(&passage.text) {
            best.note_complete();
        }
        let counts = self.query.count(&passage.text);
        best.add(Found {
            excerpt: Excerpt {
                line,
                at,
                origin,
                speaker: passage.speaker,
                text,
                score: score + origin.points(),
                whole: None,
            },
            transcript: self.target.transcript.clone(),
            repository: self.repository.clone(),
            counts,
        });
        Some(())
    }
}

/// An earlier search holds the query and its hits, and would be found in their place.
fn is_echo(passage: &Passage) -> bool {
    match passage.origin {
        Origin::Command => {
            passage
                .about
                .as_ref()
                .is_some_and(|tool| tool.contains("freeboard") && tool.ends_with("search"))
                || passage
                    .text
                    .trim_start_matches("command: ")
                    .starts_with("freeboard recall ")
        }
        Origin::Tool => passage.text.contains(OPENING),
        Origin::User => passage
            .text
            .trim_start_matches('/')
            .starts_with("freeboard:recall "),
        Origin::Agent | Origin::Summary => false,
    }
}

/// Stops at the first match.
struct Any(bool);

impl Sink for Any {
    type Error = io::Error;

    fn matched(&mut self, _: &Searcher, _: &SinkMatch) -> io::Result<bool> {
        self.0 = true;
        Ok(false)
    }
}
