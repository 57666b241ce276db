//! Shows a notice on the desktop.

use std::sync::Arc;

use anyhow::{Context as _, Result};
use freeboard_core::alert::{About, Notice};
use freeboard_core::snapshot::Risk;
use notify_rust::{Notification, NotificationResponse, Timeout};

use crate::Engine;

/// The bundle identifier in tauri.conf.json.
#[cfg(not(target_os = "linux"))]
const APPLICATION: &str = "app.freeboard.tray";

/// What the user chose on a notification.
#[derive(Clone, Debug, PartialEq)]
pub enum Click {
    Open(About),
    /// "Copy /compact", for the session with this id.
    Copy(String),
}

pub type OnClick = Arc<dyn Fn(Click) + Send + Sync>;

impl Engine {
    pub fn notify_test(&self) -> Result<()> {
        let (title, body) =
            ("Notifications work".into(), "Freeboard will tell you here when a session nears compaction.".into());
        self.notify(&Notice { title, body, risk: Risk::Ok, about: About::General })
    }

    /// Answers something that the user did, so it is shown even where warnings are off.
    pub fn notify(&self, notice: &Notice) -> Result<()> {
        show(notice, self.last_good_config().config.notifications.seconds, None)
    }
}

/// What shows notifications here, asked without showing one.
pub fn service() -> Result<String> {
    #[cfg(target_os = "linux")]
    return Ok(format!(
        "shown by {}",
        notify_rust::get_server_information().context("no notification service answers")?.name
    ));
    #[cfg(not(target_os = "linux"))]
    Ok("shown by the system; the app's Settings can send a test".into())
}

/// Without `on_click` it has no buttons: a command is gone before anyone could press one.
pub fn show(notice: &Notice, seconds: Option<u32>, on_click: Option<&OnClick>) -> Result<()> {
    let mut notification = Notification::new();
    notification.appname("Freeboard").summary(&notice.title).body(&notice.body);
    notification.timeout(match seconds {
        None => Timeout::Default,
        Some(0) => Timeout::Never,
        Some(seconds) => Timeout::Milliseconds(seconds.min(86_400) * 1_000),
    });
    fit_to_system(&mut notification, notice);
    if on_click.is_some() {
        notification.action("default", "Open");
        if let About::Room(_) = notice.about {
            notification.action("copy", "Copy /compact");
        }
    }
    let handle = notification.show().context("no notification could be shown")?;
    if let Some(on_click) = on_click.cloned() {
        let about = notice.about.clone();
        std::thread::spawn(move || {
            handle.wait_for_response(|response: &NotificationResponse| match (response, about) {
                (NotificationResponse::Closed(_), _) => {}
                (NotificationResponse::Action(action), About::Room(id)) if action == "copy" => {
                    on_click(Click::Copy(id))
                }
                (_, about) => on_click(Click::Open(about)),
            })
        });
    }
    Ok(())
}

#[cfg(target_os = "linux")]
fn fit_to_system(notification: &mut Notification, notice: &Notice) {
    // A body is markup to some daemons.
    notification.body(&freeboard_core::text::escape_markup(&notice.body));
    notification.icon(match notice.risk {
        Risk::Ok => "dialog-information",
        Risk::Warning => "dialog-warning",
        Risk::Critical => "dialog-error",
    });
}

/// An id that the system does not know leaves the notification in another program's name, but it is still shown.
#[cfg(target_os = "macos")]
fn fit_to_system(_: &mut Notification, _: &Notice) {
    notify_rust::set_application(APPLICATION).ok();
}

/// A toast under an id that no installed shortcut has is dropped, so only an installed copy uses its own.
#[cfg(windows)]
fn fit_to_system(notification: &mut Notification, _: &Notice) {
    if std::env::current_exe().is_ok_and(|program| program.with_file_name("uninstall.exe").exists()) {
        notification.app_id(APPLICATION);
    }
}
