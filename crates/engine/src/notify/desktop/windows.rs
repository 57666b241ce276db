//! Windows' toasts.

use anyhow::Result;
use notify_rust::{Notification, NotificationResponse, Timeout};

use super::{APPLICATION, Banner, OPEN, clicked};

/// Says what shows notifications here.
pub fn service() -> Result<String> {
    Ok("shown by the system; the app's Settings can send a test".into())
}

/// Shows a toast. One with buttons gets a thread that waits for its answer.
pub fn show(banner: &Banner) -> Result<()> {
    let mut toast = Notification::new();
    toast
        .summary(&banner.notice.title)
        .body(&banner.notice.body)
        .timeout(match banner.seconds {
            None => Timeout::Default,
            Some(0) => Timeout::Never,
            Some(seconds) => Timeout::Milliseconds(seconds * 1_000),
        });
    // A toast under an id that no installed shortcut has is dropped, so only an installed copy uses
    // its own.
    if std::env::current_exe().is_ok_and(|program| program.with_file_name("uninstall.exe").exists())
    {
        toast.app_id(APPLICATION);
    }
    for (action, label) in &banner.actions {
        toast.action(action, label);
    }
    let shown = toast.show()?;
    if !banner.actions.is_empty() {
        let about = banner.notice.about.clone();
        std::thread::spawn(move || {
            shown.wait_for_response(|response: &NotificationResponse| match response {
                NotificationResponse::Closed(_) => {}
                NotificationResponse::Action(action) => clicked(about, action),
                _ => clicked(about, OPEN),
            })
        });
    }
    Ok(())
}
