//! `freeboard recall`.

use anyhow::Result;
use freeboard_engine::{Engine, Filter, Hit, Recalled, Scope, Side, since};
use jiff::Timestamp;

use crate::style::{self, BOLD, DIM, say, say_json};

#[derive(clap::Args)]
pub struct Args {
    /// Words in any order, or an exact text in double quotes
    #[arg(required_unless_present = "file")]
    query: Vec<String>,
    /// An id, a unique prefix or a transcript's path
    #[arg(long)]
    session: Option<String>,
    /// Search every session of this repository
    #[arg(long, conflicts_with = "session")]
    project: bool,
    /// Search every session
    #[arg(long, conflicts_with_all = ["session", "project"])]
    all: bool,
    /// Only sessions that changed this file: this repository's, unless others are named
    #[arg(long, value_name = "PATH")]
    file: Option<String>,
    /// Only since a date (2026-12-01), a time, or so long ago (7d, 12h)
    #[arg(long, value_name = "WHEN", value_parser = since::parse)]
    since: Option<Timestamp>,
    /// Only what one side wrote: user, agent or tool
    #[arg(long, value_name = "WHO")]
    from: Option<Side>,
    /// The most excerpts to print
    #[arg(long, default_value_t = 8, value_parser = clap::value_parser!(u8).range(1..))]
    limit: u8,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    fn scope(&self, engine: &Engine) -> Result<Scope> {
        let project = self.project || (self.file.is_some() && self.session.is_none());
        crate::scope::chosen(engine, self.all, project, self.session.as_deref())
    }

    /// What no hit was found to do, as the end of a sentence.
    fn wanted(&self) -> &'static str {
        let is_narrowed = self.file.is_some() || self.since.is_some() || self.from.is_some();
        match (self.query.is_empty(), is_narrowed) {
            (true, _) => "changed that file",
            (false, true) => "has those words within those limits",
            (false, false) => "has those words",
        }
    }
}

pub fn run(engine: &Engine, args: &Args) -> Result<()> {
    engine.config.user()?;
    let scope = args.scope(engine)?;
    let filter = Filter {
        file: args.file.clone(),
        since: args.since,
        from: args.from,
    };
    let found = engine
        .search
        .find(&scope, &args.query.join(" "), &filter, args.limit.into())?;
    for cause in &found.unreadable {
        style::warn(format_args!("not searched: {cause}"));
    }
    if args.json {
        return say_json(&found);
    }
    let wanted = args.wanted();
    let mut text = match scope {
        Scope::Session(_) => in_one_session(&found, args.limit.into(), wanted),
        Scope::Repository(_) if found.excerpts.is_empty() => {
            format!("Nothing in this repository's sessions {wanted}; try --all.")
        }
        Scope::All if found.excerpts.is_empty() => format!("Nothing in any session {wanted}."),
        Scope::Repository(_) | Scope::All => in_many(&found),
    };
    if found.partial {
        text += &format!("\n{DIM}No message was found with all the words. These have some.{DIM:#}");
    }
    if found.more {
        text += &format!("\n{DIM}There are more hits. Add a word, or raise --limit.{DIM:#}");
    }
    say(text)
}

/// A line on how the hit's turn ended, after a line break. It is empty where the hit has no answer.
fn answer(hit: &Hit) -> String {
    match &hit.answer {
        Some(answer) => format!(
            "\n  {DIM}Its turn ended, line {}:{DIM:#} {}",
            answer.line, answer.text
        ),
        None => String::new(),
    }
}

fn in_one_session(found: &Recalled, limit: usize, wanted: &str) -> String {
    let row = |hit: &Hit| {
        let text = hit
            .excerpt
            .whole
            .as_ref()
            .unwrap_or(&hit.excerpt.text)
            .replace('\n', "\n  ");
        format!("{DIM}{}{DIM:#}\n  {text}{}", hit.source(), answer(hit))
    };
    let mut rows: Vec<_> = found.excerpts.iter().map(row).collect();
    // Weaker hits among the removed must not hide a better one that is still there.
    let best = found.excerpts.first().map_or(0, |hit| hit.excerpt.score);
    let room = limit - rows.len();
    let present = found
        .present
        .iter()
        .enumerate()
        .filter(|(index, hit)| *index < room || hit.excerpt.score > best);
    let present: Vec<_> = present.map(|(_, hit)| row(hit)).collect();
    if found.compactions == 0 {
        rows.push("This session has not been compacted, so nothing has been removed.".into());
    }
    if !present.is_empty() {
        rows.push(format!(
            "{BOLD}Still in the context:{BOLD:#}\n{}",
            present.join("\n")
        ));
    } else if found.excerpts.is_empty() {
        rows.push(format!(
            "Nothing in this session {wanted}; try --project or --all."
        ));
    }
    rows.join("\n")
}

fn in_many(found: &Recalled) -> String {
    let row = |hit: &Hit| {
        let title = hit
            .title
            .as_ref()
            .map(|title| format!(" · {title}"))
            .unwrap_or_default();
        format!(
            "{BOLD}{}{BOLD:#}{title}\n  {DIM}{} of {}{DIM:#}\n  {}{}\n",
            hit.project,
            hit.source(),
            hit.session,
            hit.excerpt.text,
            answer(hit)
        )
    };
    let mut rows: Vec<_> = found.excerpts.iter().map(row).collect();
    if let Some(first) = found.excerpts.first() {
        rows.push(format!(
            "{DIM}To read the first: freeboard show {} --line {} --following{DIM:#}",
            first.session, first.excerpt.line
        ));
        rows.extend(
            first
                .resume
                .iter()
                .map(|command| format!("{DIM}To resume its session: {command}{DIM:#}")),
        );
    }
    rows.join("\n")
}
