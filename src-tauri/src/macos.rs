//! What Tauri leaves undone for a menu-bar app on macOS.

use anyhow::Result;
use objc2_app_kit::{
    NSApplicationActivationOptions, NSRunningApplication, NSWindow,
    NSWindowCollectionBehavior as Behavior, NSWorkspace,
};
use tauri::AppHandle;

/// Lets a window appear over a full-screen app, whose Space only auxiliary windows may join.
#[expect(unsafe_code)]
pub fn join_full_screen_spaces(window: &tauri::WebviewWindow) -> tauri::Result<()> {
    window.with_webview(|webview| {
        // SAFETY: this runs on the main thread, and the pointer is the live NSWindow that holds the
        // webview.
        let native: &NSWindow = unsafe { &*webview.ns_window().cast() };
        native.setCollectionBehavior(Behavior::CanJoinAllSpaces | Behavior::FullScreenAuxiliary);
    })
}

/// Makes the user's earlier app active again. A press on the popout makes this one active, and it
/// stays so when its last window closes, after which keys go nowhere.
pub fn give_back_keyboard(app: &AppHandle) -> Result<()> {
    let handle = app.clone();
    Ok(app.run_on_main_thread(move || {
        let has_no_use_for_it = crate::page::visible(&handle)
            .iter()
            .all(|label| label == "popout");
        // An app with no Dock icon never owns the menu bar, so its owner is the app that the user
        // was in.
        if has_no_use_for_it
            && NSRunningApplication::currentApplication().isActive()
            && let Some(previous) = NSWorkspace::sharedWorkspace().menuBarOwningApplication()
        {
            previous.activateWithOptions(NSApplicationActivationOptions::empty());
        }
    })?)
}
