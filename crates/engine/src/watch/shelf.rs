//! The recent sessions under one root. All of a root's file access happens here, so a hung mount holds up only itself.

use std::collections::{HashMap, HashSet};
use std::io::ErrorKind;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use freeboard_agents::{Registry, Stamp};
use freeboard_core::snapshot::{Problem, ProblemKind, SessionView, State};
use jiff::Timestamp;

use super::watcher::Watcher;
use super::{Flags, Watch, folder_problem};
use crate::Engine;
use crate::cursor::Cursor;
use crate::review::RowAudit;
use crate::roots::Root;

/// After this long a pass leaves its backlogs to the next, so that a huge transcript does not hold up the rest and a slow
/// disk is not taken for a dead one.
const SLICE: Duration = Duration::from_millis(100);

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
    pub read: bool,
    pub failed: bool,
    /// The system refused to report changes.
    pub unwatched: bool,
}

impl Report {
    /// The last figures seen, marked as such.
    pub fn unreachable(&self, root: &Root, cause: &str) -> Self {
        let sessions = self.sessions.iter().map(|view| SessionView { stale: true, ..view.clone() }).collect();
        Self { sessions, problems: vec![folder_problem(root, cause)], failed: true, ..Self::default() }
    }
}

struct Followed {
    cursor: Cursor<Watch>,
    notes: Option<Stamp>,
    view: Option<SessionView>,
    problems: Vec<Problem>,
    audit: RowAudit,
}

pub struct Shelf {
    engine: Engine,
    root: Root,
    flags: Flags,
    /// The app's shelves have one. They also show audits, and never write a cursor to disk.
    watcher: Option<Watcher>,
    followed: HashMap<PathBuf, Followed>,
    registry: Registry,
    /// The folder that holds all transcripts, as it was at the last listing.
    top: Option<(PathBuf, Option<Stamp>)>,
    /// What the last listing found, without its sessions.
    listed: Report,
}

impl Shelf {
    pub fn new(engine: &Engine, root: Root, flags: Flags, watcher: Option<Watcher>) -> Self {
        let (followed, registry, top, listed) = Default::default();
        Self { engine: engine.clone(), root, flags, watcher, followed, registry, top, listed }
    }

    pub fn pass(&mut self, mut scope: Scope) -> Report {
        let registry = self.root.agent().registry(&self.root.path);
        if registry != self.registry {
            // Where the system reports no changes, this is the first sign of a new or resumed session.
            let known = |id: &str| self.followed.values().any(|followed| followed.cursor.transcript.id == id);
            scope = scope.max(if registry.running().all(known) { Scope::Reassess } else { Scope::Everything });
            self.registry = registry;
        }
        let strangers = self.watcher.as_mut().is_some_and(|watcher| watcher.saw_strangers(&self.followed));
        if strangers || self.top.as_ref().is_none_or(|(folder, stamp)| Stamp::of(folder) != *stamp) {
            scope = Scope::Everything;
        }
        if scope == Scope::Everything {
            self.list();
        }
        let mut report = self.listed.clone();
        if report.failed {
            report.sessions = self.followed.values().filter_map(|followed| followed.view.clone()).collect();
            report.sessions.iter_mut().for_each(|view| view.stale = true);
            return report;
        }
        let mut followed = std::mem::take(&mut self.followed);
        let until = Instant::now() + SLICE;
        followed.retain(|_, followed| self.follow(followed, scope, until, &mut report));
        let cleared: HashSet<_> =
            followed.values().filter_map(|f| f.cursor.fold.gauge.place.succeeds.as_ref()).collect();
        for view in report.sessions.iter_mut().filter(|view| view.state == State::Unknown) {
            let successor = |f: &&Followed| f.cursor.fold.gauge.place.succeeds.as_ref() == Some(&view.id);
            let later = |f: &Followed| f.cursor.fold.gauge.last_active >= Some(view.last_active);
            if cleared.contains(&view.id) && followed.values().filter(successor).any(later) {
                view.state = State::Ended;
            }
        }
        self.followed = followed;
        if scope == Scope::Everything && self.watcher.is_some() && !report.sessions.is_empty() {
            let ignored = self.engine.ignored_hooks(&report.sessions);
            self.listed.problems.extend(ignored.clone());
            report.problems.extend(ignored);
        }
        report.sessions.sort_by(|a, b| a.transcript.cmp(&b.transcript));
        report.problems.sort();
        report
    }

    fn list(&mut self) {
        let (agent, root) = (self.root.agent(), &self.root);
        let hours = self.flags.max_age_hours.unwrap_or_else(|| self.engine.last_good_config().config.max_age_hours);
        let now = Timestamp::now();
        let recent = |time: Timestamp| now.duration_since(time).as_secs_f64() <= hours * 3_600.0;

        let mut listing = agent.list(&root.path);
        let mut report = Report::default();
        if let Some(watcher) = &mut self.watcher {
            match watcher.cover(&listing, agent.registry_folder(&root.path)) {
                // A file made between the listing and the new watch would go unseen.
                Ok(true) => listing = agent.list(&root.path),
                Ok(false) => {}
                Err(error) => {
                    report.problems.push(folder_problem(root, format_args!("changes cannot be watched: {error}")));
                    report.unwatched = true;
                }
            }
        }
        if let Some(agent) = root.own.filter(|_| self.watcher.is_some()) {
            report.problems.extend(self.engine.hook_problem(agent));
        }
        self.top = listing.folders.first().map(|folder| (folder.clone(), Stamp::of(folder)));
        report.read = self.top.is_some();
        report.failed = !report.read && !listing.failures.is_empty();
        for (path, error) in &listing.failures {
            let kind = if path.extension().is_some() { ProblemKind::File } else { ProblemKind::Folder };
            report.problems.push(Problem::new(kind, path.display(), error));
        }
        if !report.read && !report.failed && !root.path.exists() {
            report.failed = !self.followed.is_empty();
            if report.failed || root.own.is_none() {
                report.problems.push(folder_problem(root, "it does not exist, or is not mounted"));
            }
        }

        if report.failed {
            self.followed.retain(|_, followed| followed.cursor.seen().is_some_and(|stamp| recent(stamp.time())));
        } else {
            let mut before = std::mem::take(&mut self.followed);
            for (transcript, _) in listing.found.into_iter().filter(|(_, stamp)| recent(stamp.time())) {
                let followed = before.remove(&transcript.path).unwrap_or_else(|| Followed {
                    cursor: self.engine.cached(&transcript),
                    notes: None,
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
    fn follow(&self, followed: &mut Followed, scope: Scope, until: Instant, report: &mut Report) -> bool {
        let cursor = &mut followed.cursor;
        let seen = cursor.seen();
        let waits = seen.is_none() && Instant::now() >= until;
        match if waits { Ok(false) } else { cursor.advance_until(Some(until)) } {
            Ok(true) => {}
            Ok(false) => {
                report.behind = true;
                report.sessions.extend(followed.view.clone());
                return true;
            }
            Err(error) if error.kind() == ErrorKind::NotFound => return false,
            Err(error) => {
                report.problems.push(Problem::new(ProblemKind::File, cursor.transcript.path.display(), error));
                report.sessions.extend(followed.view.clone().map(|view| SessionView { stale: true, ..view }));
                return true;
            }
        }
        let id = cursor.transcript.id.clone();
        let notes = Stamp::of(&self.engine.notes_path(&id));
        if scope > Scope::Known
            || seen != cursor.seen()
            || notes != followed.notes
            || followed.view.is_none()
            || followed.audit.is_behind()
        {
            let before = self.watcher.is_none().then(|| cursor.fold.clone());
            let remembered = self.engine.notes(&id);
            let session = self.engine.assess(cursor, &self.registry, &remembered, self.flags);
            if before.is_some_and(|before| seen != cursor.seen() || before != cursor.fold) {
                self.engine.keep(cursor);
            }
            if self.watcher.is_some() && session.config.validation.enabled {
                followed.audit.update(&self.engine, &cursor.transcript, &session.view, remembered.marked);
            } else {
                followed.audit = RowAudit::default();
            }
            report.behind |= followed.audit.is_behind();
            let audit = followed.audit.note;
            let has_begun = cursor.fold.gauge.turns > 0 || cursor.fold.gauge.compactions > 0;
            followed.view = has_begun.then_some(SessionView { audit, ..session.view });
            (followed.notes, followed.problems) = (notes, session.problems);
        }
        report.sessions.extend(followed.view.clone());
        report.problems.extend(followed.problems.iter().cloned());
        true
    }
}
