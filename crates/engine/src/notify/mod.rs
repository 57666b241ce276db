//! Desktop notifications: which ones a snapshot calls for, and showing them.

mod announce;
mod desktop;

use anyhow::Result;
use freeboard_core::alert::{About, Notice};
use freeboard_core::snapshot::Risk;

pub use self::announce::Announcer;
pub use self::desktop::Click;
pub(crate) use self::desktop::service;
use crate::config::ConfigFiles;
use crate::state::SessionStates;

/// The service that shows a notification.
#[derive(Clone)]
pub struct Notifier {
    pub(crate) config: ConfigFiles,
    pub(crate) states: SessionStates,
}

impl Notifier {
    /// Shows a notification that only proves that they work.
    pub fn send_test(&self) -> Result<()> {
        self.send(&Notice {
            title: "Notifications work".into(),
            body: "Freeboard will tell you here when a session nears compaction.".into(),
            risk: Risk::Ok,
            about: About::General,
        })
    }

    /// Answers something that the user did, so it is shown even where warnings are off.
    pub fn send(&self, notice: &Notice) -> Result<()> {
        desktop::show(notice, self.config.in_force().notifications.seconds, false)
    }
}
