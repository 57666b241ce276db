//! Scans transcripts' bytes for a query, and decodes only the lines that could beat what is already found.

use std::cmp::Reverse;
use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::Result;
use freeboard_agents::{Agent, Transcript};
use freeboard_core::event::Line;
use freeboard_memory::{Excerpt, Origin, Query};
use grep_regex::{RegexMatcher, RegexMatcherBuilder};
use grep_searcher::sinks::Bytes;
use grep_searcher::{Searcher, SearcherBuilder, Sink, SinkMatch};
use jiff::Timestamp;

use super::OPENING;
use crate::conversation::Passage;
use crate::conversation::lines::{self, LineReader};
use crate::cursor::LONGEST_LINE;

/// A passage that tools print this often is a banner or a log line, and reading every copy would take most of a search.
const MOST_REPEATS: usize = 300;

/// The best excerpts so far, best first, which all threads share.
pub struct Best {
    most: usize,
    found: Mutex<Vec<(Excerpt, Transcript)>>,
    /// How many tools' outputs repeated a passage that was found, and the best score and time among them.
    repeats: Mutex<(usize, (u32, Option<Timestamp>))>,
    /// One of the texts that were found had every term.
    complete: AtomicBool,
}

impl Best {
    /// It holds one more than is asked for, which tells whether there are more.
    pub fn new(most: usize) -> Self {
        Self {
            most: most + 1,
            found: Mutex::default(),
            repeats: Mutex::default(),
            complete: AtomicBool::default(),
        }
    }

    fn found(&self) -> MutexGuard<'_, Vec<(Excerpt, Transcript)>> {
        self.found.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Whether a text with this score, written no later than `at`, could be among the best.
    pub fn has_room(&self, score: u32, at: Option<Timestamp>) -> bool {
        self.found()
            .get(self.most - 1)
            .is_none_or(|(last, _)| (score, at) >= (last.score, last.at))
    }

    /// The same for a text of this origin. After many repeats, only a better or later output is still looked at.
    fn wants(&self, origin: Origin, score: u32, at: Option<Timestamp>) -> bool {
        let tired = || {
            self.tired_at()
                .is_some_and(|repeated| (score, at) <= repeated)
        };
        self.has_room(score + origin.points(), at) && !(origin == Origin::Tool && tired())
    }

    fn tired_at(&self) -> Option<(u32, Option<Timestamp>)> {
        let (count, last) = *self.repeats.lock().unwrap_or_else(PoisonError::into_inner);
        (count > MOST_REPEATS).then_some(last)
    }

    /// Of several equal passages, as in a fork or a repeated command, the best stands for all.
    fn add(&self, excerpt: Excerpt, transcript: &Transcript) {
        let mut found = self.found();
        if excerpt.origin == Origin::Tool
            && found.iter().any(|(known, _)| known.text == excerpt.text)
        {
            let mut repeats = self.repeats.lock().unwrap_or_else(PoisonError::into_inner);
            *repeats = (repeats.0 + 1, repeats.1.max((excerpt.score, excerpt.at)));
        }
        found.push((excerpt, transcript.clone()));
        found.sort_by_cached_key(|(excerpt, from)| {
            (
                Reverse((excerpt.score, excerpt.at, excerpt.line)),
                from.id.clone(),
            )
        });
        let mut seen = std::collections::HashSet::new();
        found.retain(|(excerpt, _)| seen.insert(excerpt.text.clone()));
        found.truncate(self.most);
    }

    pub fn has_more(&self) -> bool {
        self.found().len() == self.most || self.tired_at().is_some()
    }

    pub fn is_complete(&self) -> bool {
        self.complete.load(Ordering::Relaxed)
    }

    pub fn take(self) -> Vec<(Excerpt, Transcript)> {
        self.found().drain(..).take(self.most - 1).collect()
    }
}

/// Each thread has a clone, since the patterns hold scratch space.
#[derive(Clone)]
pub struct Scan {
    query: Query,
    terms: RegexMatcher,
    terms_and_marks: RegexMatcher,
    probe: Searcher,
    numbered: Searcher,
}

impl Scan {
    pub fn new(query: &Query) -> Result<Self> {
        let marks = Agent::ALL
            .into_iter()
            .flat_map(|agent| agent.context_marks())
            .copied();
        let matcher = |patterns: Vec<&str>| {
            RegexMatcherBuilder::new()
                .line_terminator(Some(b'\n'))
                .build_many(&patterns)
        };
        let searcher = |numbered| {
            SearcherBuilder::new()
                .line_number(numbered)
                .bom_sniffing(false)
                .build()
        };
        Ok(Self {
            terms: matcher(query.json_patterns().collect())?,
            terms_and_marks: matcher(
                query
                    .json_patterns()
                    .chain(marks.map(|mark| mark as &str))
                    .collect(),
            )?,
            query: query.clone(),
            probe: searcher(false),
            numbered: searcher(true),
        })
    }

    /// Adds the matches in a transcript that was last written at `written`. `best_for` leaves a line out with `None`.
    pub fn transcript<'a>(
        &mut self,
        transcript: &Transcript,
        written: Timestamp,
        best_for: impl Fn(Line) -> Option<&'a Best>,
    ) -> io::Result<()> {
        // Most files have no match, and this pass neither counts their lines nor looks for marks.
        let mut any = Any(false);
        self.probe
            .search_reader(&self.terms, lines::open(transcript)?, &mut any)?;
        if !any.0 {
            return Ok(());
        }
        let (query, mut reader) = (&self.query, LineReader::new(transcript));
        let marks: Vec<_> = transcript
            .agent
            .context_marks()
            .iter()
            .map(memchr::memmem::Finder::new)
            .collect();
        let offer = |passage: Passage| {
            let Passage {
                line, at, origin, ..
            } = passage;
            let best = best_for(line).filter(|best| best.wants(origin, query.ceiling(), at))?;
            (!is_echo(&passage)).then_some(())?;
            query
                .score(&passage.text)
                .filter(|score| best.has_room(score + origin.points(), at))?;
            let (score, text) = query.passage(&passage.text)?;
            if !best.is_complete()
                && (score == query.ceiling() || query.has_every_term(&passage.text))
            {
                best.complete.store(true, Ordering::Relaxed);
            }
            best.add(
                Excerpt {
                    line,
                    at,
                    origin,
                    text,
                    score: score + origin.points(),
                    whole: None,
                },
                transcript,
            );
            Some(())
        };
        let each_line = Bytes(|line, bytes| {
            let ceiling = query.ceiling_in(bytes).zip(best_for(line));
            let hopeful = |origin: Origin| {
                ceiling.is_some_and(|(score, best)| best.wants(origin, score, Some(written)))
            };
            // Most bytes are tools' output, which ranks lowest.
            if bytes.len() > LONGEST_LINE
                || (!hopeful(Origin::Tool) && reader.is_only_tool_output(bytes))
            {
                return Ok(true);
            }
            if hopeful(Origin::User) || marks.iter().any(|mark| mark.find(bytes).is_some()) {
                let speech = reader.speech(line, bytes);
                // A refusal or an answer is also the result of its call, and one hit is enough.
                if speech.into_iter().filter_map(offer).count() == 0 && hopeful(Origin::Command) {
                    reader
                        .tool_texts(line, bytes)
                        .for_each(|passage| _ = offer(passage));
                }
            }
            Ok(true)
        });
        self.numbered
            .search_reader(&self.terms_and_marks, lines::open(transcript)?, each_line)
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
