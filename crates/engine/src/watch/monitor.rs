//! Follows every root and remote all day, and hands on a snapshot whenever it changes.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use freeboard_agents::Stamp;
use freeboard_core::snapshot::{Problem, ProblemKind, Snapshot};
use jiff::Timestamp;
use tokio::sync::mpsc::{
    UnboundedReceiver, UnboundedSender, WeakUnboundedSender, unbounded_channel,
};
use tokio::time::{Instant, sleep, timeout_at};

use super::root_scanner::{RootReport, RootScanner, Scope};
use super::watcher::Watcher;
use super::{NO_ANSWER, Scanner, gather, wanted_remotes};
use crate::config::{Reading, Remote};
use crate::remote::{Follower, RemoteReport};
use crate::roots::{PATIENCE, Root};
use crate::sessions::Flags;

/// Known sessions are also polled, because some systems report no appends and none reports that a
/// process died.
const POLL: Duration = Duration::from_secs(3);
/// Unchanged sessions are assessed again this often: no event says that one became parked or that
/// its settings changed.
const REASSESS: Duration = Duration::from_secs(60);
/// An agent writes several lines at once; they are read together.
const SETTLE: Duration = Duration::from_millis(25);
/// A wall clock that moves this far between two polls has slept or been set.
const JUMP_SECONDS: i64 = 30;
/// `check_now` answers after this long even if a slow root has not finished.
const CHECK_WAIT: Duration = Duration::from_secs(2);

/// The handle of the thread that follows every root and remote. Watching stops when this is
/// dropped.
pub struct Monitor {
    inbox: UnboundedSender<Message>,
}

enum Message {
    Changed(Root),
    Check(mpsc::Sender<Snapshot>),
    /// A pass ended and hands its scanner back. `None` means that it panicked.
    Passed(Root, Option<Box<(RootScanner, RootReport)>>),
    Heard(Remote, RemoteReport),
}

impl Monitor {
    /// `on_change` runs on the monitor's own thread, and must not call `check_now`.
    pub fn start(
        scanner: Scanner,
        flags: Flags,
        on_change: impl FnMut(&Snapshot) + Send + 'static,
    ) -> Self {
        Self::with_clock(scanner, flags, Timestamp::now, on_change)
    }

    /// `clock` gives the wall time, by which the monitor notices that the machine has slept.
    pub fn with_clock(
        scanner: Scanner,
        flags: Flags,
        clock: fn() -> Timestamp,
        on_change: impl FnMut(&Snapshot) + Send + 'static,
    ) -> Self {
        let (inbox, messages) = unbounded_channel();
        let event_loop = EventLoop {
            scanner,
            flags,
            clock,
            inbox: inbox.downgrade(),
            settings: Reading::default(),
            store_stamp: None,
            slots: Vec::new(),
            remotes: Vec::new(),
            problems: Vec::new(),
            checked_at: clock(),
            waiting: Vec::new(),
        };
        std::thread::spawn(move || {
            let runtime = tokio::runtime::Builder::new_current_thread()
                .enable_time()
                .build();
            let runtime = runtime.expect("a runtime without I/O needs nothing that can fail");
            runtime.block_on(event_loop.forever(messages, on_change));
            runtime.shutdown_background();
        });
        Self { inbox }
    }

    /// Lists every folder now, and waits for the result.
    pub fn check_now(&self) -> Snapshot {
        let (sender, answer) = mpsc::channel();
        self.inbox.send(Message::Check(sender)).ok();
        answer.recv().unwrap_or_else(|_| Snapshot {
            blind: true,
            ..Snapshot::default()
        })
    }
}

/// One root, and where its scanning stands.
struct RootSlot {
    root: Root,
    /// `None` while a pass runs on another thread.
    scanner: Option<RootScanner>,
    pass_began: Instant,
    wanted: Option<Scope>,
    /// True while a `Message::Changed` for this root is queued, so that a burst of events sends
    /// only one.
    woken: Arc<AtomicBool>,
    report: Option<RootReport>,
}

impl RootSlot {
    fn want(&mut self, scope: Scope) {
        self.wanted = self.wanted.max(Some(scope));
    }
}

/// Nothing waits for a remote: its sessions join the snapshot when they come.
struct RemoteSlot {
    remote: Remote,
    _follower: Follower,
    report: Option<RemoteReport>,
}

/// When the monitor last polled.
struct LastPoll {
    at: Instant,
    /// When it last had unchanged sessions assessed too.
    reassessed: Instant,
    /// The time by the wall clock, which runs on while the machine sleeps.
    wall: Timestamp,
}

/// The state of the monitor's thread.
struct EventLoop {
    scanner: Scanner,
    flags: Flags,
    clock: fn() -> Timestamp,
    inbox: WeakUnboundedSender<Message>,
    settings: Reading,
    store_stamp: Option<Stamp>,
    slots: Vec<RootSlot>,
    remotes: Vec<RemoteSlot>,
    problems: Vec<Problem>,
    checked_at: Timestamp,
    waiting: Vec<(Instant, mpsc::Sender<Snapshot>)>,
}

impl EventLoop {
    async fn forever(
        mut self,
        mut messages: UnboundedReceiver<Message>,
        mut on_change: impl FnMut(&Snapshot),
    ) {
        let mut shown = None;
        let mut dirty = true;
        let mut last = LastPoll {
            at: Instant::now(),
            reassessed: Instant::now(),
            wall: (self.clock)(),
        };
        self.check();
        loop {
            self.start_passes();
            let next_poll = last.at + POLL;
            let due = match self.waiting.first() {
                Some((deadline, _)) => next_poll.min(*deadline),
                None => next_poll,
            };
            match timeout_at(due, messages.recv()).await {
                Ok(None) => return,
                Ok(Some(message)) => dirty |= self.receive(message).await,
                Err(_) => {}
            }
            if last.at.elapsed() >= POLL {
                dirty |= self.poll(&mut last);
            }
            let answers = self.can_answer();
            if answers || (dirty && self.has_something_to_show()) {
                let snapshot = self.snapshot();
                if shown.as_ref() != Some(&snapshot) {
                    on_change(&snapshot);
                }
                if answers {
                    for (_, asker) in self.waiting.drain(..) {
                        asker.send(snapshot.clone()).ok();
                    }
                }
                shown = Some(snapshot);
                dirty = false;
            }
        }
    }

    /// Has each root look at its sessions, after a full check if one is due. True if the snapshot
    /// may have changed.
    fn poll(&mut self, last: &mut LastPoll) -> bool {
        let now = (self.clock)();
        let has_jumped = now.duration_since(last.wall).as_secs().abs() >= JUMP_SECONDS;
        last.wall = now;
        let since_check = now.duration_since(self.checked_at).as_secs_f64();
        let is_due = since_check >= self.settings.config.check_minutes * 60.0;
        let checks = has_jumped || is_due || self.settings_changed() || self.store_changed();
        if checks {
            self.check();
        }
        last.at = Instant::now();
        let mut scope = Scope::Known;
        if last.reassessed.elapsed() >= REASSESS {
            scope = Scope::Reassess;
            last.reassessed = last.at;
        }
        for slot in &mut self.slots {
            slot.want(scope);
        }
        let gave_up = self.give_up_on_silent_roots();
        checks || gave_up
    }

    /// Whether someone waits for a check that has finished, or has waited long enough.
    fn can_answer(&self) -> bool {
        let is_settled = |slot: &RootSlot| match slot.scanner {
            Some(_) => slot.wanted < Some(Scope::Everything),
            None => slot.pass_began.elapsed() >= PATIENCE,
        };
        let Some((deadline, _)) = self.waiting.first() else {
            return false;
        };
        *deadline <= Instant::now() || self.slots.iter().all(is_settled)
    }

    /// At the start, every root is waited for, so as not to say for a moment that there are no
    /// sessions.
    fn has_something_to_show(&self) -> bool {
        let mut reports = self.slots.iter().flat_map(|slot| &slot.report);
        self.slots.iter().all(|slot| slot.report.is_some())
            || reports.any(|report| !report.sessions.is_empty())
    }

    /// True if the snapshot may have changed.
    async fn receive(&mut self, message: Message) -> bool {
        match message {
            Message::Changed(root) => {
                sleep(SETTLE).await;
                if let Some(slot) = self.slots.iter_mut().find(|slot| slot.root == root) {
                    slot.woken.store(false, Ordering::SeqCst);
                    slot.want(Scope::Known);
                }
                false
            }
            Message::Check(asker) => {
                self.waiting.push((Instant::now() + CHECK_WAIT, asker));
                self.check()
            }
            Message::Heard(remote, report) => {
                let Some(slot) = self.remotes.iter_mut().find(|slot| slot.remote == remote) else {
                    return false;
                };
                let checked_at = report.checked_at;
                if slot
                    .report
                    .replace(report)
                    .is_some_and(|last| last.checked_at != checked_at)
                {
                    self.check();
                }
                true
            }
            Message::Passed(root, outcome) => {
                let Some(index) = self.slots.iter().position(|slot| slot.root == root) else {
                    return false;
                };
                let (scanner, report) = outcome.map(|outcome| *outcome).unwrap_or_else(|| {
                    let last = self.slots[index].report.clone().unwrap_or_default();
                    (
                        self.root_scanner(&root, &self.slots[index].woken),
                        last.unreachable(&root, "Freeboard failed to read it"),
                    )
                });
                let slot = &mut self.slots[index];
                if report.behind {
                    slot.want(Scope::Known);
                }
                slot.scanner = Some(scanner);
                let changed = slot.report.as_ref() != Some(&report);
                let hooks = report.hooks.clone();
                let hooks_changed = slot
                    .report
                    .replace(report)
                    .is_some_and(|last| last.hooks != hooks);
                if hooks_changed { self.check() } else { changed }
            }
        }
    }

    /// Finds the roots again, and has each list all its folders. It also moves `checked_at`, on
    /// which the pages ask again for all that a snapshot does not hold, so it runs after any change
    /// to the settings, the store or the hooks.
    fn check(&mut self) -> bool {
        let reading = self.scanner.config.last_good();
        let mut before = std::mem::take(&mut self.slots);
        for root in Root::all(&self.scanner.context, &reading.config) {
            let held = before
                .iter()
                .position(|slot| slot.root == root)
                .map(|index| before.swap_remove(index));
            self.slots.push(held.unwrap_or_else(|| {
                let woken = Arc::default();
                let scanner = Some(self.root_scanner(&root, &woken));
                RootSlot {
                    root,
                    scanner,
                    pass_began: Instant::now(),
                    wanted: None,
                    woken,
                    report: None,
                }
            }));
        }
        self.slots
            .iter_mut()
            .for_each(|slot| slot.want(Scope::Everything));
        self.follow_remotes(wanted_remotes(&reading.config, self.flags));
        self.problems = reading
            .problem
            .iter()
            .cloned()
            .chain(self.scanner.store.problems())
            .collect();
        self.store_stamp = Stamp::of(&self.scanner.store.path());
        self.settings = reading;
        self.checked_at = (self.clock)();
        true
    }

    fn follow_remotes(&mut self, wanted: &[Remote]) {
        self.remotes.retain(|slot| wanted.contains(&slot.remote));
        for remote in wanted {
            if self.remotes.iter().all(|slot| slot.remote != *remote) {
                let inbox = self.inbox.clone();
                let heard = remote.clone();
                let tell = move |report| post(&inbox, Message::Heard(heard.clone(), report));
                let _follower = self.scanner.remotes.follow(remote, self.flags, tell);
                self.remotes.push(RemoteSlot {
                    remote: remote.clone(),
                    _follower,
                    report: None,
                });
            }
        }
    }

    fn settings_changed(&self) -> bool {
        let now = self.scanner.config.last_good();
        now.problem != self.settings.problem || !Arc::ptr_eq(&now.config, &self.settings.config)
    }

    fn store_changed(&self) -> bool {
        let is_cleared = |problem: &Problem| {
            problem.kind == ProblemKind::Store && !Path::new(&problem.path).exists()
        };
        Stamp::of(&self.scanner.store.path()) != self.store_stamp
            || self.problems.iter().any(is_cleared)
    }

    fn root_scanner(&self, root: &Root, woken: &Arc<AtomicBool>) -> RootScanner {
        let inbox = self.inbox.clone();
        let changed = root.clone();
        let woken = woken.clone();
        let watcher = Watcher::new(move || {
            if !woken.swap(true, Ordering::SeqCst) {
                post(&inbox, Message::Changed(changed.clone()));
            }
        });
        RootScanner::new(&self.scanner, root.clone(), self.flags, Some(watcher))
    }

    fn start_passes(&mut self) {
        for slot in &mut self.slots {
            let Some(scope) = slot.wanted else { continue };
            let Some(mut scanner) = slot.scanner.take() else {
                continue;
            };
            slot.wanted = None;
            slot.pass_began = Instant::now();
            let root = slot.root.clone();
            let inbox = self.inbox.clone();
            let pass = tokio::task::spawn_blocking(move || {
                let report = scanner.pass(scope);
                Box::new((scanner, report))
            });
            tokio::spawn(async move { post(&inbox, Message::Passed(root, pass.await.ok())) });
        }
    }

    /// Marks as unreachable each root whose pass has taken too long. True if there is any.
    fn give_up_on_silent_roots(&mut self) -> bool {
        let mut any = false;
        for slot in &mut self.slots {
            if slot.scanner.is_none() && slot.pass_began.elapsed() >= PATIENCE {
                let last = slot.report.take().unwrap_or_default();
                slot.report = Some(last.unreachable(&slot.root, NO_ANSWER));
                any = true;
            }
        }
        any
    }

    fn snapshot(&self) -> Snapshot {
        let reports = self
            .slots
            .iter()
            .filter_map(|slot| Some((&slot.root, slot.report.as_ref()?)));
        gather(
            reports,
            self.remotes.iter().filter_map(|slot| slot.report.as_ref()),
            self.problems.clone(),
            self.checked_at,
        )
    }
}

fn post(inbox: &WeakUnboundedSender<Message>, message: Message) {
    if let Some(inbox) = inbox.upgrade() {
        inbox.send(message).ok();
    }
}
