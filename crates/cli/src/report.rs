//! `freeboard report`: what each session did and lost while you were away.

use anyhow::Result;
use freeboard_core::text::{ago, counted};
use freeboard_engine::{CompactionReport, Engine, SessionReport, local_time};
use jiff::Timestamp;

use crate::Outcome;
use crate::style::{self, BAD, BOLD, DIM, GOOD, PLAIN, WARN, say, say_json};

/// Of one compaction's losses and of a session's commits, this many are printed.
const LISTED: usize = 5;

#[derive(clap::Args)]
pub struct Args {
    /// How far back to look: a span (90m, 8h, 2d), a date or a time
    #[arg(long, value_name = "WHEN", default_value = "24h", value_parser = crate::since::parse)]
    since: Timestamp,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(engine: &Engine, args: &Args) -> Result<Outcome> {
    engine.config.user()?;
    let report = engine.reporter.since(args.since);
    report.unreadable.iter().for_each(style::warn);
    let needy = report.sessions.iter().filter(|one| one.needs_you).count();
    if args.json {
        say_json(&report)?;
    } else {
        let need = match needy {
            0 => String::new(),
            1 => "; 1 needs you".into(),
            _ => format!("; {needy} need you"),
        };
        say(format_args!(
            "{} since {}{need}.",
            counted(report.sessions.len(), "session"),
            local_time(report.since)
        ))?;
        report
            .sessions
            .iter()
            .try_for_each(|one| say(session(one)))?;
    }
    Ok(Outcome::attention_if(needy > 0))
}

fn session(one: &SessionReport) -> String {
    let view = &one.session;
    let account = &one.account;
    let when = ago(view.last_active, Timestamp::now());
    let stands_still = one
        .need
        .as_ref()
        .is_some_and(|need| need.kind.is_standstill());
    let colour = if stands_still { WARN } else { PLAIN };
    let mut rows = vec![
        format!(
            "\n{BOLD}{}{BOLD:#}  {DIM}{} {}{DIM:#}",
            view.name(),
            view.agent_name,
            view.id
        ),
        format!("{colour}{}{colour:#} {DIM}({when}){DIM:#}", one.outcome),
    ];
    if let Some(need) = &one.need
        && !stands_still
    {
        rows.push(format!("{WARN}{}{WARN:#}", need.text));
    }
    rows.extend(one.compactions_in_brief.clone());
    rows.extend(one.compactions.iter().flat_map(compaction));
    let earlier = account.effects.len().saturating_sub(LISTED);
    rows.extend((earlier > 0).then(|| {
        format!("{DIM}({earlier} earlier commits and other actions are in --json){DIM:#}")
    }));
    rows.extend(account.effects[earlier..].iter().cloned());
    let colour = if account.test_failed { BAD } else { PLAIN };
    rows.extend(
        account
            .last_test
            .iter()
            .map(|test| format!("Last test: {colour}{test}{colour:#}")),
    );
    rows.extend(
        account
            .last_words
            .iter()
            .map(|words| format!("Last words: {DIM}{words}{DIM:#}")),
    );
    rows.join("\n  ")
}

/// Whether the record was given back, and under that what the summary may lack.
fn compaction(one: &CompactionReport) -> Vec<String> {
    let (colour, fact) = match (one.record_given, one.record_due) {
        (true, _) => (GOOD, "given back"),
        (false, true) => (PLAIN, "the record goes with the next prompt"),
        (false, false) => (BAD, "not given back"),
    };
    let when = one
        .at
        .map(|at| format!(" at {}", local_time(at)))
        .unwrap_or_default();
    let mut rows = vec![format!("  #{}{when}: {colour}{fact}{colour:#}", one.number)];
    for loss in one.lost.iter().take(LISTED) {
        rows.push(format!(
            "    {DIM}the summary may lack:{DIM:#} {}",
            loss.text
        ));
    }
    if one.lost.len() > LISTED {
        rows.push(format!(
            "    {DIM}and {} more{DIM:#}",
            one.lost.len() - LISTED
        ));
    }
    rows
}
