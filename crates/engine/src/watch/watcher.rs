//! The system's reports of changes under one root.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use freeboard_agents::Listing;
use notify::{EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};

/// inotify costs a watch for each folder either way, and recursion would add every session's own
/// folders. The other systems watch a tree at no cost, but allow few separate watches.
const BY_FOLDER: bool = cfg!(target_os = "linux");

type Wake = Arc<dyn Fn() + Send + Sync>;

pub struct Watcher {
    wake: Wake,
    system: Option<RecommendedWatcher>,
    /// The paths that changed since the last pass. An empty one says that events were lost.
    changed: Arc<Mutex<HashSet<PathBuf>>>,
    /// The folders of the last listing, and the registry's.
    folders: Vec<PathBuf>,
    registry: Option<PathBuf>,
    /// Unknown files whose change has already caused a listing. They proved not to be sessions, so
    /// they cause no more.
    not_sessions: HashSet<PathBuf>,
}

impl Watcher {
    pub fn new(wake: impl Fn() + Send + Sync + 'static) -> Self {
        Self {
            wake: Arc::new(wake),
            system: None,
            changed: Arc::default(),
            folders: Vec::new(),
            registry: None,
            not_sessions: HashSet::new(),
        }
    }

    /// Whether something changed that may be a session not among `known`.
    pub fn saw_unknown_files<T>(&mut self, known: &HashMap<PathBuf, T>) -> bool {
        let changed = std::mem::take(&mut *self.changed.lock().unwrap());
        let mut any = false;
        for path in changed.into_iter().filter(|path| !known.contains_key(path)) {
            let listed = |folder: &Path| self.folders.iter().any(|known| known == folder);
            if path.as_os_str().is_empty() || listed(&path) {
                // A folder that was made again needs its watch again, and on Windows an error ends
                // a watch too.
                if !cfg!(target_os = "macos") {
                    self.system = None;
                }
                any = true;
            } else if path.parent().is_some_and(listed) {
                any |= self.not_sessions.insert(path);
            }
        }
        any
    }

    /// Watches the listing's folders. True if any of them is newly watched.
    pub fn cover(&mut self, listing: &Listing, registry: Option<PathBuf>) -> notify::Result<bool> {
        for (transcript, _) in &listing.found {
            self.not_sessions.remove(&transcript.path);
        }
        self.not_sessions.retain(|path| path.exists());
        let registry = registry.filter(|folder| folder.is_dir());
        if (&self.folders, &self.registry) == (&listing.folders, &registry) && self.system.is_some()
        {
            return Ok(false);
        }
        self.folders = listing.folders.clone();
        self.registry = registry;
        let (count, mode) = if BY_FOLDER {
            (usize::MAX, RecursiveMode::NonRecursive)
        } else {
            (1, RecursiveMode::Recursive)
        };
        let mut wanted = self
            .folders
            .iter()
            .take(count)
            .chain(&self.registry)
            .peekable();
        if wanted.peek().is_none() {
            self.system = None;
            return Ok(false);
        }
        let changed = self.changed.clone();
        let wake = self.wake.clone();
        let handler = move |event: notify::Result<notify::Event>| {
            let paths = event
                .ok()
                .filter(|event| !event.need_rescan())
                .map_or(vec![PathBuf::new()], |event| event.paths);
            changed.lock().unwrap().extend(paths);
            wake();
        };
        // By default, reading a file is an event too.
        let mut system = RecommendedWatcher::new(
            handler,
            notify::Config::default().with_event_kinds(EventKindMask::CORE),
        )?;
        for folder in wanted {
            system
                .watch(folder, mode)
                .or_else(|error| if folder.exists() { Err(error) } else { Ok(()) })?;
        }
        self.system = Some(system);
        Ok(true)
    }
}
