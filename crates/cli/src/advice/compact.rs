//! `freeboard compact` and `freeboard autopilot`.

use anyhow::{Result, bail};
use freeboard_core::request::{Method, RequestStage};
use freeboard_engine::compactor::Outcome;
use freeboard_engine::{Engine, Intent};

use crate::setup::AUTOPILOT_COST;
use crate::style::say;

#[derive(clap::Args)]
pub struct Args {
    session: Option<String>,
    /// Put the record and the latest turns in the context's place, with no summary request
    #[arg(long, conflicts_with = "cancel")]
    instant: bool,
    /// Take back a compaction that is waiting for the turn to end
    #[arg(long)]
    cancel: bool,
    /// Wait for the session to be idle, and carry out its request
    #[arg(long = "attend", hide = true)]
    run_request: bool,
}

#[derive(clap::Args)]
pub struct AutopilotArgs {
    switch: Switch,
    /// Only for this session: an id, a unique prefix or a transcript's path
    #[arg(long)]
    session: Option<String>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Switch {
    On,
    Off,
}

pub fn run(engine: &Engine, args: &Args) -> Result<()> {
    let transcript = engine
        .sessions
        .locate(args.session.as_deref(), Intent::Write)?;
    if args.run_request {
        return engine.compactor.run_request(&transcript);
    }
    if args.cancel {
        return engine
            .compactor
            .cancel(&transcript)
            .and_then(|()| say("Cancelled."));
    }
    let method = if args.instant {
        Method::Instant
    } else {
        Method::Summary
    };
    match engine.compactor.request(&transcript, method)? {
        Outcome::Accepted(RequestStage::Sent | RequestStage::Queued) => say(
            "Queued: it compacts when this turn ends. `freeboard compact --cancel` takes that \
             back.",
        ),
        Outcome::Accepted(RequestStage::Running) => {
            say("Compacting now. `freeboard check` says how it ends.")
        }
        Outcome::Accepted(RequestStage::Done) => say("Compacted."),
        Outcome::Accepted(RequestStage::Stopped) => {
            bail!("the client did not compact")
        }
        Outcome::Stopped(stop) => bail!("{}", stop.sentence()),
        Outcome::Refused(why) if args.instant => bail!("cannot compact it in an instant: {why}"),
        Outcome::Refused(why) => {
            let ready = engine.preparer.prepare(&transcript)?;
            say(&ready.command)?;
            bail!(
                "cannot compact it from here: {why}. Paste the line above into {}",
                ready.terminal
            )
        }
    }
}

pub fn autopilot(engine: &Engine, args: &AutopilotArgs) -> Result<()> {
    let on = args.switch == Switch::On;
    match &args.session {
        Some(session) => engine.compactor.set_autopilot(
            &engine.sessions.locate(Some(session), Intent::Write)?,
            Some(on),
        )?,
        None => engine.config.set("autopilot.enabled", &on.into())?,
    }
    let reach = if args.session.is_some() {
        "this session"
    } else {
        "every session without a choice of its own"
    };
    say(format_args!(
        "Autopilot is {} for {reach}.{}",
        if on { "on" } else { "off" },
        if on { AUTOPILOT_COST } else { "" }
    ))
}
