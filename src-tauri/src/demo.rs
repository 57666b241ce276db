//! `--demo`: the app as usual, watching a scratch folder in which invented sessions play.

use anyhow::Result;
use freeboard_engine::demo;
use tauri::AppHandle;

use crate::desk::{self, Desk};

pub fn start(app: &AppHandle) -> Result<()> {
    // An orderly exit removes the scratch folder.
    let handle = app.clone();
    tauri::async_runtime::spawn(async move { tokio::signal::ctrl_c().await.map(|()| handle.exit(0)) });

    let engine = &Desk::of(app).engine;
    let scenes = demo::Scenes::set(engine)?;
    desk::start(app)?;
    scenes.play(|| std::thread::sleep(demo::PACE))
}
