//! The recent sessions under one root. All of a root's file access happens here, so a hung mount
//! holds up only itself.

use std::collections::HashMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use freeboard_agents::{Registry, Stamp};
use freeboard_core::snapshot::{Problem, ProblemKind, SessionView, State};
use jiff::Timestamp;

use super::watcher::Watcher;
use super::{Scanner, folder_problem};
use crate::cursor::Cursor;
use crate::memory::RowAudit;
use crate::roots::Root;
use crate::sessions::{Flags, SessionFold};
use crate::setup::HookStatus;

/// After this long a pass leaves unread text to the next pass, so that a huge transcript does not
/// hold up the rest and a slow disk is not taken for a dead one.
const SLICE: Duration = Duration::from_millis(100);
/// A busy session causes many passes a second, and the hooks need not be read in each.
const HOOKS_FRESH: Duration = Duration::from_secs(2);

/// How much one pass looks at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scope {
    /// Looks for changes in the sessions already known.
    Known,
    /// Also judges those that have not changed, since time has passed or a setting may have moved.
    Reassess,
    /// Also lists every folder.
    Everything,
}

/// What one pass found under a root.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RootReport {
    pub sessions: Vec<SessionView>,
    pub problems: Vec<Problem>,
    /// A transcript is not yet read to its end.
    pub behind: bool,
    /// The folder of transcripts was listed.
    pub read: bool,
    /// It could not be listed, or it has gone while it held sessions.
    pub failed: bool,
    /// The system reports no changes here, so the poll alone finds them.
    pub unwatched: bool,
    /// Only the monitor looks at the hooks.
    pub hooks: Option<HookStatus>,
}

impl RootReport {
    /// The report for a root that cannot be reached: the same sessions, marked as stale.
    pub fn unreachable(&self, root: &Root, cause: &str) -> Self {
        let sessions = self
            .sessions
            .iter()
            .map(|view| SessionView {
                stale: true,
                ..view.clone()
            })
            .collect();
        Self {
            sessions,
            problems: vec![folder_problem(root, cause)],
            failed: true,
            ..Self::default()
        }
    }
}

struct Followed {
    cursor: Cursor<SessionFold>,
    state_stamp: Option<Stamp>,
    view: Option<SessionView>,
    problems: Vec<Problem>,
    audit: RowAudit,
}

impl Followed {
    /// Whether the file's own time or its last line's is `recent`. One that is not yet read may be.
    fn is_recent(&self, recent: &impl Fn(Timestamp) -> bool) -> bool {
        self.cursor.seen().is_none_or(|stamp| recent(stamp.time()))
            || self.cursor.fold.gauge.last_active.is_some_and(recent)
    }
}

/// Follows the recent sessions under one root.
pub struct RootScanner {
    services: Scanner,
    root: Root,
    flags: Flags,
    /// Only the monitor's scanners have a watcher. Those also show audits, and never write a cursor
    /// to disk.
    watcher: Option<Watcher>,
    followed: HashMap<PathBuf, Followed>,
    registry: Registry,
    /// The folder that holds all transcripts, as it was at the last listing.
    top: Option<(PathBuf, Option<Stamp>)>,
    /// The files that hold many sessions, as they were then.
    indexes: Vec<(PathBuf, Option<Stamp>)>,
    /// What the last listing found, without its sessions.
    listed: RootReport,
    hooks_read: Instant,
    /// The hooks look right, but no session runs them.
    ignored_hooks: Option<Problem>,
}

impl RootScanner {
    pub fn new(services: &Scanner, root: Root, flags: Flags, watcher: Option<Watcher>) -> Self {
        Self {
            services: services.clone(),
            root,
            flags,
            watcher,
            followed: HashMap::new(),
            registry: Registry::default(),
            top: None,
            indexes: Vec::new(),
            listed: RootReport::default(),
            hooks_read: Instant::now(),
            ignored_hooks: None,
        }
    }

    /// Brings the sessions up to date, within `scope` or a wider one if something calls for that.
    pub fn pass(&mut self, mut scope: Scope) -> RootReport {
        let registry = self.root.agent().registry(&self.root.path);
        if registry != self.registry {
            // Where the system reports no changes, this is the first sign of a new or resumed
            // session.
            let known = |id: &str| {
                self.followed
                    .values()
                    .any(|followed| followed.cursor.transcript.id == id)
            };
            scope = scope.max(if registry.running().all(known) {
                Scope::Reassess
            } else {
                Scope::Everything
            });
            self.registry = registry;
        }
        let unknown_files = self
            .watcher
            .as_mut()
            .is_some_and(|watcher| watcher.saw_unknown_files(&self.followed));
        let overdue = scope == Scope::Reassess && self.listed.unwatched;
        let has_changed = |(path, stamp): &(PathBuf, _)| Stamp::of(path) != *stamp;
        if unknown_files
            || overdue
            || self.hooks_changed()
            || self.top.as_ref().is_none_or(has_changed)
            || self.indexes.iter().any(has_changed)
        {
            scope = Scope::Everything;
        }
        if scope == Scope::Everything {
            self.list();
        }
        let mut report = self.listed.clone();
        if report.failed {
            report.sessions = self
                .followed
                .values()
                .filter_map(|followed| followed.view.clone())
                .collect();
            report
                .sessions
                .iter_mut()
                .for_each(|view| view.stale = true);
            return report;
        }
        let mut followed = std::mem::take(&mut self.followed);
        let until = Instant::now() + SLICE;
        followed.retain(|_, followed| self.follow(followed, scope, until, &mut report));
        end_cleared_sessions(&mut report.sessions, &followed);
        self.followed = followed;
        let recent = self.recency();
        report.sessions.retain(|view| {
            self.followed
                .get(Path::new(&view.transcript))
                .is_none_or(|f| f.is_recent(&recent))
        });
        if self.watcher.is_some() && (scope == Scope::Everything || self.ignored_hooks.is_some()) {
            self.ignored_hooks = self.services.setup.ignored_hooks(&report.sessions);
        }
        report.problems.extend(self.ignored_hooks.clone());
        report
            .sessions
            .sort_by(|a, b| a.transcript.cmp(&b.transcript));
        report.problems.sort();
        report
    }

    fn hooks_changed(&mut self) -> bool {
        if self.watcher.is_none() || self.hooks_read.elapsed() < HOOKS_FRESH {
            return false;
        }
        self.hooks_read = Instant::now();
        self.services.setup.status_of(&self.root) != self.listed.hooks
    }

    /// Whether a time is within the age limit.
    fn recency(&self) -> impl Fn(Timestamp) -> bool + use<> {
        let hours = self
            .flags
            .max_age_hours
            .unwrap_or_else(|| self.services.config.in_force().max_age_hours);
        let now = Timestamp::now();
        move |time| now.duration_since(time).as_secs_f64() <= hours * 3_600.0
    }

    fn list(&mut self) {
        let agent = self.root.agent();
        let root = &self.root;
        let recent = self.recency();
        let mut listing = agent.list(&root.path);
        let mut report = RootReport {
            unwatched: crate::wsl::holds(&root.path),
            ..RootReport::default()
        };
        if let Some(watcher) = &mut self.watcher
            && !report.unwatched
        {
            match watcher.cover(&listing, agent.registry_folder(&root.path)) {
                // A file made between the listing and the new watch would go unseen.
                Ok(true) => listing = agent.list(&root.path),
                Ok(false) => {}
                Err(error) => {
                    report.problems.push(folder_problem(
                        root,
                        format_args!("changes cannot be watched: {error}"),
                    ));
                    report.unwatched = true;
                }
            }
        }
        report.hooks = self
            .watcher
            .as_ref()
            .and_then(|_| self.services.setup.status_of(root));
        report
            .problems
            .extend(report.hooks.as_ref().and_then(HookStatus::problem));
        self.top = listing
            .folders
            .first()
            .map(|folder| (folder.clone(), Stamp::of(folder)));
        self.indexes = listing.indexes;
        report.read = self.top.is_some();
        report.failed = !report.read && !listing.failures.is_empty();
        for (path, error) in &listing.failures {
            let kind = if path.extension().is_some() {
                ProblemKind::File
            } else {
                ProblemKind::Folder
            };
            report
                .problems
                .push(Problem::new(kind, path.display(), error));
        }
        if !report.read && !report.failed && !root.path.exists() {
            report.failed = !self.followed.is_empty();
            if report.failed || root.own.is_none() {
                report
                    .problems
                    .push(folder_problem(root, "it does not exist, or is not mounted"));
            }
        }

        if report.failed {
            self.followed.retain(|_, followed| {
                followed.cursor.seen().is_some() && followed.is_recent(&recent)
            });
        } else {
            let mut before = std::mem::take(&mut self.followed);
            for (transcript, stamp) in listing.found {
                // On Windows a file that is held open can grow while its time stays put.
                let active = |followed: &Followed| {
                    followed.cursor.fold.gauge.last_active.is_some_and(&recent)
                };
                let wanted = recent(stamp.time())
                    || self.registry.is_running(&transcript.id)
                    || before.get(&transcript.path).is_some_and(active);
                if !wanted {
                    continue;
                }
                let followed = before.remove(&transcript.path).unwrap_or_else(|| Followed {
                    cursor: self.services.cache.load(&transcript),
                    state_stamp: None,
                    view: None,
                    problems: Vec::new(),
                    audit: RowAudit::default(),
                });
                self.followed.insert(transcript.path, followed);
            }
        }
        self.listed = report;
    }

    /// Reads on in one session, and adds it to the report. False once the transcript is gone.
    fn follow(
        &self,
        followed: &mut Followed,
        scope: Scope,
        until: Instant,
        report: &mut RootReport,
    ) -> bool {
        let cursor = &mut followed.cursor;
        let seen = cursor.seen();
        let waits = seen.is_none() && Instant::now() >= until;
        let has_caught_up = if waits {
            Ok(false)
        } else {
            cursor.advance_until(Some(until))
        };
        match has_caught_up {
            Ok(true) => {}
            Ok(false) => {
                report.behind = true;
                report.sessions.extend(followed.view.clone());
                return true;
            }
            Err(error) if error.kind() == ErrorKind::NotFound => return false,
            Err(error) => {
                report.problems.push(Problem::new(
                    ProblemKind::File,
                    cursor.transcript.path.display(),
                    error,
                ));
                report
                    .sessions
                    .extend(followed.view.clone().map(|view| SessionView {
                        stale: true,
                        ..view
                    }));
                return true;
            }
        }
        let id = cursor.transcript.id.clone();
        let state_stamp = Stamp::of(&self.services.states.path(&id));
        if scope > Scope::Known
            || seen != cursor.seen()
            || state_stamp != followed.state_stamp
            || followed.view.is_none()
            || followed.audit.is_behind()
        {
            let before = self.watcher.is_none().then(|| cursor.fold.clone());
            let remembered = self.services.states.read(&id);
            let session =
                self.services
                    .sessions
                    .assess(cursor, &self.registry, &remembered, self.flags);
            if before.is_some_and(|before| seen != cursor.seen() || before != cursor.fold) {
                self.services.cache.save(cursor);
            }
            if self.watcher.is_some() && session.config.validation.enabled {
                followed.audit.update(
                    &self.services.memory,
                    &cursor.transcript,
                    &session.view,
                    remembered.edit_count,
                );
            } else {
                followed.audit = RowAudit::default();
            }
            report.behind |= followed.audit.is_behind();
            let audit = followed.audit.note;
            let has_begun = cursor.fold.gauge.turns > 0 || cursor.fold.gauge.compactions > 0;
            let has_row = has_begun && !session.lacks_count;
            followed.view = has_row.then_some(SessionView {
                audit,
                ..session.view
            });
            followed.state_stamp = state_stamp;
            followed.problems = session.problems;
        }
        report.sessions.extend(followed.view.clone());
        report.problems.extend(followed.problems.iter().cloned());
        true
    }
}

/// A session that no registry lists has ended once the session that replaced it has done later
/// work.
fn end_cleared_sessions(sessions: &mut [SessionView], followed: &HashMap<PathBuf, Followed>) {
    for successor in followed.values() {
        let gauge = &successor.cursor.fold.gauge;
        let Some(cleared) = &gauge.place.succeeds else {
            continue;
        };
        for view in sessions.iter_mut().filter(|view| view.id == *cleared) {
            if view.state == State::Unknown && gauge.last_active >= Some(view.last_active) {
                view.state = State::Ended;
            }
        }
    }
}
