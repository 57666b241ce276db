//! Finds a session, and says how full it is and why.

mod archived;
mod arrival;
mod assess;
mod fold;
mod locate;
mod status_line;
mod timeline;

use std::sync::Arc;

use anyhow::{Result, ensure};
use freeboard_agents::{Agent, Knobs, Transcript};
use freeboard_core::event::Tokens;
use freeboard_core::text::{grouped, one_line};
use serde::{Deserialize, Serialize};

pub(crate) use self::archived::ArchiveFolder;
pub use self::assess::Explanation;
pub(crate) use self::assess::Session;
pub(crate) use self::fold::SessionFold;
pub use self::locate::Intent;
pub(crate) use self::locate::{began_in, first_place, first_repo, instruction_file_name};
pub use self::timeline::Timeline;
use crate::config::ConfigFiles;
use crate::context::Context;
use crate::cursor::CursorCache;
use crate::forgotten::Forgotten;
use crate::shell::quote;
use crate::state::SessionStates;

/// The most characters that are kept of a knob's value.
const KNOB_CHARS: usize = 40;

/// Settings from the command line, which outrank every file.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Flags {
    /// Leave the remotes out.
    pub local: bool,
    /// From where a session's risk is `warning`, in per cent of its window.
    pub warn_at: Option<f64>,
    /// From where it is `critical`, likewise.
    pub red_at: Option<f64>,
    /// The window that every session is taken to have.
    pub window: Option<Tokens>,
    /// A session that has not changed for this long is left out.
    pub max_age_hours: Option<f64>,
    /// How long a notification stays, in seconds.
    pub alert_life: Option<u32>,
}

/// The service that finds a session, and says how full it is.
#[derive(Clone)]
pub struct Sessions {
    pub(crate) context: Arc<Context>,
    pub(crate) config: ConfigFiles,
    pub(crate) states: SessionStates,
    pub(crate) cache: CursorCache,
    pub(crate) archived: ArchiveFolder,
    pub(crate) forgotten: Forgotten,
}

impl Sessions {
    /// The compaction knobs by name, and nothing else of the environment: it also holds
    /// credentials.
    pub(crate) fn shell_knobs(&self, agent: Agent) -> Knobs {
        let knob = |name: &&str| {
            Some((
                (*name).into(),
                one_line(self.context.variable(name)?, KNOB_CHARS),
            ))
        };
        agent
            .profile()
            .knob_variables
            .iter()
            .filter_map(knob)
            .collect()
    }

    /// A sentence on the past sessions that can be read here; `None` where there is none.
    pub fn overview(&self) -> Option<String> {
        let all = self.all();
        let (_, oldest) = all.last()?;
        let since = oldest
            .time()
            .to_zoned(jiff::tz::TimeZone::system())
            .strftime("%-d %B %Y");
        let archived = all
            .iter()
            .filter(|(transcript, _)| transcript.is_from_archive())
            .count();
        let of_them = match archived {
            0 => String::new(),
            _ => format!(", {} of them only in the archive", grouped(archived as u64)),
        };
        let sessions = if all.len() == 1 {
            "session"
        } else {
            "sessions"
        };
        Some(format!(
            "Freeboard can read {} past {sessions}, back to {since}{of_them}.",
            grouped(all.len() as u64)
        ))
    }

    /// Switches a session's warnings off or on.
    pub fn mute(&self, id: &str, muted: bool) -> Result<()> {
        self.states.update(id, |state| state.muted = muted)
    }

    /// Notes that the user knows how the session stands, so that it no longer needs them once it is
    /// over.
    pub fn mark_read(&self, id: &str) -> Result<()> {
        self.states
            .update(id, |state| state.read_at = Some(jiff::Timestamp::now()))
    }

    /// Overrides one session's trigger; `None` goes back to the derived one.
    pub fn set_trigger(&self, id: &str, trigger: Option<Tokens>) -> Result<()> {
        ensure!(
            trigger.is_none_or(crate::config::is_token_count),
            "A trigger is {}.",
            crate::config::TOKEN_COUNT
        );
        self.states.update(id, |state| state.trigger = trigger)
    }
}

/// The line for a shell that resumes a session which began in the folder `home`.
pub(crate) fn resume_command(transcript: &Transcript, home: &str) -> String {
    let then = if cfg!(windows) { ";" } else { " &&" };
    let resume = transcript.agent.profile().resume_command;
    format!(
        "cd {}{then} {resume} {}",
        quote(home),
        quote(&transcript.id)
    )
}
