//! Other machines' sessions. Freeboard runs the user's own command, such as `ssh`, to start
//! `freeboard serve` there.

mod fault;
mod follow;
mod link;
mod process;
mod protocol;
mod refusals;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result, anyhow};
use freeboard_core::snapshot::{Problem, ProblemKind, SessionView, Snapshot};
use serde::Serialize;
use serde::de::DeserializeOwned;

use self::fault::Fault;
pub(crate) use self::follow::Follower;
use self::link::Link;
pub use self::protocol::{Answer, Greeting, LinkRequest, Printed, Question, Reply};
use crate::config::{ConfigFiles, Remote};
use crate::context::Context;
use crate::roots::PATIENCE;
use crate::sessions::Flags;

/// How long a command has to log in and start Freeboard.
const CONNECT_WAIT: Duration = Duration::from_secs(15);
/// How long a request has to be answered. An audit of a very long transcript takes the longest.
const ANSWER_WAIT: Duration = Duration::from_secs(60);

/// The service that reaches the machines which `config.toml` lists.
#[derive(Clone)]
pub struct Remotes {
    context: Arc<Context>,
    config: ConfigFiles,
    /// The links that are being followed, by name. Questions use them, which saves a login each.
    open: Arc<Mutex<HashMap<String, Weak<Link>>>>,
}

/// What is known of one remote.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct RemoteReport {
    /// Its sessions, each with `host` set.
    pub sessions: Vec<SessionView>,
    /// Its own problems, or the one fault of the link.
    pub problems: Vec<Problem>,
    /// The folders that it searches, each as `NAME:PATH`.
    pub roots: Vec<String>,
    /// Whether it answered.
    pub reached: bool,
    /// Whether nothing could be read there.
    pub blind: bool,
    /// When it last looked, by its own clock.
    pub checked_at: jiff::Timestamp,
}

impl Remotes {
    pub(crate) fn new(context: &Arc<Context>, config: &ConfigFiles) -> Self {
        Self {
            context: context.clone(),
            config: config.clone(),
            open: Arc::default(),
        }
    }

    /// Splits `build:3f2a` into a remote's name and a session there.
    pub fn split<'a>(&self, session: &'a str) -> Option<(&'a str, &'a str)> {
        session
            .trim()
            .split_once(':')
            .filter(|(host, _)| self.named(host).is_some())
    }

    /// Sends a request to the remote called `host`, and gives its answer.
    pub fn ask<T: DeserializeOwned>(&self, host: &str, request: &impl Serialize) -> Result<T> {
        let remote = self
            .named(host)
            .with_context(|| format!("there is no remote called `{host}`"))?;
        self.ask_remote(&remote, request).context(remote.name)
    }

    fn ask_remote<T: DeserializeOwned>(
        &self,
        remote: &Remote,
        request: &impl Serialize,
    ) -> Result<T> {
        let followed = self.open.lock().unwrap().get(&remote.name).cloned();
        let link = match followed {
            // A login here would get round the follower's back-off.
            Some(link) => link.upgrade().context("it cannot be reached now")?,
            None => Arc::new(Link::open(&self.context, remote, CONNECT_WAIT)?),
        };
        match link.ask(request, ANSWER_WAIT)? {
            Answer::Given(value) => Ok(T::deserialize(value).map_err(|_| link.unreadable())?),
            Answer::Failed(reason) => Err(anyhow!(reason)),
        }
    }

    /// Takes one look at a remote, which has as long to answer as a folder has.
    pub(crate) fn survey(&self, remote: &Remote, flags: Flags) -> RemoteReport {
        if let Some(fault) = self.recent_refusal(remote) {
            return RemoteReport::default().unreachable(remote, &fault);
        }
        self.try_survey(remote, flags).unwrap_or_else(|fault| {
            self.note_refusal(remote, &fault);
            RemoteReport::default().unreachable(remote, &fault)
        })
    }

    fn try_survey(&self, remote: &Remote, flags: Flags) -> Result<RemoteReport, Fault> {
        let began = Instant::now();
        let link = Link::open(&self.context, remote, PATIENCE)?;
        let time_left = PATIENCE.saturating_sub(began.elapsed());
        match link.ask(&LinkRequest::Survey(flags), time_left) {
            Ok(answer) => RemoteReport::read(remote, &link, answer),
            // The user waited for the login too.
            Err(Fault::Silent(_)) => Err(Fault::Silent(PATIENCE)),
            Err(fault) => Err(fault),
        }
    }

    fn named(&self, host: &str) -> Option<Remote> {
        self.config
            .in_force()
            .remotes
            .iter()
            .find(|remote| remote.name == host)
            .cloned()
    }
}

impl RemoteReport {
    /// Reads a remote's snapshot, naming everything by the remote and moving its times to this
    /// machine's clock.
    fn read(remote: &Remote, link: &Link, answer: Answer) -> Result<Self, Fault> {
        let snapshot = match answer {
            Answer::Given(snapshot) => snapshot,
            Answer::Failed(reason) => return Err(Fault::NoSnapshot(reason)),
        };
        let Snapshot {
            mut sessions,
            problems,
            roots,
            blind,
            checked_at,
        } = serde_json::from_value(snapshot).map_err(|_| link.unreadable())?;
        let by_this_clock = |time: jiff::Timestamp| time.checked_add(link.skew).unwrap_or(time);
        for session in &mut sessions {
            session.host = Some(remote.name.clone());
            session.last_active = by_this_clock(session.last_active);
            session.cache_expires_at = session.cache_expires_at.map(by_this_clock);
        }
        let there = |path: &str| format!("{}:{path}", remote.name);
        let problems = problems
            .iter()
            .map(|problem| Problem::new(ProblemKind::Remote, there(&problem.path), &problem.cause));
        Ok(Self {
            sessions,
            problems: problems.collect(),
            roots: roots.iter().map(|root| there(root)).collect(),
            reached: true,
            checked_at,
            blind,
        })
    }

    /// The report after a fault. The sessions stay listed with their last figures, and the fault is
    /// the only problem.
    fn unreachable(self, remote: &Remote, fault: &Fault) -> Self {
        let sessions = self.sessions.into_iter().map(|session| SessionView {
            stale: true,
            can_compact: false,
            can_compact_instantly: false,
            ..session
        });
        let problems = vec![Problem::new(ProblemKind::Remote, &remote.name, fault)];
        Self {
            sessions: sessions.collect(),
            problems,
            roots: Vec::new(),
            reached: false,
            checked_at: self.checked_at,
            blind: true,
        }
    }
}
