//! What the user can do from more than one place: the menu, a page or a notification.

use anyhow::{Result, ensure};
use freeboard_core::alert::Notice;
use freeboard_engine::compactor::Outcome;
use freeboard_engine::prepare::Preparation;
use freeboard_engine::remote::Ask;
use serde::Serialize;
use tauri::AppHandle;
use tauri_plugin_clipboard_manager::ClipboardExt;
use ts_rs::TS;

use crate::state::{self, AppState, redraw};
use crate::switches::{PAUSED, POPOUT, Switch};
use crate::{login, popout};

/// The line to paste is on the clipboard, because Freeboard could not compact the session itself.
#[derive(Serialize, TS)]
pub struct Copied {
    why: String,
    ready: Preparation,
}

pub fn compact(app: &AppHandle, session: &str) -> Result<Option<Copied>> {
    let state = AppState::of(app);
    let (engine, host) = (&state.engine, state.host_of(session));
    let outcome = match &host {
        Some(host) => engine.remotes.ask(
            host,
            &Ask::RequestCompaction {
                session: session.into(),
            },
        )?,
        None => state::change(app, engine.compactor.request(&state.locate(session)?))?,
    };
    let Outcome::Refused(why) = outcome else {
        return Ok(None);
    };
    let ready = match &host {
        Some(host) => {
            let ready: Preparation = engine.remotes.ask(
                host,
                &Ask::Prepare {
                    session: session.into(),
                },
            )?;
            Preparation {
                terminal: format!("{}, on {host}", ready.terminal),
                ..ready
            }
        }
        None => engine.preparer.prepare(&state.locate(session)?)?,
    };
    app.clipboard().write_text(&ready.command)?;
    Ok(Some(Copied { why, ready }))
}

/// For the menu and notifications, which have no page to say what was copied.
pub fn compact_and_tell(app: &AppHandle, session: &str) -> Result<()> {
    let Some(Copied { why, ready }) = compact(app, session)? else {
        return Ok(());
    };
    AppState::of(app).engine.notifier.send(&Notice::copied(
        &ready.session.compact_command,
        &why,
        &ready.terminal,
        &ready.chores,
    ))
}

pub fn flip(app: &AppHandle, switch: Switch, on: bool) -> Result<()> {
    let outcome = set(app, switch, on);
    redraw(app)?;
    outcome
}

fn set(app: &AppHandle, switch: Switch, on: bool) -> Result<()> {
    let state = AppState::of(app);
    match switch {
        Switch::Popout => {
            state.switches.lock().unwrap().popout = on;
            popout::sync(app)?;
            state.set_preference(POPOUT, on)?;
        }
        Switch::Paused => {
            state.set_preference(PAUSED, on)?;
            state.switches.lock().unwrap().paused = on;
            state.announce();
        }
        Switch::Login => {
            ensure!(
                !state.args.demo,
                "The demo does not change what starts at login."
            );
            login::set(on)?;
            state.switches.lock().unwrap().login = on;
        }
    }
    Ok(())
}
