//! The recent sessions under one root. All of a root's file access happens here, so a hung mount holds up only itself.

use std::collections::{HashMap, HashSet};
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

/// After this long a pass leaves unread text to the next pass, so that a huge transcript does not hold up the rest and a slow
/// disk is not taken for a dead one.
const SLICE: Duration = Duration::from_millis(100);
/// A busy session causes many passes a second, and the hooks need not be read in each.
const HOOKS_FRESH: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scope {
    /// Looks for changes in the sessions already known.
    Known,
    /// Also judges those that have not changed, since time has passed or a setting may have moved.
    Reassess,
    /// Also lists every folder.
    Everything,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Report {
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

impl Report {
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

pub struct RootScanner {
    services: Scanner,
    root: Root,
    flags: Flags,
    /// Only the monitor's scanners have a watcher. Those also show audits, and never write a cursor to disk.
    watcher: Option<Watcher>,
    followed: HashMap<PathBuf, Followed>,
    registry: Registry,
    /// The folder that holds all transcripts, as it was at the last listing.
    top: Option<(PathBuf, Option<Stamp>)>,
    /// What the last listing found, without its sessions.
    listed: Report,
    hooks_read: Instant,
    /// The hooks look right, but no session runs them.
    ignored_hooks: Option<Problem>,
}

impl RootScanner {
    pub fn new(services: &Scanner, root: Root, flags: Flags, watcher: Option<Watcher>) -> Self {
        let (followed, registry, top, listed) = Default::default();
        Self {
            services: services.clone(),
            root,
            flags,
            watcher,
            followed,
            registry,
            top,
            listed,
            hooks_read: Instant::now(),
            ignored_hooks: None,
        }
    }

    pub fn pass(&mut self, mut scope: Scope) -> Report {
        let registry = self.root.agent().registry(&self.root.path);
        if registry != self.registry {
            // Where the system reports no changes, this is the first sign of a new or resumed session.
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
        if unknown_files
            || overdue
            || self.hooks_changed()
            || self
                .top
                .as_ref()
                .is_none_or(|(folder, stamp)| Stamp::of(folder) != *stamp)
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
        // A session that no registry lists has ended once the session that replaced it has done later work.
        let cleared: HashSet<_> = followed
            .values()
            .filter_map(|f| f.cursor.fold.gauge.place.succeeds.as_ref())
            .collect();
        for view in report
            .sessions
            .iter_mut()
            .filter(|view| view.state == State::Unknown)
        {
            let successor =
                |f: &&Followed| f.cursor.fold.gauge.place.succeeds.as_ref() == Some(&view.id);
            let later = |f: &Followed| f.cursor.fold.gauge.last_active >= Some(view.last_active);
            if cleared.contains(&view.id) && followed.values().filter(successor).any(later) {
                view.state = State::Ended;
            }
        }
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
            .unwrap_or_else(|| self.services.config.last_good().config.max_age_hours);
        let now = Timestamp::now();
        move |time| now.duration_since(time).as_secs_f64() <= hours * 3_600.0
    }

    fn list(&mut self) {
        let (agent, root, recent) = (self.root.agent(), &self.root, self.recency());
        let mut listing = agent.list(&root.path);
        let mut report = Report {
            unwatched: crate::wsl::holds(&root.path),
            ..Report::default()
        };
        if let Some(watcher) = self.watcher.as_mut().filter(|_| !report.unwatched) {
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

    /// False once the transcript is gone.
    fn follow(
        &self,
        followed: &mut Followed,
        scope: Scope,
        until: Instant,
        report: &mut Report,
    ) -> bool {
        let cursor = &mut followed.cursor;
        let seen = cursor.seen();
        let waits = seen.is_none() && Instant::now() >= until;
        match if waits {
            Ok(false)
        } else {
            cursor.advance_until(Some(until))
        } {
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
            followed.view = has_begun.then_some(SessionView {
                audit,
                ..session.view
            });
            (followed.state_stamp, followed.problems) = (state_stamp, session.problems);
        }
        report.sessions.extend(followed.view.clone());
        report.problems.extend(followed.problems.iter().cloned());
        true
    }
}
