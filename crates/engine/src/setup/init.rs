//! The two files that a team commits: compaction instructions for the agent, and Freeboard's
//! project settings.

use anyhow::Result;
use freeboard_agents::{Agent, ClientInProject, Settings};
use pulldown_cmark::{Event, Parser, Tag};

use super::Setup;
use crate::config::PROJECT_FILE;
use crate::files::Change;
use crate::repo::Repo;
use crate::roots::own_root;

const INSTRUCTIONS: &str = "\
## Compact instructions

When you summarise this conversation, keep:

- the objective and its acceptance criteria, and the user's rules and decisions in their own words
- open tasks, and anything that waits for the user's approval
- approaches that failed, and why
- exact paths, branch names and other identifiers, and the latest test results
";

impl Setup {
    /// The changes that `init` would make to this project. What is already there is left as it is.
    pub fn plan_init(&self) -> Result<Vec<Change>> {
        let top = Repo::of(&self.context.cwd).top;
        let instructions = |text: &str| {
            let is_ours = |(event, span): (Event, std::ops::Range<usize>)| {
                matches!(event, Event::Start(Tag::Heading { .. }))
                    && text[span]
                        .to_lowercase()
                        .replace("ion i", " i")
                        .contains("compact instructions")
            };
            Ok(match text {
                _ if Parser::new(text).into_offset_iter().any(is_ours) => text.into(),
                "" => INSTRUCTIONS.into(),
                _ => format!(
                    "{text}{}\n{INSTRUCTIONS}",
                    if text.ends_with('\n') { "" } else { "\n" }
                ),
            })
        };
        let settings = |text: &str| {
            Ok(if text.is_empty() {
                include_str!("project.toml")
            } else {
                text
            }
            .into())
        };
        let client = ClientInProject {
            root: Some(&own_root(&self.context, Agent::DEFAULT)),
            version: None,
            top: &top,
            cwd: &self.context.cwd,
        };
        let file = Agent::DEFAULT.instruction_file(client, &mut Settings::default());
        Ok(vec![
            crate::instructions::plan(&file, instructions)?,
            Change::plan(&top.join(PROJECT_FILE), settings)?,
        ])
    }

    /// Makes the changes that `plan_init` gave.
    pub fn init(&self, changes: &[Change]) -> Result<()> {
        changes.iter().try_for_each(Change::apply)
    }
}
