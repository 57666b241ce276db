//! Freeboard's desktop app: a tray icon, and windows that exist only while they are shown.

#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

mod actions;
mod args;
mod command_line;
mod demo;
mod heap;
mod history;
mod icon;
mod ipc;
mod lifecycle;
mod log;
mod login;
#[cfg(target_os = "macos")]
mod macos;
mod menu;
mod page;
mod panel;
mod place;
mod popout;
mod screen;
mod state;
mod switches;
mod task;
mod tray;
mod view_model;
#[cfg(target_os = "linux")]
mod webkit;
mod window;

use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;
use freeboard_engine::{Context, Engine};
use tauri::{AppHandle, RunEvent, WindowEvent};

use crate::args::Args;
use crate::state::AppState;
use crate::task::{report, spawn};
use crate::window::Route;

/// The exit code of an app that could not start.
const FAILED: u8 = 2;

fn main() -> ExitCode {
    heap::use_one_arena();
    match run(Args::parse()) {
        Ok(code) => code,
        Err(error) => {
            eprintln!("freeboard-tray: {error:#}");
            ExitCode::from(FAILED)
        }
    }
}

fn run(args: Args) -> Result<ExitCode> {
    let scratch = args
        .demo
        .then(|| tempfile::Builder::new().prefix("freeboard-demo-").tempdir())
        .transpose()?;
    let engine = Engine::new(match &scratch {
        Some(home) => Context::scratch(home.path()),
        None => Context::from_process()?,
    });
    log::start(&engine.context);
    #[cfg(target_os = "linux")]
    prepare_gtk().inspect_err(|error| tracing::info!("it could not start: {error:#}"))?;

    let mut builder = tauri::Builder::default();
    // The demo runs beside the real app.
    if !args.demo {
        builder = builder.plugin(tauri_plugin_single_instance::init(launched_again));
    }
    #[cfg_attr(not(target_os = "macos"), expect(unused_mut))]
    let mut app = builder
        .plugin(tauri_plugin_clipboard_manager::init())
        .manage(AppState::new(engine, args, lifecycle::draw))
        .manage(panel::Panel::default())
        .manage(window::Destination::default())
        .invoke_handler(tauri::generate_handler![ipc::call])
        .build(page::context())?;
    #[cfg(target_os = "macos")]
    app.set_activation_policy(tauri::ActivationPolicy::Accessory);

    let code = app.run_return(move |app, event| match event {
        RunEvent::Ready => {
            report(tray::create(app));
            let start = if args.demo {
                demo::start
            } else {
                lifecycle::start
            };
            spawn(app, start);
        }
        // The last window closed.
        RunEvent::ExitRequested {
            code: None, api, ..
        } => {
            api.prevent_exit();
            #[cfg(target_os = "linux")]
            webkit::release_when_unused(app);
        }
        #[cfg(target_os = "macos")]
        RunEvent::Reopen { .. } => spawn(app, |app| window::open(app, Route::Home)),
        RunEvent::WindowEvent {
            event: WindowEvent::Destroyed,
            ..
        } => spawn(app, lifecycle::window_closed),
        _ => {}
    });
    if let Some(home) = &scratch {
        demo::clear(home.path());
    }
    Ok(ExitCode::from(code as u8))
}

/// Opens the window when the user starts a second copy, which then ends.
fn launched_again(app: &AppHandle, args: Vec<String>, _cwd: String) {
    if !Args::try_parse_from(args).unwrap_or_default().background {
        spawn(app, |app| window::open(app, Route::Home));
    }
}

#[cfg(target_os = "linux")]
fn prepare_gtk() -> Result<()> {
    use anyhow::Context as _;

    webkit::draw_without_gl();
    // Wayland lets no window choose its place or stay on top, so XWayland comes first.
    gtk::gdk::set_allowed_backends("x11,*");
    gtk::init().context("no display was found; `freeboard check` works without one")
}
