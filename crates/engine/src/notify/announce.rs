//! Decides which notifications a snapshot calls for. The record of what was sent is in each session's state, which the
//! app and `check --notify` share.

use std::collections::HashMap;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use anyhow::Result;
use freeboard_core::alert::Notice;
use freeboard_core::snapshot::{SessionView, Snapshot};

use super::Notifier;
use super::desktop::{self, Click};
use crate::sessions::Flags;
use crate::state::{Announced, News};

/// Crossings this close together make one notification.
const GATHER: Duration = Duration::from_millis(400);

pub struct Announcer {
    notifier: Notifier,
    flags: Flags,
    /// A copy of what each state file records. It saves a read when nothing is new, and serves when the file cannot be written.
    known: HashMap<String, Announced>,
    /// How often each session had compacted when it was first seen. Those losses are not news. The first snapshot does not
    /// hold every session: a large folder takes several passes, and a remote has to connect.
    at_first: HashMap<String, u64>,
}

impl Announcer {
    pub fn new(notifier: &Notifier, flags: Flags) -> Self {
        Self {
            notifier: notifier.clone(),
            flags,
            known: HashMap::new(),
            at_first: HashMap::new(),
        }
    }

    /// Announces, on a thread of its own, the snapshots sent to it. Notifications then have buttons.
    pub fn spawn(
        mut self,
        on_click: impl Fn(Click) + Send + Sync + 'static,
        on_error: impl Fn(anyhow::Error) + Send + 'static,
    ) -> mpsc::Sender<Arc<Snapshot>> {
        desktop::listen(on_click);
        let (sender, snapshots) = mpsc::channel::<Arc<Snapshot>>();
        std::thread::spawn(move || {
            while let Ok(first) = snapshots.recv() {
                std::thread::sleep(GATHER);
                self.announce(&snapshots.try_iter().last().unwrap_or(first))
                    .unwrap_or_else(&on_error);
            }
        });
        sender
    }

    pub fn announce(&mut self, snapshot: &Snapshot) -> Result<()> {
        let rules = self.notifier.config.last_good().config.notifications;
        self.known
            .retain(|id, _| snapshot.sessions.iter().any(|session| session.id == *id));
        let heard = |session: &&SessionView| {
            rules.enabled && session.counts() && (rules.headless || !session.headless)
        };
        let claims: Vec<_> = snapshot
            .sessions
            .iter()
            .filter(heard)
            .filter_map(|session| self.claim(session))
            .collect();

        let crossed: Vec<_> = claims
            .iter()
            .filter(|(.., news)| news.crossed)
            .map(|(session, ..)| *session)
            .collect();
        let mut notices: Vec<_> = Notice::crossings(&crossed).into_iter().collect();
        notices.extend(
            claims
                .iter()
                .filter(|(.., news)| news.moment)
                .map(|(session, ..)| Notice::moment(session)),
        );
        for session in &snapshot.sessions {
            self.at_first
                .entry(session.id.clone())
                .or_insert(session.compactions);
        }
        let is_news =
            |session: &SessionView| self.at_first.get(&session.id) != Some(&session.compactions);
        let losses = claims
            .iter()
            .filter(|(session, _, news)| news.lost > 0 && is_news(session));
        notices.extend(Notice::losses(
            &losses
                .map(|(session, _, news)| (*session, news.lost as usize))
                .collect::<Vec<_>>(),
        ));
        let seconds = self.flags.alert_life.or(rules.seconds);
        notices
            .iter()
            .try_for_each(|notice| desktop::show(notice, seconds, true))
            .inspect_err(|_| {
                // Nobody saw it, so another program may still send it.
                for (session, before, _) in &claims {
                    self.notifier
                        .states
                        .update(&session.id, |state| state.announced = *before)
                        .ok();
                }
            })
    }

    /// Records the session's news as sent, and gives it with the record as it was.
    fn claim<'a>(
        &mut self,
        session: &'a SessionView,
    ) -> Option<(&'a SessionView, Announced, News)> {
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
        Some((session, before, news))
    }
}
