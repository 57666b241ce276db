//! Follows one remote all day, on a thread of its own, and connects again whenever the link fails.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender, TryRecvError};
use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, Instant};

use super::fault::Fault;
use super::link::Link;
use super::protocol::Ask;
use super::{CONNECT_WAIT, RemoteReport, Remotes};
use crate::config::Remote;
use crate::sessions::Flags;

/// A link that has been quiet for this long is pinged, and has as long again to answer.
const QUIET: Duration = Duration::from_secs(10);
/// A link that lasted this long starts the back-off afresh.
const STEADY: Duration = Duration::from_secs(30);

/// Following stops when this is dropped.
pub struct Follower {
    _alive: Sender<()>,
    link: Arc<Mutex<Weak<Link>>>,
}

impl Drop for Follower {
    fn drop(&mut self) {
        self.link
            .lock()
            .unwrap()
            .upgrade()
            .inspect(|link| link.close());
    }
}

struct Following<F> {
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
        let (remotes, remote, link) = (self.clone(), remote.clone(), follower.link.clone());
        let following = Following {
            remotes,
            remote,
            flags,
            wanted,
            link,
            last: RemoteReport::default(),
            on_report,
        };
        std::thread::spawn(move || following.forever());
        follower
    }
}

impl<F: Fn(RemoteReport)> Following<F> {
    fn forever(mut self) {
        let mut failures = 0;
        loop {
            let began = Instant::now();
            let fault = Link::open(&self.remotes.context, &self.remote, CONNECT_WAIT)
                .map_or_else(|fault| fault, |link| self.until_it_fails(link));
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

    fn until_it_fails(&mut self, link: Link) -> Fault {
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
        let (_, snapshots) = link.send(&Ask::Watch(self.flags));
        let fault = loop {
            let outcome = match snapshots.recv_timeout(QUIET) {
                Ok(answer) => RemoteReport::read(&self.remote, &link, answer.unwrap_or_default())
                    .map(|report| {
                        self.last = report.clone();
                        (self.on_report)(report);
                    }),
                Err(RecvTimeoutError::Timeout) => link
                    .ask(&Ask::Ping, QUIET)
                    .map(drop)
                    .map_err(|error| error.downcast().unwrap_or(Fault::Silent(QUIET))),
                Err(RecvTimeoutError::Disconnected) => Err(link.why_closed()),
            };
            if let Err(fault) = outcome {
                break fault;
            }
        };
        link.close();
        fault
    }
}
