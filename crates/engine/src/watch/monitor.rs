//! Follows every root all day, and hands on a snapshot whenever it changes.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use freeboard_core::snapshot::{Problem, Snapshot};
use jiff::Timestamp;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, WeakUnboundedSender, unbounded_channel};
use tokio::time::{Instant, sleep, timeout_at};

use super::shelf::{Report, Scope, Shelf};
use super::watcher::Watcher;
use super::{Flags, NO_ANSWER, PATIENCE, gather};
use crate::Engine;
use crate::config::Reading;
use crate::roots::Root;

/// Some systems report no appends, and none reports that a process died.
const POLL: Duration = Duration::from_secs(3);
/// A session becomes parked, and an agent's settings change, without any event.
const REASSESS: Duration = Duration::from_secs(60);
/// An agent writes several lines at once; they are read together.
const SETTLE: Duration = Duration::from_millis(25);
/// A wall clock that moves this far between two polls has slept or been set.
const JUMP_SECONDS: i64 = 30;
/// Someone waits for a check, so a slow folder is left to catch up afterwards.
const CHECK_WAIT: Duration = Duration::from_secs(2);

/// Watching stops when this is dropped.
pub struct Monitor {
    inbox: UnboundedSender<Message>,
}

enum Message {
    Changed(Root),
    Check(mpsc::Sender<Snapshot>),
    /// Without a shelf, the pass panicked.
    Passed(Root, Option<Box<(Shelf, Report)>>),
}

impl Monitor {
    /// `on_change` runs on the monitor's own thread, and must not call `check_now`.
    pub fn start(engine: Engine, flags: Flags, on_change: impl FnMut(&Snapshot) + Send + 'static) -> Self {
        let (inbox, messages) = unbounded_channel();
        let run = Run {
            engine,
            flags,
            inbox: inbox.downgrade(),
            settings: Reading::default(),
            slots: Vec::new(),
            problems: Vec::new(),
            checked_at: Timestamp::now(),
            waiting: Vec::new(),
        };
        std::thread::spawn(move || {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build();
            let runtime = runtime.expect("a runtime without I/O needs nothing that can fail");
            runtime.block_on(run.forever(messages, on_change));
            runtime.shutdown_background();
        });
        Self { inbox }
    }

    /// Lists every folder now, and waits for the result.
    pub fn check_now(&self) -> Snapshot {
        let (sender, answer) = mpsc::channel();
        self.inbox.send(Message::Check(sender)).ok();
        answer.recv().unwrap_or_else(|_| Snapshot { blind: true, ..Snapshot::default() })
    }
}

struct Slot {
    root: Root,
    /// Away while it makes a pass.
    shelf: Option<Shelf>,
    left_at: Instant,
    wanted: Option<Scope>,
    /// A `Changed` is already on its way.
    woken: Arc<AtomicBool>,
    report: Option<Report>,
}

impl Slot {
    fn want(&mut self, scope: Scope) {
        self.wanted = self.wanted.max(Some(scope));
    }
}

struct Run {
    engine: Engine,
    flags: Flags,
    inbox: WeakUnboundedSender<Message>,
    settings: Reading,
    slots: Vec<Slot>,
    problems: Vec<Problem>,
    checked_at: Timestamp,
    waiting: Vec<(Instant, mpsc::Sender<Snapshot>)>,
}

impl Run {
    async fn forever(mut self, mut messages: UnboundedReceiver<Message>, mut on_change: impl FnMut(&Snapshot)) {
        let (mut shown, mut dirty) = (None, true);
        let (mut polled, mut reassessed, mut wall) = (Instant::now(), Instant::now(), Timestamp::now());
        self.check();
        loop {
            self.start_passes();
            let due = self.waiting.first().map_or(polled + POLL, |(deadline, _)| (polled + POLL).min(*deadline));
            match timeout_at(due, messages.recv()).await {
                Ok(None) => return,
                Ok(Some(message)) => dirty |= self.receive(message).await,
                Err(_) => {}
            }
            if polled.elapsed() >= POLL {
                let now = Timestamp::now();
                let jumped = now.duration_since(std::mem::replace(&mut wall, now)).as_secs().abs() >= JUMP_SECONDS;
                let due =
                    now.duration_since(self.checked_at).as_secs_f64() >= self.settings.config.check_minutes * 60.0;
                if jumped || due || self.settings_changed() {
                    dirty |= self.check();
                }
                let scope = if reassessed.elapsed() >= REASSESS { Scope::Reassess } else { Scope::Known };
                polled = Instant::now();
                reassessed = if scope == Scope::Known { reassessed } else { polled };
                self.slots.iter_mut().for_each(|slot| slot.want(scope));
                dirty |= self.give_up_on_silent_roots();
            }

            let settled = |slot: &Slot| match slot.shelf {
                Some(_) => slot.wanted < Some(Scope::Everything),
                None => slot.left_at.elapsed() >= PATIENCE,
            };
            let answers =
                self.waiting.first().is_some_and(|(by, _)| *by <= Instant::now() || self.slots.iter().all(settled));
            // At the start, wait for every root rather than say for a moment that there are no sessions.
            let heard = |slot: &Slot| slot.report.as_ref().is_some_and(|report| !report.sessions.is_empty());
            let ready = self.slots.iter().all(|slot| slot.report.is_some()) || self.slots.iter().any(heard);
            if answers || (dirty && ready) {
                let snapshot = self.snapshot();
                if shown.as_ref() != Some(&snapshot) {
                    on_change(&snapshot);
                }
                if answers {
                    self.waiting.drain(..).for_each(|(_, asker)| _ = asker.send(snapshot.clone()));
                }
                (shown, dirty) = (Some(snapshot), false);
            }
        }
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
            Message::Passed(root, outcome) => {
                let Some(index) = self.slots.iter().position(|slot| slot.root == root) else { return false };
                let (shelf, report) = outcome.map(|outcome| *outcome).unwrap_or_else(|| {
                    let last = self.slots[index].report.clone().unwrap_or_default();
                    (
                        self.shelf(&root, &self.slots[index].woken),
                        last.unreachable(&root, "Freeboard failed to read it"),
                    )
                });
                let slot = &mut self.slots[index];
                if report.behind {
                    slot.want(Scope::Known);
                }
                slot.shelf = Some(shelf);
                let changed = slot.report.as_ref() != Some(&report);
                slot.report = Some(report);
                changed
            }
        }
    }

    /// Finds the roots again, and has each list all its folders.
    fn check(&mut self) -> bool {
        let reading = self.engine.last_good_config();
        let mut before = std::mem::take(&mut self.slots);
        for root in self.engine.roots(&reading.config) {
            let held = before.iter().position(|slot| slot.root == root).map(|index| before.swap_remove(index));
            self.slots.push(held.unwrap_or_else(|| {
                let woken = Arc::default();
                let shelf = Some(self.shelf(&root, &woken));
                Slot { root, shelf, left_at: Instant::now(), wanted: None, woken, report: None }
            }));
        }
        self.slots.iter_mut().for_each(|slot| slot.want(Scope::Everything));
        self.problems = reading.problem.iter().cloned().chain(self.engine.store_problems()).collect();
        (self.settings, self.checked_at) = (reading, Timestamp::now());
        true
    }

    fn settings_changed(&self) -> bool {
        let now = self.engine.last_good_config();
        now.problem != self.settings.problem || !Arc::ptr_eq(&now.config, &self.settings.config)
    }

    fn shelf(&self, root: &Root, woken: &Arc<AtomicBool>) -> Shelf {
        let (inbox, changed, woken) = (self.inbox.clone(), root.clone(), woken.clone());
        let watcher = Watcher::new(move || {
            if !woken.swap(true, Ordering::SeqCst) {
                post(&inbox, Message::Changed(changed.clone()));
            }
        });
        Shelf::new(&self.engine, root.clone(), self.flags, Some(watcher))
    }

    fn start_passes(&mut self) {
        for slot in &mut self.slots {
            let Some(scope) = slot.wanted else { continue };
            let Some(mut shelf) = slot.shelf.take() else { continue };
            (slot.wanted, slot.left_at) = (None, Instant::now());
            let (root, inbox) = (slot.root.clone(), self.inbox.clone());
            let pass = tokio::task::spawn_blocking(move || {
                let report = shelf.pass(scope);
                Box::new((shelf, report))
            });
            tokio::spawn(async move { post(&inbox, Message::Passed(root, pass.await.ok())) });
        }
    }

    fn give_up_on_silent_roots(&mut self) -> bool {
        let silent = self.slots.iter_mut().filter(|slot| slot.shelf.is_none() && slot.left_at.elapsed() >= PATIENCE);
        let give_up = |slot: &mut Slot| {
            slot.report = Some(slot.report.take().unwrap_or_default().unreachable(&slot.root, NO_ANSWER))
        };
        silent.map(give_up).count() > 0
    }

    fn snapshot(&self) -> Snapshot {
        let reports = self.slots.iter().filter_map(|slot| Some((&slot.root, slot.report.as_ref()?)));
        gather(reports, self.problems.clone(), self.checked_at)
    }
}

fn post(inbox: &WeakUnboundedSender<Message>, message: Message) {
    inbox.upgrade().map(|inbox| inbox.send(message));
}
