//! `freeboard check`: every recent session, as a table or JSON, once or again and again.

use std::io::IsTerminal;
use std::time::Duration;

use anstyle::Style;
use anyhow::{Result, bail, ensure};
use freeboard_core::limit::{AtTrigger, Source};
use freeboard_core::snapshot::{NeedKind, SessionView, Snapshot, State};
use freeboard_core::text::{ID_CHARS, ago, one_line, short_tokens};
use freeboard_engine::{Announcer, Engine, Flags};
use serde_json::Value;

use crate::Outcome;
use crate::style::{self, BOLD, DIM, PLAIN, WARN, say, say_json};

#[derive(clap::Args)]
pub struct Args {
    /// Print JSON; with --watch, one object a line
    #[arg(long)]
    json: bool,
    /// Warn from this per cent of the window, and never earlier [default: 80% of the trigger]
    #[arg(long, value_name = "N", value_parser = percentage)]
    warn_at: Option<f64>,
    /// Critical from this per cent of the window [default: 90% of the trigger]
    #[arg(long, value_name = "N", value_parser = percentage)]
    red_at: Option<f64>,
    /// Take every session's window to be N thousand tokens
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=100_000))]
    context: Option<u64>,
    /// Leave out sessions unchanged for longer than this [default: 24]
    #[arg(long, value_name = "HOURS", value_parser = positive)]
    max_age: Option<f64>,
    /// List only sessions at risk, and print nothing when there are none
    #[arg(long, short)]
    quiet: bool,
    /// Leave out the remote machines
    #[arg(long)]
    local: bool,
    /// Send a desktop notification for each crossing that nothing has announced yet
    #[arg(long)]
    notify: bool,
    /// How long a notification stays, on Linux; 0 is until dismissed
    #[arg(long, value_name = "SECONDS")]
    alert_life: Option<u32>,
    /// Check again every SECONDS until interrupted
    #[arg(long, value_name = "SECONDS", value_parser = positive)]
    #[arg(num_args = 0..=1, default_missing_value = "5")]
    watch: Option<f64>,
    /// With no live session, say what past ones there are and where to start.
    #[arg(skip)]
    welcomes: bool,
}

impl Args {
    /// The same arguments, for a `freeboard` that was typed with nothing after it, or not.
    pub fn with_welcome(self, welcomes: bool) -> Self {
        Self { welcomes, ..self }
    }
}

const WHERE_TO_START: &str = "  freeboard recall WORDS --all   find what was said or decided
  freeboard usage --all          see what fills your contexts
  freeboard lessons              in a repository, see what keeps going wrong there";

/// In an emptier session, the forecast and the cache's countdown are not worth a line.
const NOTED_FROM_PERCENT: u64 = 40;
/// The table gives at least this many characters of an id.
const SHORTEST_ID: usize = 8;
/// A larger number of hours or seconds would overflow a time.
const LARGEST_NUMBER: f64 = 1e9;
/// Moves the cursor to the top left, and clears the terminal.
const CLEAR_SCREEN: &str = "\x1b[H\x1b[2J";

fn percentage(text: &str) -> Result<f64> {
    match text.trim_end_matches('%').parse() {
        Ok(share @ 1.0..=100.0) => Ok(share),
        _ => bail!("expected 1 to 100"),
    }
}

fn positive(text: &str) -> Result<f64> {
    match text.parse() {
        Ok(number) if number > 0.0 && number <= LARGEST_NUMBER => Ok(number),
        _ => bail!("expected a number above 0"),
    }
}

pub fn run(engine: &Engine, args: &Args) -> Result<Outcome> {
    if let (Some(warn_at), Some(red_at)) = (args.warn_at, args.red_at) {
        ensure!(
            warn_at <= red_at,
            "--warn-at {warn_at} is above --red-at {red_at}"
        );
    }
    let flags = Flags {
        local: args.local,
        warn_at: args.warn_at,
        red_at: args.red_at,
        window: args.context.map(|thousands| thousands * 1_000),
        max_age_hours: args.max_age,
        alert_life: args.alert_life,
    };
    engine.config.user()?;
    let mut announcer = Announcer::new(&engine.notifier, flags);
    let mut report = |snapshot: Snapshot| {
        if args.notify {
            announcer
                .announce(&snapshot)
                .unwrap_or_else(|error| style::warn(format_args!("{error:#}")));
        }
        show(snapshot, args)
    };
    let Some(seconds) = args.watch else {
        let snapshot = engine.scanner.survey(flags);
        let blind = snapshot.blind;
        let at_risk = snapshot.sessions.iter().any(SessionView::at_risk);
        let is_quiet = !snapshot.sessions.iter().any(SessionView::may_be_live);
        report(snapshot)?;
        if args.welcomes
            && is_quiet
            && let Some(overview) = engine.sessions.overview()
        {
            say(format_args!("\n{overview}\n{WHERE_TO_START}"))?;
        }
        if blind {
            bail!("no folder of sessions could be read");
        }
        return Ok(Outcome::attention_if(at_risk));
    };
    let monitor = freeboard_engine::Monitor::start(engine.scanner.clone(), flags, |_| {});
    loop {
        let snapshot = monitor.check_now();
        if std::io::stdout().is_terminal() && !args.json {
            print!("{CLEAR_SCREEN}");
        }
        report(snapshot)?;
        if style::reader_has_gone() {
            return Ok(Outcome::Fine);
        }
        std::thread::sleep(Duration::from_secs_f64(seconds));
    }
}

fn show(mut snapshot: Snapshot, args: &Args) -> Result<()> {
    if args.quiet {
        snapshot.sessions.retain(SessionView::at_risk);
        let about_flags = snapshot
            .problems
            .iter()
            .any(|problem| problem.path.starts_with("--"));
        if snapshot.sessions.is_empty() && !snapshot.blind && !about_flags {
            return Ok(());
        }
    }
    match (args.json, args.watch) {
        (true, Some(_)) => return say(json(&snapshot)?),
        (true, None) => return say_json(&json(&snapshot)?),
        _ if !snapshot.sessions.is_empty() => say(table(&snapshot))?,
        _ if !args.quiet => say(format_args!(
            "No recent sessions in {}.",
            snapshot.roots.join(" or ")
        ))?,
        _ => {}
    }
    snapshot.problems.iter().for_each(style::warn);
    Ok(())
}

/// The snapshot, with the answer to whether each session needs the user.
fn json(snapshot: &Snapshot) -> Result<Value> {
    let mut json = serde_json::to_value(snapshot)?;
    for (index, session) in snapshot.sessions.iter().enumerate() {
        let need = session.need();
        json["sessions"][index]["needs_you"] = need.is_some().into();
        json["sessions"][index]["need"] = serde_json::to_value(need)?;
    }
    Ok(json)
}

fn table(snapshot: &Snapshot) -> String {
    let titles = [
        "STATUS",
        ">FULL",
        ">CURRENT",
        ">TRIGGER",
        ">PEAK",
        ">MESSAGES",
        "LAST ACTIVE",
        "STATE",
        "ID",
        "SESSION",
    ];
    let rows: Vec<_> = snapshot
        .sessions
        .iter()
        .map(|session| row(session, snapshot))
        .collect();
    let mut text = style::table(titles, &rows);
    let mut notes = Vec::new();
    if snapshot.needy().next().is_some() {
        notes.push(format!("{BOLD}{}.{BOLD:#}", snapshot.headline()));
    }
    for session in &snapshot.sessions {
        let id = short_id(session, snapshot);
        let lines = [need_note(session), note(session, snapshot)];
        notes.extend(
            lines
                .into_iter()
                .flatten()
                .map(|line| format!("{DIM}{id}{DIM:#}  {line}")),
        );
    }
    if snapshot
        .sessions
        .iter()
        .any(|session| session.source == Source::Assumed || session.estimated)
    {
        notes.push(format!(
            "{DIM}~ is an estimate or an assumption; `freeboard explain ID` says why.{DIM:#}"
        ));
    }
    if !notes.is_empty() {
        text = format!("{text}\n\n{}", notes.join("\n"));
    }
    text
}

/// Enough of the id to tell it from the others listed. Codex's begin with the time, so they share
/// long prefixes.
fn short_id(session: &SessionView, snapshot: &Snapshot) -> String {
    let shared = |other: &SessionView| {
        other
            .id
            .chars()
            .zip(session.id.chars())
            .take_while(|(a, b)| a == b)
            .count()
    };
    let longest = snapshot
        .sessions
        .iter()
        .filter(|other| other.id != session.id)
        .map(shared)
        .max();
    let id: String = one_line(&session.id, ID_CHARS)
        .chars()
        .take(longest.map_or(0, |shared| shared + 1).max(SHORTEST_ID))
        .collect();
    match &session.host {
        Some(host) => format!("{host}:{id}"),
        None => id,
    }
}

fn row(session: &SessionView, snapshot: &Snapshot) -> [(Style, String); 10] {
    let ended = session.state == State::Ended;
    let (risk, rest) = if ended {
        (DIM, DIM)
    } else {
        (style::of_risk(session.risk), PLAIN)
    };
    let status = if ended { "ended" } else { session.risk.id() };
    let about = |unsure: bool| if unsure { "~" } else { "" };
    let state = if session.stale {
        "stale"
    } else if session.muted {
        "muted"
    } else {
        session.state.word()
    };
    [
        (risk, status.into()),
        (risk, format!("{}%", session.percent)),
        (
            rest,
            format!(
                "{}{}",
                about(session.estimated),
                short_tokens(session.load())
            ),
        ),
        (
            rest,
            format!(
                "{}{}",
                about(session.source == Source::Assumed),
                short_tokens(session.trigger)
            ),
        ),
        (rest, short_tokens(session.peak)),
        (rest, session.messages.to_string()),
        (rest, ago(session.last_active, snapshot.checked_at)),
        (rest, state.into()),
        (DIM, short_id(session, snapshot)),
        (rest, session.name()),
    ]
}

/// Why the session needs the user. A lack of room and a failed compaction are in its other note.
fn need_note(session: &SessionView) -> Option<String> {
    let need = session.need()?;
    let is_in_other_note = matches!(need.kind, NeedKind::Filling | NeedKind::CompactionFailed);
    (!is_in_other_note || session.state == State::Ended)
        .then(|| format!("{WARN}{}{WARN:#}", need.text))
}

/// What a row has no room for: the forecast, the advice, a session that will stop, and the cache
/// countdown.
fn note(session: &SessionView, snapshot: &Snapshot) -> Option<String> {
    let is_filling = session.percent >= NOTED_FROM_PERCENT;
    let forecast = match &session.forecast {
        Some(forecast) if is_filling => Some(&forecast.text),
        _ => None,
    };
    let deadline = freeboard_core::alert::deadline(session);
    let text = match (&session.advice, forecast) {
        _ if session.state == State::Ended => return None,
        _ if session.at_risk() => Some(freeboard_core::alert::warning(session)),
        _ if session.compaction.is_some() => Some(freeboard_core::alert::next_step(session)),
        _ if session.at_trigger == AtTrigger::Stops => {
            Some("Auto-compaction is off: it will stop at its trigger.".into())
        }
        (Some(advice), Some(forecast)) if !session.is_handled() => Some(format!(
            "{forecast} before {deadline}. {}",
            advice.message(&session.compact_command)
        )),
        (_, forecast) => forecast.map(|forecast| format!("{forecast} before {deadline}.")),
    };
    let mut sentences = Vec::from_iter(text);
    if is_filling && let Some(countdown) = session.cache_countdown(snapshot.checked_at) {
        sentences.push(format!("Prompt {countdown}."));
    }
    (!sentences.is_empty()).then(|| sentences.join(" "))
}
