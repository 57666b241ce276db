//! `freeboard statusline`: fullness, forecast and advice in one line.

use std::io::{IsTerminal, stdin};

use anyhow::Result;
use freeboard_core::limit::AtTrigger;
use freeboard_core::snapshot::{Risk, SessionView};
use freeboard_engine::{Engine, Intent};

use crate::setup::change_hooks;
use crate::style::{self, say};

#[derive(clap::Args)]
pub struct Args {
    /// Left out, the session that the client names on stdin
    session: Option<String>,
    /// Make this Claude Code's status line, unless you have one
    #[arg(long, conflicts_with = "session")]
    install: bool,
}

pub fn run(engine: &Engine, args: &Args) -> Result<()> {
    if args.install {
        return change_hooks(engine, &[engine.plan_status_line()?], false).map(drop);
    }
    let piped = args.session.is_none() && !stdin().is_terminal();
    let named = if piped { engine.status_line_session(stdin().lock())? } else { None };
    let transcript = named.map_or_else(|| engine.locate(args.session.as_deref(), Intent::Read), Ok)?;
    say(engine.status(&transcript)?.map_or_else(|| "0%".into(), |session| line(&session)))
}

fn line(session: &SessionView) -> String {
    let colour = style::of_risk(session.risk);
    let mut parts = vec![format!("{colour}{}%{colour:#}", session.percent), session.fill()];
    parts.extend(session.forecast.iter().map(|forecast| forecast.text.clone()));
    parts.extend((session.at_trigger == AtTrigger::Stops).then(|| "then it stops".into()));
    parts.extend((session.risk != Risk::Ok).then(|| format!("{colour}{}{colour:#}", session.risk.words())));
    parts.extend(session.advice.iter().map(|advice| advice.text.clone()));
    parts.join(" · ")
}
