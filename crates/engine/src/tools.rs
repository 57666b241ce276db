//! The agent's tools. They need no prompt because they are confined: they read only the calling session's repository,
//! and write only the agent's notes.

use std::sync::Arc;

use anyhow::{Context as _, Result, ensure};
use freeboard_agents::{Agent, Transcript};
use freeboard_core::event::Line;
use freeboard_core::text::{counted, grouped};
use freeboard_memory::{Kind, Speaker};
use serde::Deserialize;

use crate::context::Context;
use crate::conversation::Conversations;
use crate::memory::Memory;
use crate::repo::Repo;
use crate::search::{Hit, OPENING, Scope, Search};
use crate::sessions::{Flags, Intent, Sessions, repository_of};

const HITS: usize = 8;
/// In bytes. Codex cuts the middle out of a longer tool output.
const PIECE: usize = 9_000;

/// `from` names another session of the repository by its id or the start of it.
#[derive(Debug, Deserialize)]
#[serde(tag = "name", content = "arguments", rename_all = "snake_case")]
pub enum ToolCall {
    Search {
        query: String,
        #[serde(default)]
        project: bool,
    },
    Read {
        line: Line,
        from: Option<String>,
        #[serde(default)]
        offset: usize,
    },
    State {
        from: Option<String>,
        #[serde(default)]
        offset: usize,
    },
    Note {
        text: String,
    },
    Context {},
}

/// What says which session is calling.
pub enum Caller {
    /// The client named it, where the model cannot.
    Stated(String),
    /// An argument names it. A hook adds that, but without the hook the model could.
    Claimed(String),
    Unnamed,
}

#[derive(Clone)]
pub struct AgentTools {
    pub(crate) context: Arc<Context>,
    pub(crate) sessions: Sessions,
    pub(crate) memory: Memory,
    pub(crate) conversations: Conversations,
    pub(crate) search: Search,
}

impl AgentTools {
    pub fn call(&self, caller: &Caller, call: ToolCall) -> Result<String> {
        let own = self.own_session(caller)?;
        match call {
            ToolCall::Search { query, project } => self.search(own, &query, project),
            ToolCall::Read { line, from, offset } => piece(
                &self
                    .conversations
                    .entry_markdown(&self.sibling(own, from)?, line)?,
                offset,
            ),
            ToolCall::State { from, offset } => piece(
                &self.memory.handoff(&self.sibling(own, from)?)?.markdown,
                offset,
            ),
            ToolCall::Note { text } => {
                let note = self.memory.pin(&own, &text, Kind::Note, Speaker::Agent)?;
                Ok(format!(
                    "Kept as your note {}. It comes back after each compaction.",
                    note.id
                ))
            }
            ToolCall::Context {} => self.fullness(&own),
        }
    }

    fn own_session(&self, caller: &Caller) -> Result<Transcript> {
        match caller {
            Caller::Stated(id) => self.sessions.with_id(id, |transcript| transcript.id == *id),
            Caller::Claimed(id) => {
                let started_with =
                    |agent: &Agent| self.context.variable(agent.profile().session_variable);
                let first = Agent::ALL.iter().find_map(started_with);
                let first = first.and_then(|id| {
                    self.sessions
                        .with_id(id, |transcript| transcript.id == id)
                        .ok()
                });
                let here = [
                    Some(Repo::of(&self.context.cwd).key()),
                    first.as_ref().and_then(repository_of),
                ];
                let is_here = |transcript: &Transcript| {
                    repository_of(transcript).is_some_and(|key| here.contains(&Some(key)))
                };
                let found = self
                    .sessions
                    .with_id(id, |transcript| transcript.id == *id && is_here(transcript));
                found
                    .ok()
                    .context("the calling session has no transcript in this repository yet")
            }
            Caller::Unnamed => self.sessions.locate(None, Intent::Write),
        }
    }

    fn sibling(&self, own: Transcript, name: Option<String>) -> Result<Transcript> {
        let Some(name) = name.filter(|name| !name.trim().is_empty()) else {
            return Ok(own);
        };
        let repository = repository_of(&own);
        let found = self.sessions.with_id(name.trim(), |other| {
            repository.is_some() && repository_of(other) == repository
        });
        found.context("only this repository's sessions can be read")
    }

    /// A session with no hit is searched again with the rest of its repository.
    fn search(&self, own: Transcript, query: &str, project: bool) -> Result<String> {
        let mut hits = Vec::new();
        if !project {
            let found = self
                .search
                .find(&Scope::Session(own.clone()), query, HITS)?;
            hits = found
                .excerpts
                .into_iter()
                .chain(found.present)
                .take(HITS)
                .collect();
        }
        if hits.is_empty() {
            let repository = repository_of(&own).context("this session has no repository")?;
            hits = self
                .search
                .find(&Scope::Repository(repository.into()), query, HITS)?
                .excerpts;
        }
        if hits.is_empty() {
            return Ok("Nothing in this repository's sessions has those words.".into());
        }
        let row = |hit: &Hit| {
            let from = if hit.session == own.id {
                String::new()
            } else {
                format!(", from {}", hit.session)
            };
            format!("- {}{from}: {}", hit.source(), hit.excerpt.text)
        };
        let rows: Vec<_> = hits.iter().map(row).collect();
        Ok(format!(
            "{OPENING} `read` gives a line whole.\n{}",
            rows.join("\n")
        ))
    }

    fn fullness(&self, own: &Transcript) -> Result<String> {
        let view = self.sessions.current(own, Flags::default())?.0.view;
        let (used, about) = (
            view.tokens + view.pending,
            if view.estimated { "About " } else { "" },
        );
        let forecast = view
            .forecast
            .map(|forecast| format!(" ({})", forecast.text))
            .unwrap_or_default();
        Ok(format!(
            "{about}{} tokens are in use: {}% of the trigger, {}. {} are left{forecast}. {} so far.",
            grouped(used),
            view.percent,
            grouped(view.trigger),
            grouped(view.trigger.saturating_sub(used)),
            counted(view.compactions as usize, "compaction"),
        ))
    }
}

fn piece(text: &str, offset: usize) -> Result<String> {
    ensure!(
        offset < text.len(),
        "the text ends at offset {}",
        text.len()
    );
    let start = text.floor_char_boundary(offset);
    let mut end = text.floor_char_boundary(start + PIECE);
    if end == text.len() {
        return Ok(format!("{OPENING}\n{}", &text[start..]));
    }
    end = text[start..end]
        .rfind('\n')
        .filter(|at| *at > PIECE / 2)
        .map_or(end, |at| start + at + 1);
    Ok(format!(
        "{OPENING}\n{}\n[Call again with offset {end} for the rest, up to {}.]",
        &text[start..end],
        text.len()
    ))
}
