//! Finds a session, and says how full it is and why.

mod assess;
mod locate;
mod status_line;
mod timeline;

use std::sync::Arc;

use anyhow::{Result, ensure};
use freeboard_agents::{Agent, Knobs};
use freeboard_core::event::Tokens;
use freeboard_core::text::one_line;
use serde::{Deserialize, Serialize};

pub use self::assess::Explanation;
pub(crate) use self::assess::{Session, SessionFold};
pub use self::locate::Intent;
pub(crate) use self::locate::{began_in, first_repo, repository_of};
pub use self::timeline::Timeline;
use crate::config::ConfigFiles;
use crate::context::Context;
use crate::cursor::CursorCache;
use crate::state::SessionStates;

/// Settings from the command line, which outrank every file.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Flags {
    /// Leave the remotes out.
    pub local: bool,
    /// In per cent of the window.
    pub warn_at: Option<f64>,
    pub red_at: Option<f64>,
    pub window: Option<Tokens>,
    pub max_age_hours: Option<f64>,
    /// How long a notification stays, in seconds.
    pub alert_life: Option<u32>,
}

#[derive(Clone)]
pub struct Sessions {
    pub(crate) context: Arc<Context>,
    pub(crate) config: ConfigFiles,
    pub(crate) states: SessionStates,
    pub(crate) cache: CursorCache,
}

impl Sessions {
    /// The compaction knobs by name, and nothing else of the environment: it also holds credentials.
    pub(crate) fn shell_knobs(&self, agent: Agent) -> Knobs {
        let knob = |name: &&str| Some(((*name).into(), one_line(self.context.variable(name)?, 40)));
        agent
            .profile()
            .knob_variables
            .iter()
            .filter_map(knob)
            .collect()
    }

    pub fn mute(&self, id: &str, muted: bool) -> Result<()> {
        self.states.update(id, |state| state.muted = muted)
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
