//! Follows one remote all day, on a thread of its own, and connects again whenever the link fails.

use std::convert::Infallible;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender, TryRecvError};
use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, Instant};

use super::fault::Fault;
use super::link::Link;
use super::protocol::LinkRequest;
use super::{CONNECT_WAIT, RemoteReport, Remotes};
use crate::config::Remote;
use crate::sessions::Flags;

/// A link that has been quiet for this long is pinged, and has as long again to answer.
const QUIET: Duration = Duration::from_secs(10);
/// A link that lasted this long starts the back-off afresh.
const STEADY: Duration = Duration::from_secs(30);

/// The handle of a remote that is being followed. Following stops when this is dropped.
pub struct Follower {
    _alive: Sender<()>,
    link: Arc<Mutex<Weak<Link>>>,
}

impl Drop for Follower {
    fn drop(&mut self) {
        if let Some(link) = self.link.lock().unwrap().upgrade() {
            link.close();
        }
    }
}

/// The state of the thread that follows one remote.
struct FollowerThread<F> {
    remotes: Remotes,
    remote: Remote,
    flags: Flags,
    /// Nothing is sent on this: it closes when the `Follower` is dropped.
    wanted: Receiver<()>,
    link: Arc<Mutex<Weak<Link>>>,
    last: RemoteReport,
    on_report: F,
}

impl Remotes {
    /// Starts to follow a remote. `on_report` gets each of its snapshots, and each fault of the
    /// link.
    pub(crate) fn follow(
        &self,
        remote: &Remote,
        flags: Flags,
        on_report: impl Fn(RemoteReport) + Send + 'static,
    ) -> Follower {
        let (alive, wanted) = mpsc::channel();
        let follower = Follower {
            _alive: alive,
            link: Arc::default(),
        };
        let thread = FollowerThread {
            remotes: self.clone(),
            remote: remote.clone(),
            flags,
            wanted,
            link: follower.link.clone(),
            last: RemoteReport::default(),
            on_report,
        };
        std::thread::spawn(move || thread.run());
        follower
    }
}

impl<F: Fn(RemoteReport)> FollowerThread<F> {
    fn run(mut self) {
        let mut failures = 0;
        loop {
            let began = Instant::now();
            let fault = match Link::open(&self.remotes.context, &self.remote, CONNECT_WAIT) {
                Ok(link) => self.follow_until_it_fails(link),
                Err(fault) => fault,
            };
            if !self.is_wanted() {
                return;
            }
            failures = if self.last.reached && began.elapsed() >= STEADY {
                1
            } else {
                failures + 1
            };
            self.last = self.last.unreachable(&self.remote, &fault);
            (self.on_report)(self.last.clone());
            if self.wanted.recv_timeout(fault.back_off(failures))
                == Err(RecvTimeoutError::Disconnected)
            {
                return;
            }
        }
    }

    fn is_wanted(&self) -> bool {
        self.wanted.try_recv() != Err(TryRecvError::Disconnected)
    }

    fn follow_until_it_fails(&mut self, link: Link) -> Fault {
        let link = Arc::new(link);
        *self.link.lock().unwrap() = Arc::downgrade(&link);
        if !self.is_wanted() {
            return Fault::closed("");
        }
        self.remotes
            .open
            .lock()
            .unwrap()
            .insert(self.remote.name.clone(), Arc::downgrade(&link));
        let Err(fault) = self.pass_on_snapshots(&link);
        link.close();
        fault
    }

    fn pass_on_snapshots(&mut self, link: &Link) -> Result<Infallible, Fault> {
        let (_, snapshots) = link.send(&LinkRequest::Watch(self.flags));
        loop {
            match snapshots.recv_timeout(QUIET) {
                Ok(answer) => {
                    self.last = RemoteReport::read(&self.remote, link, answer)?;
                    (self.on_report)(self.last.clone());
                }
                Err(RecvTimeoutError::Timeout) => {
                    link.ask(&LinkRequest::Ping, QUIET)?;
                }
                Err(RecvTimeoutError::Disconnected) => return Err(link.why_closed()),
            }
        }
    }
}
