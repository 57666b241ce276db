//! Runs work off the event loop, and logs what fails.

use anyhow::Result;
use tauri::AppHandle;

/// Runs work on a thread of its own. Event handlers use it: a check waits for the disk, and on
/// Windows creating a window from the event loop deadlocks.
pub fn spawn(app: &AppHandle, work: impl FnOnce(&AppHandle) -> Result<()> + Send + 'static) {
    let app = app.clone();
    std::thread::spawn(move || report(work(&app)));
}

/// Logs the outcome, if it is a failure.
pub fn report(outcome: Result<(), impl Into<anyhow::Error>>) {
    if let Err(error) = outcome {
        tracing::error!("{:#}", error.into());
    }
}
