//! Notification Centre. Without a delegate that says otherwise, it shows no banner for the active
//! app.

// NSUserNotification is deprecated, but unlike its successor it needs no request for permission.
#![expect(deprecated, unsafe_code)]

use std::process::Command;
use std::sync::{Mutex, Once};
use std::time::Duration;

use anyhow::Result;
use objc2::rc::{Retained, autoreleasepool};
use objc2::runtime::ProtocolObject;
use objc2::{AnyThread, define_class, msg_send};
use objc2_foundation::{
    NSBundle, NSObject, NSObjectProtocol, NSString, NSUUID, NSUserNotification,
    NSUserNotificationActivationType, NSUserNotificationCenter, NSUserNotificationCenterDelegate,
};

use super::{APPLICATION, Banner, COMPACT, OPEN, Unanswered, clicked};
use crate::child;

const SCRIPT: &str =
    "on run texts\ndisplay notification (item 2 of texts) with title (item 1 of texts)\nend run";
const SCRIPT_WAIT: Duration = Duration::from_secs(10);

static UNANSWERED: Mutex<Unanswered> = Mutex::new(Unanswered::new());

define_class!(
    // SAFETY: NSObject asks nothing of a subclass, and this one has no state.
    #[unsafe(super(NSObject))]
    #[name = "FreeboardNotificationDelegate"]
    struct Delegate;

    unsafe impl NSObjectProtocol for Delegate {}

    unsafe impl NSUserNotificationCenterDelegate for Delegate {
        #[unsafe(method(userNotificationCenter:shouldPresentNotification:))]
        fn should_present(&self, _: &NSUserNotificationCenter, _: &NSUserNotification) -> bool {
            true
        }

        #[unsafe(method(userNotificationCenter:didActivateNotification:))]
        fn activated(&self, centre: &NSUserNotificationCenter, notification: &NSUserNotification) {
            let button = notification.activationType()
                == NSUserNotificationActivationType::ActionButtonClicked;
            let about = notification
                .identifier()
                .and_then(|id| UNANSWERED.lock().unwrap().take(&id.to_string()));
            centre.removeDeliveredNotification(notification);
            if let Some(about) = about {
                clicked(about, if button { COMPACT } else { OPEN });
            }
        }
    }
);

/// Says what shows notifications here.
pub fn service() -> Result<String> {
    Ok(
        "shown by the system: Freeboard.app's in its own name, and all others in Script Editor's"
            .into(),
    )
}

/// Shows a notification. Only a bundle has a place in Notification Centre, so any other process
/// goes through AppleScript.
pub fn show(banner: &Banner) -> Result<()> {
    let bundled = NSBundle::mainBundle()
        .bundleIdentifier()
        .is_some_and(|id| id.to_string() == APPLICATION);
    if banner.from_app && bundled {
        autoreleasepool(|_| deliver(banner));
        return Ok(());
    }
    let mut script = Command::new("/usr/bin/osascript");
    script.args([
        "-e",
        SCRIPT,
        "--",
        &banner.notice.title,
        &banner.notice.body,
    ]);
    child::output(&mut script, "", SCRIPT_WAIT).map(drop)
}

fn deliver(banner: &Banner) {
    static DELEGATE: Once = Once::new();
    let centre = NSUserNotificationCenter::defaultUserNotificationCenter();
    // SAFETY: `init` is NSObject's. The centre does not retain its delegate, which is therefore
    // never freed.
    DELEGATE.call_once(|| unsafe {
        let delegate: Retained<Delegate> = msg_send![Delegate::alloc(), init];
        centre.setDelegate(Some(ProtocolObject::from_ref(&*delegate)));
        std::mem::forget(delegate);
    });

    let notification = NSUserNotification::new();
    let id = NSUUID::new().UUIDString();
    notification.setIdentifier(Some(&id));
    notification.setTitle(Some(&NSString::from_str(&banner.notice.title)));
    notification.setInformativeText(Some(&NSString::from_str(&banner.notice.body)));
    let copy = banner.actions.iter().find(|(action, _)| *action == COMPACT);
    notification.setHasActionButton(copy.is_some());
    if let Some((_, label)) = copy {
        notification.setActionButtonTitle(&NSString::from_str(label));
    }
    if !banner.actions.is_empty() {
        UNANSWERED
            .lock()
            .unwrap()
            .add(id.to_string(), banner.notice.about.clone());
    }
    centre.deliverNotification(&notification);
}
