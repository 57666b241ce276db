//! Decides which notifications a snapshot calls for. The record of what was sent is in each session's notes, which the
//! app and `check --notify` share.

use std::collections::HashMap;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use anyhow::Result;
use freeboard_core::alert::{Notice, Told};
use freeboard_core::event::Line;
use freeboard_core::snapshot::{SessionView, Snapshot};
use serde::{Deserialize, Serialize};

use crate::notify::{self, Click, OnClick};
use crate::{Engine, Flags};

/// Crossings this close together make one notification.
const GATHER: Duration = Duration::from_millis(400);

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Announced {
    pub told: Told,
    /// The last good moment that was pointed out.
    pub moment: Option<u64>,
    /// The last compaction whose loss was reported.
    loss: Line,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct News {
    pub crossed: bool,
    pub moment: bool,
    lost: u32,
}

impl Announced {
    /// Takes in the session as it is now, and gives what has not been said of it.
    pub fn take(&mut self, session: &SessionView) -> News {
        let crossed = self.told.crossed(session);
        let moment = session.advice.as_ref().filter(|_| session.at_risk()).map(|advice| advice.moment);
        let new_moment = moment.is_some() && std::mem::replace(&mut self.moment, moment) != moment;
        let loss = session.audit.filter(|audit| audit.unrestored > 0 && !audit.briefed && audit.line != self.loss);
        self.loss = loss.map_or(self.loss, |audit| audit.line);
        News { crossed, moment: new_moment && !crossed, lost: loss.map_or(0, |audit| audit.unrestored) }
    }
}

pub struct Announcer {
    engine: Engine,
    flags: Flags,
    on_click: Option<OnClick>,
    /// Spares a look at the notes when nothing is new, and stands in for notes that cannot be written.
    known: HashMap<String, Announced>,
}

impl Announcer {
    pub fn new(engine: &Engine, flags: Flags) -> Self {
        Self { engine: engine.clone(), flags, on_click: None, known: HashMap::new() }
    }

    /// Announces, on a thread of its own, the snapshots sent to it. Notifications then have buttons.
    pub fn spawn(
        mut self,
        on_click: impl Fn(Click) + Send + Sync + 'static,
        on_error: impl Fn(anyhow::Error) + Send + 'static,
    ) -> mpsc::Sender<Arc<Snapshot>> {
        self.on_click = Some(Arc::new(on_click));
        let (sender, snapshots) = mpsc::channel::<Arc<Snapshot>>();
        std::thread::spawn(move || {
            while let Ok(first) = snapshots.recv() {
                std::thread::sleep(GATHER);
                self.announce(&snapshots.try_iter().last().unwrap_or(first)).unwrap_or_else(&on_error);
            }
        });
        sender
    }

    pub fn announce(&mut self, snapshot: &Snapshot) -> Result<()> {
        let rules = self.engine.last_good_config().config.notifications;
        self.known.retain(|id, _| snapshot.sessions.iter().any(|session| session.id == *id));
        let heard = |session: &&SessionView| rules.enabled && session.counts() && (rules.headless || !session.headless);
        let claims: Vec<_> = snapshot.sessions.iter().filter(heard).filter_map(|session| self.claim(session)).collect();

        let crossed: Vec<_> = claims.iter().filter(|(.., news)| news.crossed).map(|(session, ..)| *session).collect();
        let mut notices: Vec<_> = Notice::crossings(&crossed).into_iter().collect();
        for (session, _, news) in &claims {
            notices.extend(news.moment.then(|| Notice::moment(session)));
            notices.extend((news.lost > 0).then(|| Notice::loss(session, news.lost as usize)));
        }
        let seconds = self.flags.alert_life.or(rules.seconds);
        notices.iter().try_for_each(|notice| notify::show(notice, seconds, self.on_click.as_ref())).inspect_err(|_| {
            // Nobody saw it, so another program may still send it.
            for (session, before, _) in &claims {
                self.engine.update_notes(&session.id, |notes| notes.announced = *before).ok();
            }
        })
    }

    /// Records the session's news as sent, and gives it with the record as it was.
    fn claim<'a>(&mut self, session: &'a SessionView) -> Option<(&'a SessionView, Announced, News)> {
        let known = self.known.entry(session.id.clone()).or_insert_with(|| self.engine.notes(&session.id).announced);
        let before = *known;
        let news = known.take(session);
        if *known == before {
            return None;
        }
        let shared = self.engine.update_notes(&session.id, |notes| (notes.announced, notes.announced.take(session)));
        let (before, news) = shared.unwrap_or((before, news));
        Some((session, before, news))
    }
}
