//! `--demo`: the app as usual, watching a scratch folder in which invented sessions play.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use freeboard_engine::demo;
use tauri::AppHandle;

use crate::lifecycle;
use crate::state::AppState;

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

/// Threads that are still at work can write the folder again, so it is removed until it stays away.
pub fn clear(home: &Path) {
    for _ in (0..10).take_while(|_| home.exists()) {
        std::fs::remove_dir_all(home).ok();
        std::thread::sleep(Duration::from_millis(400));
    }
}
