//! Sends the app's `tracing` events to its log file and to stderr. At login nobody sees stderr.

use std::sync::Arc;

use freeboard_engine::{Context, Log};
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::layer;
use tracing_subscriber::prelude::*;

/// Starts to log, panics included.
pub fn start(context: &Context) {
    tracing::subscriber::set_global_default(subscriber(Log::tray(context))).ok();
    let print_panic = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        // The message could quote a transcript, so only the place is logged.
        tracing::error!(
            "it crashed at {}",
            panic
                .location()
                .map(ToString::to_string)
                .unwrap_or_default()
        );
        print_panic(panic);
    }));
}

/// What writes Freeboard's own events. Libraries' are left out: D-Bus messages, for one, carry the
/// titles of sessions.
fn subscriber(log: Log) -> impl tracing::Subscriber {
    let stderr = layer()
        .without_time()
        .with_writer(std::io::stderr.with_max_level(Level::WARN));
    tracing_subscriber::registry()
        .with(Targets::new().with_target("freeboard", Level::INFO))
        .with(
            layer()
                .without_time()
                .with_target(false)
                .with_writer(Arc::new(log)),
        )
        .with(stderr)
}

#[test]
fn the_log_takes_only_our_events_and_stays_small() {
    let home = tempfile::tempdir().unwrap();
    let log = Log::tray(&Context::scratch(home.path()));
    tracing::subscriber::with_default(subscriber(log.clone()), || {
        (0..2_000).for_each(|_| tracing::info!("{}", "x".repeat(400)));
        crate::task::report(Err(anyhow::anyhow!("no room\nleft").context("cannot save")));
        tracing::error!(target: "zbus", "a session's title");
    });
    let text = std::fs::read_to_string(&log.path).unwrap();
    assert!(
        text.ends_with("Z ERROR cannot save: no room left\n"),
        "{:?}",
        text.lines().last()
    );
    assert!(text.len() < 300_000 && log.path.with_added_extension("old").exists());
}
