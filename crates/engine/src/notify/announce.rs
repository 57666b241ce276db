//! Decides which notifications a snapshot calls for. The record of what was sent is in each
//! session's state, which the app and `check --notify` share.

use std::collections::HashMap;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use anyhow::Result;
use freeboard_core::alert::Notice;
use freeboard_core::snapshot::{NeedKind, SessionView, Snapshot};

use super::Notifier;
use super::desktop::{self, Click};
use crate::sessions::Flags;
use crate::state::{Announced, News};

/// One session's news, which has been recorded as sent.
struct Claim<'a> {
    session: &'a SessionView,
    /// The record as it was, to put back if nothing can be shown.
    before: Announced,
    news: News,
}

/// Crossings this close together make one notification.
const GATHER: Duration = Duration::from_millis(400);

/// Sends the notifications that snapshots call for, each one once.
pub struct Announcer {
    notifier: Notifier,
    flags: Flags,
    /// A copy of what each state file records. It saves a read when nothing is new, and serves when
    /// the file cannot be written.
    known: HashMap<String, Announced>,
    /// How often each session had compacted when it was first seen. Those compactions are not news.
    /// The first snapshot does not hold every session: a large folder takes several passes, and a
    /// remote has to connect.
    at_first: HashMap<String, u64>,
}

impl Announcer {
    /// An announcer that has seen no snapshot yet.
    pub fn new(notifier: &Notifier, flags: Flags) -> Self {
        Self {
            notifier: notifier.clone(),
            flags,
            known: HashMap::new(),
            at_first: HashMap::new(),
        }
    }

    /// Announces, on a thread of its own, the snapshots sent to it. Notifications then have
    /// buttons.
    pub fn spawn(
        mut self,
        on_click: impl Fn(Click) + Send + Sync + 'static,
        on_error: impl Fn(anyhow::Error) + Send + 'static,
    ) -> mpsc::Sender<Arc<Snapshot>> {
        desktop::listen(on_click);
        let (sender, snapshots) = mpsc::channel::<Arc<Snapshot>>();
        std::thread::spawn(move || {
            while let Ok(first) = snapshots.recv() {
                self.note_first_sight(&first);
                std::thread::sleep(GATHER);
                self.announce(&snapshots.try_iter().last().unwrap_or(first))
                    .unwrap_or_else(&on_error);
            }
        });
        sender
    }

    /// Sends whatever is new in this snapshot.
    pub fn announce(&mut self, snapshot: &Snapshot) -> Result<()> {
        let rules = self.notifier.config.in_force().notifications;
        self.known
            .retain(|id, _| snapshot.sessions.iter().any(|session| session.id == *id));
        let heard = |session: &&SessionView| {
            let may_have_news = session.counts() || session.need_kind().is_some();
            rules.enabled
                && may_have_news
                && session.may_be_live()
                && (rules.headless || !session.headless)
        };
        let claims: Vec<_> = snapshot
            .sessions
            .iter()
            .filter(heard)
            .filter_map(|session| self.claim(session))
            .collect();

        self.note_first_sight(snapshot);
        let seconds = self.flags.alert_life.or(rules.seconds);
        let show = |notice| desktop::show(notice, seconds, true);
        let notices = self.notices(&claims);
        let outcome = notices.iter().try_for_each(show);
        if outcome.is_err() {
            // Nobody saw it, so another program may still send it.
            for claim in &claims {
                let states = &self.notifier.states;
                states
                    .update(&claim.session.id, |state| state.announced = claim.before)
                    .ok();
            }
        }
        outcome
    }

    /// One notice for all crossings, one for each good moment, and one for all other needs.
    fn notices(&self, claims: &[Claim]) -> Vec<Notice> {
        let mut crossed = Vec::new();
        let mut moments = Vec::new();
        let mut needs = Vec::new();
        for &Claim { session, news, .. } in claims {
            if news.crossed {
                crossed.push(session);
            }
            if news.moment {
                moments.push(Notice::moment(session));
            }
            if news.need
                && let Some(need) = session.need()
                && (need.kind != NeedKind::NotGivenBack || self.saw_compact(session))
            {
                needs.push((session, need));
            }
        }
        let crossings = Notice::crossings(&crossed).into_iter();
        crossings
            .chain(moments)
            .chain(Notice::needs(&needs))
            .collect()
    }

    fn note_first_sight(&mut self, snapshot: &Snapshot) {
        for session in &snapshot.sessions {
            self.at_first
                .entry(session.id.clone())
                .or_insert(session.compactions);
        }
    }

    /// Whether the session's latest compaction came while it was watched.
    fn saw_compact(&self, session: &SessionView) -> bool {
        self.at_first.get(&session.id) != Some(&session.compactions)
    }

    /// Records the session's news as sent. `None` where it has none.
    fn claim<'a>(&mut self, session: &'a SessionView) -> Option<Claim<'a>> {
        let known = self
            .known
            .entry(session.id.clone())
            .or_insert_with(|| self.notifier.states.read(&session.id).announced);
        let before = *known;
        let news = known.take(session);
        if *known == before {
            return None;
        }
        let shared = self.notifier.states.update(&session.id, |state| {
            (state.announced, state.announced.take(session))
        });
        let (before, news) = shared.unwrap_or((before, news));
        Some(Claim {
            session,
            before,
            news,
        })
    }
}
