//! What the user can do from more than one place: the menu, a page or a notification.

use anyhow::{Result, bail, ensure};
use freeboard_core::alert::Notice;
use freeboard_engine::api::SessionRequest;
use freeboard_engine::compactor::Outcome;
use freeboard_engine::prepare::Preparation;
use serde::Serialize;
use tauri::AppHandle;
use tauri_plugin_clipboard_manager::ClipboardExt;
use ts_rs::TS;

use crate::state::{AppState, redraw};
use crate::switches::{PAUSED, POPOUT, Switch};
use crate::{login, popout};

/// The line to paste is on the clipboard, because Freeboard could not compact the session itself.
#[derive(Serialize, TS)]
pub struct Copied {
    /// Why Freeboard could not.
    why: String,
    /// The line, and what is worth doing before it is pasted.
    ready: Preparation,
}

/// Asks for a session to be compacted. Where that cannot be done, it copies the command that the
/// user can paste there.
pub fn compact(app: &AppHandle, session: &str) -> Result<Option<Copied>> {
    let state = AppState::of(app);
    let host = state.host_of(session);
    let request = SessionRequest::request_compaction {
        session: session.into(),
    };
    let Outcome::Refused(why) = state.ask(host.as_deref(), request)? else {
        return Ok(None);
    };
    let request = SessionRequest::prepare {
        session: session.into(),
    };
    let mut ready: Preparation = state.ask(host.as_deref(), request)?;
    if let Some(host) = host {
        ready.terminal += &format!(", on {host}");
    }
    app.clipboard().write_text(&ready.command)?;
    Ok(Some(Copied { why, ready }))
}

/// Does as [`compact`], and notifies of what was copied. It is for the menu and notifications,
/// which have no page.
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

/// Asks for an instant compaction. There is no line to paste for one, so a refusal is an error.
pub fn compact_instantly(app: &AppHandle, session: &str) -> Result<()> {
    let state = AppState::of(app);
    let request = SessionRequest::request_instant_compaction {
        session: session.into(),
    };
    if let Outcome::Refused(why) = state.ask(state.host_of(session).as_deref(), request)? {
        bail!("It cannot be compacted in an instant: {why}.");
    }
    Ok(())
}

/// Sets a switch. Every view is drawn again even if that fails, since a menu moves its tick by
/// itself.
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
