//! From folders of transcripts to a snapshot: once for a command, or all day for the app.

mod monitor;
mod session;
mod shelf;
mod watcher;

use std::collections::HashSet;
use std::sync::mpsc;
use std::time::Duration;

use freeboard_core::event::Tokens;
use freeboard_core::snapshot::{Problem, ProblemKind, Snapshot};
use jiff::Timestamp;

pub use self::monitor::Monitor;
pub use self::session::Explanation;
pub(crate) use self::session::{Session, Watch};
use self::shelf::{Report, Scope, Shelf};
use crate::Engine;
use crate::roots::Root;

/// A folder that gives no sign of life for this long is unreachable.
pub(crate) const PATIENCE: Duration = Duration::from_secs(5);

/// Settings from the command line, which outrank every file.
#[derive(Clone, Copy, Debug, Default)]
pub struct Flags {
    /// In per cent of the window.
    pub warn_at: Option<f64>,
    pub red_at: Option<f64>,
    pub window: Option<Tokens>,
    pub max_age_hours: Option<f64>,
    /// How long a notification stays, in seconds.
    pub alert_life: Option<u32>,
}

impl Engine {
    /// Every recent session, read on from the cursors that the last command left.
    pub fn survey(&self, flags: Flags) -> Snapshot {
        let start = |root: Root| {
            let (sender, receiver) = mpsc::channel();
            let mut shelf = Shelf::new(self, root.clone(), flags, None);
            // Never joined: it may hang in the kernel, and must not hold the command with it.
            std::thread::spawn(move || {
                let mut report = shelf.pass(Scope::Everything);
                while report.behind && sender.send(report.clone()).is_ok() {
                    report = shelf.pass(Scope::Known);
                }
                sender.send(report).ok();
            });
            (root, receiver)
        };
        let started: Vec<_> = self.roots(&self.last_good_config().config).into_iter().map(start).collect();
        let finish = |(root, receiver): (Root, mpsc::Receiver<Report>)| {
            let mut report = Report { behind: true, ..Report::default() };
            while report.behind {
                report = receiver.recv_timeout(PATIENCE).unwrap_or_else(|_| report.unreachable(&root, NO_ANSWER));
            }
            (root, report)
        };
        let reports: Vec<_> = started.into_iter().map(finish).collect();
        gather(reports.iter().map(|(root, report)| (root, report)), self.store_problems(), Timestamp::now())
    }
}

const NO_ANSWER: &str = "it does not answer";

fn gather<'a>(
    reports: impl Iterator<Item = (&'a Root, &'a Report)>,
    problems: Vec<Problem>,
    checked_at: Timestamp,
) -> Snapshot {
    let mut snapshot = Snapshot { problems, checked_at, ..Snapshot::default() };
    let (mut any_read, mut any_failed) = (false, false);
    for (root, report) in reports {
        snapshot.roots.push(root.path.display().to_string());
        snapshot.sessions.extend(report.sessions.iter().cloned());
        snapshot.problems.extend(report.problems.iter().cloned());
        snapshot.blind |= report.unwatched;
        any_read |= report.read;
        any_failed |= report.failed;
    }
    snapshot.blind |= any_failed && !any_read;
    // A synced or linked folder can hold a second copy of a session; the one furthest on is the session.
    snapshot.sessions.sort_by_key(|session| std::cmp::Reverse((session.last_active, !session.stale)));
    let mut ids = HashSet::new();
    snapshot.sessions.retain(|session| ids.insert(session.id.clone()));
    snapshot.sort();
    snapshot.problems.sort();
    snapshot.problems.dedup();
    snapshot
}

fn folder_problem(root: &Root, cause: impl std::fmt::Display) -> Problem {
    Problem::new(ProblemKind::Folder, root.path.display(), cause)
}
