//! `freeboard statusline`: fullness, forecast and advice in one line.

use std::io::{IsTerminal, stdin};

use anyhow::Result;
use freeboard_core::limit::AtTrigger;
use freeboard_core::snapshot::{Risk, SessionView};
use freeboard_core::text::one_line;
use freeboard_engine::{Engine, Flags, Intent};

use crate::setup::show_made;
use crate::style::{self, say};

/// The most characters that one session's place takes in a bar.
const PLACE_CHARS: usize = 28;

#[derive(clap::Args)]
pub struct Args {
    /// Left out, the session that the client names on stdin
    session: Option<String>,
    /// Add this to Claude Code's status line, under your own
    #[arg(long, conflicts_with = "session")]
    install: bool,
    /// Every live session on one line, worst first, for tmux and other bars
    #[arg(long, conflicts_with_all = ["session", "install"])]
    all: bool,
}

pub fn run(engine: &Engine, args: &Args) -> Result<()> {
    if args.install {
        let changes = [engine.setup.plan_status_line()?];
        return show_made(&changes, &engine.setup.apply(&changes)?, false);
    }
    if args.all {
        let snapshot = engine.scanner.survey(Flags::default());
        let cells: Vec<_> = snapshot
            .sessions
            .iter()
            .filter(|session| session.may_be_live())
            .map(cell)
            .collect();
        return say(if snapshot.blind {
            "Freeboard cannot see your sessions".into()
        } else {
            cells.join(" · ")
        });
    }
    let piped = args.session.is_none() && !stdin().is_terminal();
    let named = if piped {
        engine.sessions.status_line_session(stdin().lock())?
    } else {
        None
    };
    let transcript = match named {
        Some(transcript) => transcript,
        None => engine
            .sessions
            .locate(args.session.as_deref(), Intent::Read)?,
    };
    say(engine
        .sessions
        .status(&transcript)?
        .map_or_else(|| "0%".into(), |session| line(&session)))
}

/// `shop/fix-tax 92%!`. A bar may show no colour, so the marks say the same.
fn cell(session: &SessionView) -> String {
    let mut place = session.project.clone();
    if let Some(worktree) = &session.worktree {
        place = format!("{place}/{worktree}");
    }
    if let Some(host) = &session.host {
        place = format!("{host}:{place}");
    }
    // tmux and other bars read these as the start of a style or a command.
    let place = one_line(&place.replace(['#', '%', '<', '&'], " "), PLACE_CHARS);
    let mark = match session.risk {
        _ if !session.counts() => "",
        Risk::Ok => "",
        Risk::Warning => "!",
        Risk::Critical => "!!",
    };
    let colour = style::of_risk(session.risk);
    let waiting = match session.need_kind() {
        Some(kind) if kind.is_standstill() => format!(" {}", kind.label()),
        _ => String::new(),
    };
    format!(
        "{place} {colour}{}%{mark}{colour:#}{waiting}",
        session.percent
    )
}

fn line(session: &SessionView) -> String {
    let colour = style::of_risk(session.risk);
    let mut parts = vec![
        format!("{colour}{}%{colour:#}", session.percent),
        session.fill(),
    ];
    parts.extend(
        session
            .forecast
            .iter()
            .map(|forecast| forecast.text.clone()),
    );
    if session.at_trigger == AtTrigger::Stops {
        parts.push("then it stops".into());
    }
    match (session.is_handled(), session.risk) {
        (true, Risk::Ok) => {}
        (true, _) => parts.push(freeboard_core::alert::next_step(session)),
        (false, risk) => {
            if risk != Risk::Ok {
                parts.push(format!("{colour}{}{colour:#}", risk.words()));
            }
            parts.extend(session.advice.iter().map(|advice| advice.text.clone()));
        }
    }
    parts.extend(session.cache_countdown(jiff::Timestamp::now()));
    parts.join(" · ")
}
