//! Puts each request's growth down to what entered the context since the request before.

use std::collections::HashMap;

use jiff::{SignedDuration, Timestamp};

use super::tally::{AGENT, Large, START_UP, Tally, USER};
use crate::event::{
    Action, Call, Ending, Entry, Event, Line, Outcome, Reply, Tokens, estimate_tokens,
};
use crate::secret::mask;
use crate::text::{file_name, one_line};

/// A smaller count is a proxy's stand-in, and no measure of a context.
const LEAST_REAL_INPUT: Tokens = 1_000;
/// What wraps a result or a prompt takes about this many bytes.
const WRAPPING: u64 = 120;
/// No text takes more tokens than one for this many bytes. Growth beyond that is the agent's
/// unreported output.
const DENSEST: f64 = 1.5;
/// A prompt cache lasts this long where the transcript does not say.
const USUAL_CACHE_LIFE: SignedDuration = SignedDuration::from_mins(5);
/// The length of a call's description, in characters.
const WHAT: usize = 120;

/// The fold that measures one session.
#[derive(Debug, Default)]
pub struct Meter {
    /// What has been measured so far.
    pub tally: Tally,
    session: String,
    /// Only requests from this time on are counted.
    since: Option<Timestamp>,
    /// The folder in which the session began.
    home: String,
    context: Context,
    /// The agent has spoken, or been compacted, so a context that begins now holds more than
    /// start-up.
    has_history: bool,
}

/// All that a compaction ends.
#[derive(Debug, Default)]
struct Context {
    last: Option<Request>,
    /// The most that a request of this context has held. A context that shrinks has to pass it
    /// again to grow.
    peak: Tokens,
    /// What has entered the context, and is in no request yet.
    arrivals: Vec<Arrival>,
    /// The calls that have no outcome yet, by their ids.
    calls: HashMap<String, Call>,
    /// The size that each read gave, by path and then by part, while the file is not known to have
    /// changed.
    reads: HashMap<String, HashMap<Option<String>, u64>>,
    /// The bytes of the agent's prose since the last request.
    prose: u64,
    /// The bytes of everything else since then, as the client added them.
    added: u64,
    cache_expires: Option<Timestamp>,
    /// The tokens of the request before the last, if its cache had expired by the last, and how
    /// many were new then.
    cold: Option<(Tokens, Tokens)>,
}

#[derive(Clone, Copy, Debug)]
struct Request {
    input: Tokens,
    output: Tokens,
    at: Option<Timestamp>,
}

/// A prompt or a tool's result.
#[derive(Debug)]
struct Arrival {
    line: Line,
    bytes: u64,
    /// `None` for the user's words.
    call: Option<Call>,
    /// The file that it reads again, if it got as much as the last time.
    reread: Option<String>,
}

impl Meter {
    /// A meter for the session with this id, which counts from `since` on.
    pub fn new(session: &str, since: Option<Timestamp>) -> Self {
        Self {
            session: session.into(),
            since,
            ..Self::default()
        }
    }

    /// The same meter before its first event.
    pub fn emptied(&self) -> Self {
        Self::new(&self.session, self.since)
    }

    /// Takes the session's next event.
    pub fn apply(&mut self, entry: &Entry) {
        let context = &mut self.context;
        match &entry.event {
            Event::Place(place) if self.home.is_empty() => self.home.clone_from(&place.cwd),
            Event::Said(said) => context.arrivals.push(Arrival {
                line: entry.line,
                bytes: said.text.len() as u64,
                call: None,
                reread: None,
            }),
            Event::Text(text) => context.prose += text.len() as u64,
            Event::Added { bytes, .. } => context.added += bytes,
            Event::Call(call) => _ = context.calls.insert(call.id.clone(), call.clone()),
            Event::Outcome(outcome) => context.take_outcome(entry.line, outcome),
            Event::Reply(reply) if reply.input >= LEAST_REAL_INPUT => self.take_reply(entry, reply),
            Event::CacheWritten(written) => {
                if let Some((held, new)) = context.cold.take() {
                    self.tally.add_cold(written.saturating_sub(new).min(held));
                }
            }
            Event::CacheExpiry(at) => context.cache_expires = *at,
            Event::Gap => self.has_history = true,
            Event::Compacted(_) => {
                self.finish();
                self.has_history = true;
            }
            _ => {}
        }
    }

    /// Ends the context. The last reply is in no later request, so it is counted here.
    pub fn finish(&mut self) {
        let context = std::mem::take(&mut self.context);
        if let Some(last) = context.last
            && last.at >= self.since
        {
            self.tally.add(
                AGENT,
                (last.input + last.output).saturating_sub(context.peak),
            );
        }
    }

    fn take_reply(&mut self, entry: &Entry, reply: &Reply) {
        let request = Request {
            input: reply.input,
            output: reply.tokens.saturating_sub(reply.input),
            at: entry.at,
        };
        let context = &mut self.context;
        if reply.continues
            && let Some(last) = &mut context.last
        {
            last.output = request.output;
            return;
        }
        // Codex counts a reply only after the tools that it called have run, and those belong to
        // the next request.
        let arrivals: Vec<_> = context
            .arrivals
            .extract_if(.., |arrival| arrival.line < entry.line)
            .collect();
        let before = context.last.replace(request);
        let growth = request.input.saturating_sub(context.peak);
        context.peak = context.peak.max(request.input);
        let prose = std::mem::take(&mut context.prose);
        let added = std::mem::take(&mut context.added);
        let cache_expired = context.cache_expires.take();
        context.cold = None;
        let is_first = !std::mem::replace(&mut self.has_history, true);
        if entry.at < self.since {
            return;
        }
        self.tally.requests += 1;
        let Some(before) = before else {
            return self.start_up(growth, &arrivals, is_first);
        };
        let expiry = cache_expired.or(before
            .at
            .and_then(|at| at.checked_add(USUAL_CACHE_LIFE).ok()));
        if expiry.is_some() && entry.at > expiry {
            self.context.cold = Some((
                before.input + before.output,
                request.input.saturating_sub(before.input + before.output),
            ));
        }
        // Older clients write a reply's count before the reply is over, so its prose is the least
        // that it took.
        let own = before.output.max(estimate_tokens(prose)).min(growth);
        let explained = self.share_out(growth - own, arrivals, added);
        self.tally.add(AGENT, growth - explained);
    }

    /// A context's first request: the system prompt, the tools and instructions, and after a
    /// compaction its summary.
    fn start_up(&mut self, tokens: Tokens, arrivals: &[Arrival], is_first: bool) {
        let typed = arrivals
            .iter()
            .filter(|arrival| arrival.call.is_none())
            .map(|arrival| arrival.bytes)
            .sum();
        let users = estimate_tokens(typed).min(tokens);
        self.tally.add(USER, users);
        self.tally.add(START_UP, tokens - users);
        if is_first {
            self.tally.start_ups.push(tokens - users);
        }
    }

    /// Shares `tokens` among the arrivals by their sizes, and gives how many of them those can
    /// explain. `added` is the size of all that the client added, of which whatever is no tool's
    /// result came with the user's words.
    fn share_out(&mut self, tokens: Tokens, mut arrivals: Vec<Arrival>, added: u64) -> Tokens {
        let known: u64 = arrivals.iter().map(|arrival| arrival.bytes).sum();
        if let Some(prompt) = arrivals.iter_mut().find(|arrival| arrival.call.is_none()) {
            prompt.bytes += added.saturating_sub(known);
        }
        let weight = |arrival: &Arrival| arrival.bytes + WRAPPING;
        let mut weight_left: u64 = arrivals.iter().map(weight).sum();
        let explained = tokens.min((weight_left.max(added) as f64 / DENSEST) as Tokens);
        if arrivals.is_empty() {
            return 0;
        }
        let mut left = explained;
        for arrival in arrivals {
            let share =
                (left as f64 * weight(&arrival) as f64 / weight_left as f64).round() as Tokens;
            left -= share;
            weight_left -= weight(&arrival);
            self.count(&arrival, share);
        }
        explained
    }

    fn count(&mut self, arrival: &Arrival, tokens: Tokens) {
        let Some(call) = &arrival.call else {
            return self.tally.add(USER, tokens);
        };
        self.tally.add(&call.tool, tokens);
        if let Some(path) = &arrival.reread {
            let path = self.shown(path);
            self.tally.add_reread(path, tokens);
        }
        if self.tally.is_among_largest(tokens) {
            let what = one_line(
                &format!("{} {}", call.tool, self.shown(call.action.subject())),
                WHAT,
            );
            self.tally.add_large(Large {
                session: self.session.clone(),
                line: arrival.line,
                tokens,
                what,
            });
        }
    }

    /// What a call was about, masked, and without the session's folder before a path.
    fn shown(&self, subject: &str) -> String {
        let inside = subject
            .strip_prefix(&self.home)
            .and_then(|rest| rest.strip_prefix(['/', '\\']));
        one_line(&mask(inside.unwrap_or(subject)), WHAT)
    }
}

impl Context {
    fn take_outcome(&mut self, line: Line, outcome: &Outcome) {
        let Some(call) = self.calls.remove(&outcome.id) else {
            return;
        };
        let mut reread = None;
        match (&call.action, read_by(&call.action)) {
            _ if outcome.ending != Ending::Succeeded => {}
            (_, Some((path, part))) => {
                let parts = self.reads.entry(path.into()).or_default();
                if parts.insert(part.map(String::from), outcome.bytes) == Some(outcome.bytes) {
                    reread = Some(path.to_owned());
                }
            }
            // Any other command that names a file may have changed it.
            (
                Action::Edit { path: text }
                | Action::Write { path: text }
                | Action::Run { command: text },
                None,
            ) => {
                self.reads.retain(|path, _| !text.contains(file_name(path)));
            }
            _ => {}
        }
        self.arrivals.push(Arrival {
            line,
            bytes: outcome.bytes,
            call: Some(call),
            reread,
        });
    }
}

/// The file that a call does nothing but read, and what tells the part that it reads from others.
fn read_by(action: &Action) -> Option<(&str, Option<&str>)> {
    // `tail` is left out. It watches a log, whose end changes and keeps its size.
    const READERS: [&str; 4] = ["cat ", "head ", "nl ", "sed -n "];
    match action {
        Action::Read { path, part } => Some((path, part.as_deref())),
        Action::Run { command } if READERS.iter().any(|reader| command.starts_with(reader)) => {
            let is_plain = !command.contains(['|', '&', ';', '<', '>', '\n']);
            let path = command.split_whitespace().next_back()?;
            is_plain.then_some((path.trim_matches(['"', '\'']), Some(command.as_str())))
        }
        _ => None,
    }
}
