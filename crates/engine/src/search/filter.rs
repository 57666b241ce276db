//! What narrows a search, besides its words.

use freeboard_memory::Origin;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// The limits of a search. The default has none.
#[derive(Clone, Debug, Default, Serialize, Deserialize, TS)]
#[serde(default)]
#[ts(rename = "SearchFilter")]
pub struct Filter {
    /// Only the sessions that changed this file.
    pub file: Option<String>,
    /// Only what was written from this time on.
    #[ts(type = "string | null")]
    pub since: Option<Timestamp>,
    /// Only one side's texts.
    pub from: Option<Side>,
}

/// Whose texts a search is limited to.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
#[ts(rename = "SearchSide")]
pub enum Side {
    /// The user's words.
    User,
    /// The agent's prose and its summaries.
    Agent,
    /// Tool calls, their outputs, and other agents' reports.
    Tool,
}

impl std::str::FromStr for Side {
    type Err = anyhow::Error;

    fn from_str(name: &str) -> anyhow::Result<Self> {
        match name {
            "user" => Ok(Self::User),
            "agent" => Ok(Self::Agent),
            "tool" => Ok(Self::Tool),
            _ => anyhow::bail!("expected user, agent or tool"),
        }
    }
}

impl Filter {
    /// Whether a text of this origin can be a hit.
    pub(super) fn allows(&self, origin: Origin) -> bool {
        let side = match origin {
            Origin::User => Side::User,
            Origin::Agent | Origin::Summary => Side::Agent,
            Origin::Command | Origin::Tool => Side::Tool,
        };
        self.from.is_none_or(|from| from == side)
    }

    /// Whether a text that was written then can be a hit. One with no time can be only where no
    /// period is given.
    pub(super) fn is_in_period(&self, at: Option<Timestamp>) -> bool {
        at >= self.since
    }

    /// The most that its origin can add to a hit's score.
    pub(super) fn most_points(&self) -> u32 {
        match self.from {
            None | Some(Side::User) => Origin::User.points(),
            Some(Side::Agent) => Origin::Agent.points(),
            Some(Side::Tool) => Origin::Command.points(),
        }
    }
}
