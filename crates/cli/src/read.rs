//! The commands that read past conversations, and the one that forgets one.

use anyhow::Result;
use freeboard_engine::{Engine, Intent};

use crate::recall;
use crate::style::{self, say};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Search what was said and done, in one session or in many
    Recall(recall::Args),
    /// Print a whole conversation as Markdown, with its summaries
    Show {
        session: Option<String>,
        /// Print only the entry at this line, uncut
        #[arg(long, value_name = "N")]
        line: Option<u64>,
        /// Also print what follows that entry, to the end of a turn
        #[arg(long, requires = "line")]
        following: bool,
    },
    /// Remove all that Freeboard holds of a session, and never save it again
    Forget { session: String },
}

pub fn run(engine: &Engine, command: Command) -> Result<()> {
    match command {
        Command::Recall(args) => recall::run(engine, &args),
        Command::Show {
            session,
            line,
            following,
        } => {
            engine.config.user()?;
            let session = engine.sessions.locate(session.as_deref(), Intent::Read)?;
            let text = match line {
                Some(line) => engine
                    .conversations
                    .entry_markdown(&session, line, following)?,
                None => engine.conversations.markdown(&session)?,
            };
            say(text.trim_end())
        }
        Command::Forget { session } => forget(engine, &session),
    }
}

fn forget(engine: &Engine, session: &str) -> Result<()> {
    let forgot = engine.eraser.forget(session, engine.memory.caller())?;
    say(format_args!(
        "Freeboard has forgotten session {}, and will not save it again.",
        forgot.session
    ))?;
    for words in forgot.unpinned {
        say(format_args!(
            "A pin for the project quoted it, and has gone too: {words}"
        ))?;
    }
    if let Some(path) = forgot.transcript {
        say(format_args!(
            "The agent's own transcript is still at {}.",
            path.display()
        ))?;
    }
    for path in forgot.damaged_stores {
        style::warn(format_args!(
            "a damaged store cannot be edited, and may hold some of it; delete {path}"
        ));
    }
    Ok(())
}
