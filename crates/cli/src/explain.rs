//! `freeboard explain`: where a session's trigger comes from.

use anyhow::Result;
use freeboard_core::limit::{AtTrigger, Source};
use freeboard_core::text::{ID_CHARS, grouped, one_line};
use freeboard_engine::{Engine, Flags, Intent};

use crate::Outcome;
use crate::style::{self, BOLD, DIM, say, say_json};

/// The most characters that one step of the derivation takes.
const STEP_CHARS: usize = 600;

#[derive(clap::Args)]
pub struct Args {
    session: Option<String>,
    /// Override this session's trigger with a count of tokens; 0 removes the override
    #[arg(long, value_name = "TOKENS")]
    set_trigger: Option<u64>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(engine: &Engine, args: &Args) -> Result<Outcome> {
    engine.config.user()?;
    let intent = if args.set_trigger.is_some() {
        Intent::Write
    } else {
        Intent::Read
    };
    let transcript = engine.sessions.locate(args.session.as_deref(), intent)?;
    if let Some(trigger) = args.set_trigger {
        engine
            .sessions
            .set_trigger(&transcript.id, Some(trigger).filter(|trigger| *trigger > 0))?;
    }
    let explanation = engine.sessions.explain(&transcript, Flags::default())?;
    if args.json {
        return say_json(&explanation).map(|()| Outcome::Fine);
    }
    let session = &explanation.session;
    say(format_args!(
        "{BOLD}{}{BOLD:#}  {DIM}{}{DIM:#}\n",
        session.name(),
        one_line(&session.id, ID_CHARS)
    ))?;
    for (number, step) in (1..).zip(&explanation.steps) {
        say(format_args!("  {number}. {}", one_line(step, STEP_CHARS)))?;
    }
    let source = match session.source {
        Source::Override => "your override",
        Source::Observed => "observed in this session",
        Source::Settings => "from the agent's settings",
        Source::Default => "the default",
        Source::Assumed => "assumed",
    };
    let outcome = match session.at_trigger {
        _ if session.source == Source::Override => {
            "Only Freeboard's figure has changed, and not where the agent compacts."
        }
        AtTrigger::Compacts => "It compacts there.",
        AtTrigger::CompactsWhenRefused => "It compacts once the API refuses it.",
        AtTrigger::Stops => "It will stop there instead of compacting.",
    };
    let risk = style::of_risk(session.risk);
    say(format_args!(
        "\nTrigger  {BOLD}{}{BOLD:#} of a {} window ({source}). {outcome}\n\
         Now      {}{} and {} pending: {risk}{}%{risk:#}\n\
         Warning  from {}, critical from {}",
        grouped(session.trigger),
        grouped(session.window),
        if session.estimated { "about " } else { "" },
        grouped(session.tokens),
        grouped(session.pending),
        session.percent,
        grouped(session.warning_at),
        grouped(session.critical_at),
    ))?;
    Ok(Outcome::Fine)
}
