//! The freedesktop notification service.
//!
//! GNOME removes an application's notifications when their sender leaves the bus. So the app keeps
//! one connection, and the command uses a name that belongs to no application.

use std::collections::HashMap;
use std::sync::Mutex;
use std::time::Duration;

use anyhow::{Context as _, Result};
use freeboard_core::snapshot::Risk;
use freeboard_core::text::escape_markup;
use zbus::blocking::{Connection, MessageIterator, connection};
use zbus::message::Type;
use zbus::zvariant::Value;
use zbus::{MatchRule, Message};

use super::{Banner, Unanswered, clicked};

const SERVICE: &str = "org.freedesktop.Notifications";
const PATH: &str = "/org/freedesktop/Notifications";
/// The id of the notification that a new one replaces, where it replaces none.
const REPLACES_NONE: u32 = 0;
/// The time for which a notification stays, where the desktop is to decide.
const DESKTOP_DECIDES: i32 = -1;
/// How long the service has to answer. The bus may have to start it first.
const PATIENCE: Duration = Duration::from_secs(25);

static BUS: Mutex<Option<Connection>> = Mutex::new(None);
static UNANSWERED: Mutex<Unanswered> = Mutex::new(Unanswered::new());

/// What shows notifications here, asked without showing one.
pub fn service() -> Result<String> {
    let ask = || {
        bus()?.call_method(
            Some(SERVICE),
            PATH,
            Some(SERVICE),
            "GetServerInformation",
            &(),
        )
    };
    let (name, ..): (String, String, String, String) = ask()
        .context("no notification service answers")?
        .body()
        .deserialize()?;
    Ok(format!("shown by {name}"))
}

/// Sends a notification to the service.
pub fn show(banner: &Banner) -> Result<()> {
    let Banner {
        notice,
        seconds,
        actions,
        from_app,
    } = banner;
    // The package's desktop entry is Freeboard.desktop.
    let name = if *from_app { "Freeboard" } else { "freeboard" };
    let mut hints = HashMap::new();
    if *from_app {
        hints.insert("desktop-entry", Value::from(name));
    }
    let icon = match notice.risk {
        Risk::Ok => "dialog-information",
        Risk::Warning => "dialog-warning",
        Risk::Critical => "dialog-error",
    };
    let buttons: Vec<_> = actions
        .iter()
        .flat_map(|(action, label)| [*action, label])
        .collect();
    let milliseconds = seconds.map_or(DESKTOP_DECIDES, |seconds| seconds as i32 * 1_000);
    // A body is markup to some daemons.
    let request = (
        name,
        REPLACES_NONE,
        icon,
        &notice.title,
        escape_markup(&notice.body),
        buttons,
        hints,
        milliseconds,
    );
    let reply = bus()?.call_method(Some(SERVICE), PATH, Some(SERVICE), "Notify", &request)?;
    if !actions.is_empty() {
        UNANSWERED.lock().unwrap().add(
            key(&reply, reply.body().deserialize()?),
            notice.about.clone(),
        );
    }
    Ok(())
}

/// The one connection to the session bus. A thread of its own takes the clicks that come over it.
fn bus() -> zbus::Result<Connection> {
    let mut held = BUS.lock().unwrap();
    if let Some(bus) = &*held {
        return Ok(bus.clone());
    }
    let bus = connection::Builder::session()?
        .method_timeout(PATIENCE)
        .build()?;
    let rule = MatchRule::builder()
        .msg_type(Type::Signal)
        .interface(SERVICE)?
        .member("ActionInvoked")?
        .build();
    let signals = MessageIterator::for_match_rule(rule, &bus, None)?;
    std::thread::spawn(move || {
        signals
            .map_while(Result::ok)
            .for_each(|signal| answer(&signal));
        BUS.lock().unwrap().take();
    });
    Ok(held.insert(bus).clone())
}

/// Passes on the click that a signal reports, if it is on one of our notifications.
fn answer(signal: &Message) {
    let Ok((id, action)) = signal.body().deserialize::<(u32, String)>() else {
        return;
    };
    let about = UNANSWERED.lock().unwrap().take(&key(signal, id));
    if let Some(about) = about {
        clicked(about, &action);
    }
}

/// What tells a notification from all others: its daemon's name and its number. A daemon that
/// starts again counts from 1 again, under another name.
fn key(from_daemon: &Message, id: u32) -> String {
    format!(
        "{} {id}",
        from_daemon
            .header()
            .sender()
            .map_or("", |name| name.as_str())
    )
}
