//! `freeboard handoff`: prints a session's handoff, sends it to a folder, takes it back, or lists
//! those that were sent.

use anyhow::{Result, ensure};
use freeboard_core::text::{PATH_CHARS, one_line};
use freeboard_engine::{Engine, HandoffState, Intent, SentHandoff, Transcript, local_time};

use super::Shown;
use crate::style::{self, BOLD, DIM, say, say_json};

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    shown: Shown,
    /// Give it to the next session that starts in this folder, in any agent
    #[arg(long, value_name = "DIR")]
    to: Option<String>,
    /// Take back the handoff that waits in that folder
    #[arg(long, requires = "to", conflicts_with_all = ["session", "json"])]
    cancel: bool,
    /// List the handoffs that were sent, and what became of each
    #[arg(long, conflicts_with_all = ["session", "to"])]
    list: bool,
}

pub fn run(
    engine: &Engine,
    Options {
        shown,
        to,
        cancel,
        list,
    }: Options,
) -> Result<()> {
    let transcript = || {
        engine
            .sessions
            .locate(shown.session.as_deref(), Intent::Read)
    };
    if list {
        let sent = engine.memory.sent_handoffs()?;
        return if shown.json {
            say_json(&sent)
        } else {
            say(listing(&sent))
        };
    }
    let Some(folder) = to else {
        return print(engine, &transcript()?, shown.json);
    };
    ensure!(
        !folder.trim().is_empty(),
        "name the folder that the next session starts in"
    );
    let folder = engine.context.resolve(&folder);
    if cancel {
        let waited = engine.memory.cancel_handoff(&folder)?;
        return say(if waited {
            "The handoff is taken back."
        } else {
            "No handoff was waiting there."
        });
    }
    let transcript = transcript()?;
    let sent = engine.memory.send_handoff(&transcript, &folder)?;
    let handoff = engine.memory.save_handoff(&transcript)?;
    if shown.json {
        if sent.replaced.is_some() {
            style::warn(sent.replacement().trim_start());
        }
        return say_json(&handoff);
    }
    say(format_args!(
        "The next session that starts in {} gets the record of “{}”.{}\n{} It needs the hooks, \
         and waits for a week.",
        sent.folder,
        sent.headline,
        sent.replacement(),
        handoff.shortened.sentence()
    ))
}

fn print(engine: &Engine, transcript: &Transcript, json: bool) -> Result<()> {
    let handoff = match engine.memory.save_handoff(transcript) {
        Ok(handoff) => {
            style::warn(format_args!("saved as {}", handoff.path.display()));
            handoff
        }
        Err(error) => {
            style::warn(format_args!("not saved: {error:#}"));
            engine.memory.handoff(transcript)?
        }
    };
    if json {
        say_json(&handoff)
    } else {
        say(handoff.markdown.trim_end())
    }
}

fn listing(sent: &[SentHandoff]) -> String {
    if sent.is_empty() {
        return "No handoff has been sent. `freeboard handoff --to DIR` sends one.".into();
    }
    let row = |handoff: &SentHandoff| {
        let state = match handoff.state {
            HandoffState::Waiting => "waiting",
            HandoffState::Delivered => "delivered",
            HandoffState::Cancelled => "cancelled",
            HandoffState::Replaced => "replaced",
            HandoffState::Expired => "expired",
        };
        let folder = one_line(&handoff.folder, PATH_CHARS);
        format!(
            "{BOLD}{state:9}{BOLD:#}  {}\n{:9}  {DIM}{}, to {folder}{DIM:#}",
            handoff.headline,
            "",
            local_time(handoff.at)
        )
    };
    sent.iter().map(row).collect::<Vec<_>>().join("\n")
}
