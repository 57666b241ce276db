//! Freeboard's desktop app: a tray icon, and windows that exist only while they are shown.

#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

mod board;
mod command_line;
mod demo;
mod desk;
mod heap;
mod history;
mod icon;
mod ipc;
mod login;
mod menu;
mod page;
mod panel;
mod place;
mod popout;
mod tray;
mod window;

use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;
use freeboard_engine::{Context, Engine};
use tauri::{AppHandle, RunEvent};

use crate::desk::Desk;
use crate::window::Route;

/// Shows how near each coding-agent session is to compaction.
#[derive(Clone, Copy, Default, Parser)]
#[command(version)]
struct Args {
    /// Play invented sessions in a scratch folder, leaving your own sessions and settings alone
    #[arg(long)]
    demo: bool,
    /// Open the window at once
    #[arg(long, conflicts_with = "background")]
    open: bool,
    /// Start quietly, as at login: give the tray time to appear, and skip the welcome
    #[arg(long)]
    background: bool,
    /// Draw the popout in a webview, as on macOS and Windows
    #[arg(long, hide = true)]
    web_popout: bool,
}

fn main() -> ExitCode {
    heap::use_one_arena();
    match run(Args::parse()) {
        Ok(code) => code,
        Err(error) => {
            eprintln!("freeboard-tray: {error:#}");
            ExitCode::from(2)
        }
    }
}

fn run(args: Args) -> Result<ExitCode> {
    #[cfg(target_os = "linux")]
    prepare_gtk()?;
    let scratch = args.demo.then(|| tempfile::Builder::new().prefix("freeboard-demo-").tempdir()).transpose()?;
    let engine =
        Engine::new(scratch.as_ref().map_or_else(Context::from_process, |home| Ok(Context::scratch(home.path())))?);

    let mut builder = tauri::Builder::default();
    // The demo runs beside the real app.
    if !args.demo {
        builder = builder.plugin(tauri_plugin_single_instance::init(launched_again));
    }
    #[cfg_attr(not(target_os = "macos"), expect(unused_mut))]
    let mut app = builder
        .plugin(tauri_plugin_clipboard_manager::init())
        .manage(Desk::new(engine, args))
        .manage(panel::Panel::default())
        .manage(window::Destination::default())
        .invoke_handler(tauri::generate_handler![ipc::call])
        .build(page::context())?;
    #[cfg(target_os = "macos")]
    app.set_activation_policy(tauri::ActivationPolicy::Accessory);

    let code = app.run_return(|app, event| match event {
        RunEvent::Ready => {
            report(tray::create(app));
            spawn(app, if Desk::of(app).args.demo { demo::start } else { desk::start });
        }
        // The last window closed.
        RunEvent::ExitRequested { code: None, api, .. } => {
            api.prevent_exit();
            heap::trim();
            spawn(app, desk::quit_if_invisible);
        }
        #[cfg(target_os = "macos")]
        RunEvent::Reopen { .. } => spawn(app, |app| window::open(app, Route::Home)),
        _ => {}
    });
    scratch.iter().for_each(|home| demo::clear(home.path()));
    Ok(ExitCode::from(code as u8))
}

fn launched_again(app: &AppHandle, args: Vec<String>, _cwd: String) {
    if !Args::try_parse_from(args).unwrap_or_default().background {
        spawn(app, |app| window::open(app, Route::Home));
    }
}

#[cfg(target_os = "linux")]
#[expect(unsafe_code)]
fn prepare_gtk() -> Result<()> {
    use anyhow::Context as _;

    // The pages are flat and still. Without GL a webview is 40 MiB smaller and starts sooner.
    // SAFETY: no other thread has started.
    unsafe { std::env::set_var("WEBKIT_DISABLE_COMPOSITING_MODE", "1") };
    // Wayland lets no window choose its place or stay on top, so XWayland comes first.
    gtk::gdk::set_allowed_backends("x11,*");
    gtk::init().context("no display was found; `freeboard check` works without one")
}

/// Event handlers hand their work to a thread: a check waits for the disk, and on Windows creating a window from the
/// event loop deadlocks.
fn spawn(app: &AppHandle, work: impl FnOnce(&AppHandle) -> Result<()> + Send + 'static) {
    let app = app.clone();
    std::thread::spawn(move || report(work(&app)));
}

fn report(outcome: Result<(), impl Into<anyhow::Error>>) {
    if let Err(error) = outcome {
        eprintln!("freeboard-tray: {:#}", error.into());
    }
}
