//! Shows a notice on the desktop. Each system's own calls are in a file of its name.

use std::sync::OnceLock;

use anyhow::{Context as _, Result};
use freeboard_core::alert::{About, Notice};

#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(target_os = "macos", path = "macos.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

pub use self::system::service;

/// The bundle identifier in tauri.conf.json.
#[cfg(not(target_os = "linux"))]
const APPLICATION: &str = "app.freeboard.tray";
/// The action of a click on the notification itself.
const OPEN: &str = "default";
/// The action of the button that compacts, or copies the command that does.
const COMPACT: &str = "copy";
/// The longest that a notification is asked to stay, in seconds. The systems count milliseconds in
/// 32 bits.
const LONGEST_STAY: u32 = 24 * 60 * 60;

/// What the user chose on a notification.
#[derive(Clone, Debug, PartialEq)]
pub enum Click {
    /// Show what the notification is about.
    Open(About),
    /// Compact the session with this id, or else copy the command that does.
    Compact(String),
}

/// What takes the clicks. Only the app sets it, since a command is gone before anyone could press a
/// button.
static ON_CLICK: OnceLock<Box<dyn Fn(Click) + Send + Sync>> = OnceLock::new();

/// Says that this process stays, and takes the clicks on its notifications.
pub fn listen(on_click: impl Fn(Click) + Send + Sync + 'static) {
    ON_CLICK.get_or_init(|| Box::new(on_click));
}

/// What a system is asked to show.
struct Banner<'a> {
    notice: &'a Notice,
    /// How long it stays; 0 is until it is dismissed. macOS decides for itself.
    #[cfg_attr(target_os = "macos", expect(dead_code))]
    seconds: Option<u32>,
    /// Each action with its label.
    actions: Vec<(&'static str, String)>,
    /// Whether the app sends it, and not a command.
    #[cfg_attr(windows, expect(dead_code))]
    from_app: bool,
}

/// Shows a notice for this many seconds. `clickable` gives it buttons, in a process that listens.
pub fn show(notice: &Notice, seconds: Option<u32>, clickable: bool) -> Result<()> {
    let from_app = ON_CLICK.get().is_some();
    let actions = if clickable && from_app {
        actions(&notice.about)
    } else {
        Vec::new()
    };
    let banner = Banner {
        notice,
        seconds: seconds.map(|seconds| seconds.min(LONGEST_STAY)),
        actions,
        from_app,
    };
    system::show(&banner).context("no notification could be shown")
}

fn actions(about: &About) -> Vec<(&'static str, String)> {
    let copy = match about {
        About::Room { direct: true, .. } => Some((COMPACT, "Compact now".into())),
        About::Room { command, .. } => Some((COMPACT, format!("Copy {command}"))),
        _ => None,
    };
    [(OPEN, "Open".into())].into_iter().chain(copy).collect()
}

/// Passes on a click, by the name of its action.
fn clicked(about: About, action: &str) {
    let Some(on_click) = ON_CLICK.get() else {
        return;
    };
    on_click(match about {
        About::Room { id, .. } if action == COMPACT => Click::Compact(id),
        about => Click::Open(about),
    });
}

/// What each notification that can still be clicked is about. Not every system says when one goes,
/// so only the latest are kept.
#[cfg(any(test, not(windows)))]
struct Unanswered(std::collections::VecDeque<(String, About)>);

#[cfg(any(test, not(windows)))]
impl Unanswered {
    const MOST: usize = 200;

    const fn new() -> Self {
        Self(std::collections::VecDeque::new())
    }

    fn add(&mut self, id: String, about: About) {
        self.0.push_front((id, about));
        self.0.truncate(Self::MOST);
    }

    fn take(&mut self, id: &str) -> Option<About> {
        let index = self.0.iter().position(|(known, _)| known == id)?;
        let (_, about) = self.0.remove(index)?;
        Some(about)
    }
}

#[test]
fn a_notification_is_answered_once_and_the_oldest_are_forgotten() {
    let mut unanswered = Unanswered::new();
    (0..=Unanswered::MOST)
        .for_each(|id| unanswered.add(id.to_string(), About::Session(format!("s{id}"))));
    assert_eq!(
        ["1", "1", "0"].map(|id| unanswered.take(id)),
        [Some(About::Session("s1".into())), None, None]
    );
}
