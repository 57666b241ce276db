//! Other machines' sessions. Freeboard runs the user's own command, such as `ssh`, to start `freeboard serve` there.

mod fault;
mod follow;
mod link;
mod protocol;
mod refusals;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result};
use freeboard_core::snapshot::{Problem, ProblemKind, SessionView, Snapshot};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use self::fault::Fault;
pub(crate) use self::follow::Follower;
use self::link::Link;
pub use self::protocol::{Ask, Greeting, Printed, Question, Reply};
use crate::config::{ConfigFiles, Remote};
use crate::context::Context;
use crate::roots::PATIENCE;
use crate::sessions::Flags;

const CONNECT_WAIT: Duration = Duration::from_secs(15);
/// An audit of a very long transcript takes the longest.
const ANSWER_WAIT: Duration = Duration::from_secs(60);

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
    pub sessions: Vec<SessionView>,
    pub problems: Vec<Problem>,
    pub roots: Vec<String>,
    pub reached: bool,
    pub blind: bool,
    /// By its own clock.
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

    /// Puts an [`Ask`], or JSON of that shape, to a remote.
    pub fn ask<T: DeserializeOwned>(&self, host: &str, ask: &impl Serialize) -> Result<T> {
        let remote = self
            .named(host)
            .with_context(|| format!("there is no remote called `{host}`"))?;
        let answer = || -> Result<T> {
            let followed = self.open.lock().unwrap().get(host).cloned();
            let link = match followed {
                // A login here would get round the follower's back-off.
                Some(link) => link.upgrade().context("it cannot be reached now")?,
                None => Arc::new(Link::open(&self.context, &remote, CONNECT_WAIT)?),
            };
            Ok(T::deserialize(link.ask(ask, ANSWER_WAIT)?)
                .map_err(|_| Fault::Unreadable(link.version.clone()))?)
        };
        answer().context(remote.name.clone())
    }

    /// One look at a remote, which has as long to answer as a folder has.
    pub(crate) fn survey(&self, remote: &Remote, flags: Flags) -> RemoteReport {
        if let Some(fault) = self.standing_refusal(remote) {
            return RemoteReport::default().unreachable(remote, &fault);
        }
        let began = Instant::now();
        let report = Link::open(&self.context, remote, PATIENCE).and_then(|link| {
            let answer = link.ask(
                &Ask::Survey(flags),
                PATIENCE.saturating_sub(began.elapsed()),
            );
            match answer.map_err(anyhow::Error::downcast) {
                Err(Ok(Fault::Silent(_))) => Err(Fault::Silent(PATIENCE)),
                Err(Ok(fault)) => Err(fault),
                answer => RemoteReport::read(remote, &link, answer.unwrap_or_default()),
            }
        });
        report
            .inspect_err(|fault| self.note_refusal(remote, fault))
            .unwrap_or_else(|fault| RemoteReport::default().unreachable(remote, &fault))
    }

    fn named(&self, host: &str) -> Option<Remote> {
        self.config
            .last_good()
            .config
            .remotes
            .iter()
            .find(|remote| remote.name == host)
            .cloned()
    }
}

impl RemoteReport {
    fn read(remote: &Remote, link: &Link, answer: Value) -> Result<Self, Fault> {
        let Snapshot {
            mut sessions,
            problems,
            roots,
            blind,
            checked_at,
        } = serde_json::from_value(answer).map_err(|_| Fault::Unreadable(link.version.clone()))?;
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

    /// Its sessions stay listed with their last figures, and the fault is its only problem.
    fn unreachable(self, remote: &Remote, fault: &Fault) -> Self {
        let sessions = self.sessions.into_iter().map(|session| SessionView {
            stale: true,
            can_compact: false,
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
