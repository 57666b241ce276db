//! From folders of transcripts to a snapshot: once for a command, or all day for the app.

mod monitor;
mod root_scanner;
mod watcher;

use std::collections::HashSet;
use std::sync::{Arc, mpsc};

use freeboard_core::snapshot::{Problem, ProblemKind, Snapshot};
use jiff::Timestamp;

pub use self::monitor::Monitor;
use self::root_scanner::{RootReport, RootScanner, Scope};
use crate::config::{Config, ConfigFiles, Remote};
use crate::context::Context;
use crate::cursor::CursorCache;
use crate::memory::Memory;
use crate::remote::{RemoteReport, Remotes};
use crate::roots::{PATIENCE, Root};
use crate::sessions::{Flags, Sessions};
use crate::setup::Setup;
use crate::state::SessionStates;
use crate::store::Store;

/// Reads every root and remote into a snapshot.
#[derive(Clone)]
pub struct Scanner {
    pub(crate) context: Arc<Context>,
    pub(crate) config: ConfigFiles,
    pub(crate) store: Store,
    pub(crate) states: SessionStates,
    pub(crate) cache: CursorCache,
    pub(crate) sessions: Sessions,
    pub(crate) memory: Memory,
    pub(crate) setup: Setup,
    pub(crate) remotes: Remotes,
}

impl Scanner {
    /// Every recent session, read on from the cursors that the last command left.
    pub fn survey(&self, flags: Flags) -> Snapshot {
        let start = |root: Root| {
            let (sender, receiver) = mpsc::channel();
            let mut scanner = RootScanner::new(self, root.clone(), flags, None);
            // The thread is never joined, because it may hang on a dead mount and the command must
            // still exit.
            std::thread::spawn(move || {
                let mut report = scanner.pass(Scope::Everything);
                while report.behind && sender.send(report.clone()).is_ok() {
                    report = scanner.pass(Scope::Known);
                }
                sender.send(report).ok();
            });
            (root, receiver)
        };
        let config = self.config.in_force();
        let ask = |remote: &Remote| {
            let remotes = self.remotes.clone();
            let remote = remote.clone();
            std::thread::spawn(move || remotes.survey(&remote, flags))
        };
        let asked: Vec<_> = wanted_remotes(&config, flags).iter().map(ask).collect();
        let started: Vec<_> = Root::all(&self.context, &config)
            .into_iter()
            .map(start)
            .collect();
        let finish = |(root, receiver): (Root, mpsc::Receiver<RootReport>)| {
            let mut report = RootReport {
                behind: true,
                ..RootReport::default()
            };
            while report.behind {
                report = receiver
                    .recv_timeout(PATIENCE)
                    .unwrap_or_else(|_| report.unreachable(&root, NO_ANSWER));
            }
            (root, report)
        };
        let reports: Vec<_> = started.into_iter().map(finish).collect();
        let remotes: Vec<_> = asked
            .into_iter()
            .filter_map(|thread| thread.join().ok())
            .collect();
        gather(
            reports.iter().map(|(root, report)| (root, report)),
            remotes.iter(),
            self.store.problems(),
            Timestamp::now(),
        )
    }
}

const NO_ANSWER: &str = "it does not answer";

fn wanted_remotes(config: &Config, flags: Flags) -> &[Remote] {
    if flags.local { &[] } else { &config.remotes }
}

fn gather<'a>(
    reports: impl Iterator<Item = (&'a Root, &'a RootReport)>,
    remotes: impl Iterator<Item = &'a RemoteReport>,
    problems: Vec<Problem>,
    checked_at: Timestamp,
) -> Snapshot {
    let mut snapshot = Snapshot {
        problems,
        checked_at,
        ..Snapshot::default()
    };
    let mut any_read = false;
    let mut any_failed = false;
    for (root, report) in reports {
        snapshot.roots.push(root.path.display().to_string());
        snapshot.sessions.extend(report.sessions.iter().cloned());
        snapshot.problems.extend(report.problems.iter().cloned());
        any_read |= report.read;
        any_failed |= report.failed;
    }
    for report in remotes {
        snapshot.roots.extend(report.roots.iter().cloned());
        snapshot.sessions.extend(report.sessions.iter().cloned());
        snapshot.problems.extend(report.problems.iter().cloned());
        any_read |= !report.blind;
        any_failed |= report.blind;
    }
    snapshot.blind = any_failed && !any_read;
    // A synced, linked or mounted folder can hold a second copy of a session; the one furthest on
    // is the session.
    snapshot.sessions.sort_by_key(|session| {
        std::cmp::Reverse((session.last_active, !session.stale, session.can_compact))
    });
    let mut ids = HashSet::new();
    snapshot
        .sessions
        .retain(|session| ids.insert(session.id.clone()));
    snapshot.sort();
    snapshot.problems.sort();
    snapshot.problems.dedup();
    snapshot
}

fn folder_problem(root: &Root, cause: impl std::fmt::Display) -> Problem {
    Problem::new(ProblemKind::Folder, root.path.display(), cause)
}
