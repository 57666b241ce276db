//! The commands that search and read conversations.

use anyhow::Result;
use freeboard_engine::{Engine, Hit, Intent, Recalled, Scope};

use crate::style::{self, BOLD, DIM, say, say_json};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Search what was said and done, in one session or in many
    Recall {
        /// Words in any order, or a phrase in double quotes
        #[arg(required = true)]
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
        /// The most excerpts to print
        #[arg(long, default_value_t = 8, value_parser = clap::value_parser!(u8).range(1..))]
        limit: u8,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Print a whole conversation as Markdown, with its summaries
    Show {
        session: Option<String>,
        /// Print only the entry at this line, uncut
        #[arg(long, value_name = "N")]
        line: Option<u64>,
    },
}

pub fn run(engine: &Engine, command: Command) -> Result<()> {
    engine.config.user()?;
    let locate = |session: Option<String>| engine.sessions.locate(session.as_deref(), Intent::Read);
    match command {
        Command::Recall {
            query,
            session,
            project,
            all,
            limit,
            json,
        } => {
            let scope = match (project, all) {
                (true, _) => Scope::Repository(engine.context.cwd.clone()),
                (_, true) => Scope::All,
                _ => Scope::Session(locate(session)?),
            };
            let found = engine.search.find(&scope, &query.join(" "), limit.into())?;
            found
                .unreadable
                .iter()
                .for_each(|cause| style::warn(format_args!("not searched: {cause}")));
            let hits = match scope {
                _ if json => return say_json(&found),
                Scope::Session(_) => in_one_session(&found, limit.into()),
                Scope::Repository(_) => in_many(
                    &found,
                    "this repository's sessions has those words; try --all",
                ),
                Scope::All => in_many(&found, "any session has those words"),
            };
            let more = if found.more {
                "\nThere are more hits. Add a word, or raise --limit."
            } else {
                ""
            };
            let partial = if found.partial {
                "\nNo message was found with all the words. These have some."
            } else {
                ""
            };
            say(format_args!("{hits}{DIM}{partial}{more}{DIM:#}"))
        }
        Command::Show {
            session,
            line: None,
        } => say(engine.conversations.markdown(&locate(session)?)?.trim_end()),
        Command::Show {
            session,
            line: Some(line),
        } => say(engine
            .conversations
            .entry_markdown(&locate(session)?, line)?),
    }
}

fn in_one_session(found: &Recalled, limit: usize) -> String {
    let row = |hit: &Hit| {
        let text = hit
            .excerpt
            .whole
            .as_ref()
            .unwrap_or(&hit.excerpt.text)
            .replace('\n', "\n  ");
        format!("{DIM}{}{DIM:#}\n  {text}", hit.source())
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
        rows.push("Nothing in this session has those words; try --project or --all.".into());
    }
    rows.join("\n")
}

fn in_many(found: &Recalled, nowhere: &str) -> String {
    let Some(first) = found.excerpts.first() else {
        return format!("Nothing in {nowhere}.");
    };
    let row = |hit: &Hit| {
        let title = hit
            .title
            .as_ref()
            .map(|title| format!(" · {title}"))
            .unwrap_or_default();
        let (project, source, session) = (&hit.project, hit.source(), &hit.session);
        format!(
            "{BOLD}{project}{BOLD:#}{title}\n  {DIM}{source} of {session}{DIM:#}\n  {}\n",
            hit.excerpt.text
        )
    };
    let rows: Vec<_> = found.excerpts.iter().map(row).collect();
    format!(
        "{}\n{DIM}To read one whole: freeboard show {} --line {}{DIM:#}",
        rows.join("\n"),
        first.session,
        first.excerpt.line
    )
}
