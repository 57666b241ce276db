//! `--demo`: the app as usual, watching a scratch folder in which invented sessions play.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use freeboard_engine::demo;
use tauri::AppHandle;

use crate::lifecycle;
use crate::state::AppState;

/// How often the scratch folder is removed at most, and how long it must then stay away.
const REMOVALS: u32 = 10;
const SETTLE: Duration = Duration::from_millis(400);

/// Starts the app, and plays the sessions until it ends.
pub fn start(app: &AppHandle) -> Result<()> {
    // An orderly exit removes the scratch folder.
    let handle = app.clone();
    tauri::async_runtime::spawn(
        async move { tokio::signal::ctrl_c().await.map(|()| handle.exit(0)) },
    );

    let engine = &AppState::of(app).engine;
    let scenes = demo::Scenes::set(&engine.context, &engine.memory)?;
    lifecycle::start(app)?;
    scenes.play(|| std::thread::sleep(demo::PACE))
}

/// Removes the scratch folder. Threads that are still at work can write it again, so this goes on
/// until it stays away.
pub fn clear(home: &Path) {
    for _ in 0..REMOVALS {
        if !home.exists() {
            return;
        }
        std::fs::remove_dir_all(home).ok();
        std::thread::sleep(SETTLE);
    }
}
