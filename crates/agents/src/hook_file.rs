//! Freeboard's entries in an agent's hook file. Every other byte of the file stays as it is.

use std::fmt;
use std::path::PathBuf;

use anyhow::{Context as _, Result, anyhow, bail};
use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
use serde_json::{Value, json};

use crate::hook_args::HookSource;
use crate::hook_command::{self, InstalledHook, Location};
use crate::{Agent, status_command};

const STATUS_LINE: &str = "statusLine";

/// Whether a client will run the hooks that are installed.
#[derive(Clone, Debug, PartialEq)]
pub enum Consent {
    /// It runs them.
    Given,
    /// The user has yet to approve them in the client.
    Awaited,
    /// Why not, and how to mend it.
    Refused(String),
}

/// A setting that keeps every hook from running.
pub struct Ban {
    /// The setting's name.
    pub setting: String,
    /// The file that sets it.
    pub file: PathBuf,
    /// An organisation set it, so the user cannot take it out.
    pub managed: bool,
}

impl fmt::Display for Ban {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let mend = if self.managed {
            "Ask your administrator"
        } else {
            "Remove it"
        };
        write!(
            out,
            "`{}` in {} keeps Freeboard's hooks from running. {mend}.",
            self.setting,
            self.file.display()
        )
    }
}

/// The text of a hook file that the client would accept.
pub struct HookFile {
    text: String,
    value: Value,
}

impl HookFile {
    /// The error says what is wrong and where.
    pub fn parse(text: &str) -> Result<Self> {
        let text = if text.trim().is_empty() { "{}\n" } else { text };
        let value: Value = serde_json::from_str(text)?;
        let wrong = |key: &str, shape: &str| {
            Err(anyhow!(
                "{key} must be {shape}, or the client ignores the whole file"
            ))
        };
        if !value.is_object() {
            return wrong("the top level", "an object");
        }
        if value.get("hooks").is_some_and(|hooks| !hooks.is_object()) {
            return wrong("`hooks`", "an object");
        }
        let is_group = |group: &Value| {
            group["hooks"]
                .as_array()
                .is_some_and(|handlers| handlers.iter().all(Value::is_object))
        };
        for (event, groups) in value["hooks"].as_object().into_iter().flatten() {
            if !groups
                .as_array()
                .is_some_and(|groups| groups.iter().all(is_group))
            {
                return wrong(
                    &format!("`hooks.{event}`"),
                    "a list of objects that each have a `hooks` list",
                );
            }
        }
        Ok(Self {
            text: text.into(),
            value,
        })
    }

    /// Freeboard's hooks in it.
    pub fn installed(&self) -> Vec<InstalledHook> {
        self.entries().map(|(_, hook)| hook).collect()
    }

    pub(crate) fn setting(&self, key: &str) -> Option<&Value> {
        self.value.get(key)
    }

    pub(crate) fn keys(&self) -> impl Iterator<Item = &str> {
        self.value
            .as_object()
            .into_iter()
            .flatten()
            .map(|(key, _)| key.as_str())
    }

    pub(crate) fn group(&self, event: &str, index: usize) -> &Value {
        &self.value["hooks"][event][index]
    }

    /// Each of ours with the places of its group and of itself.
    pub(crate) fn entries(
        &self,
    ) -> impl DoubleEndedIterator<Item = ((usize, usize), InstalledHook)> {
        let mut found = Vec::new();
        for (event, groups) in self.value["hooks"].as_object().into_iter().flatten() {
            for (group, handlers) in groups.as_array().into_iter().flatten().enumerate() {
                for (place, handler) in handlers["hooks"]
                    .as_array()
                    .into_iter()
                    .flatten()
                    .enumerate()
                {
                    found.extend(
                        InstalledHook::running("hook", event, handler)
                            .map(|hook| ((group, place), hook)),
                    );
                }
            }
        }
        found.into_iter()
    }

    /// The file with a hook for each of the agent's events. One that is there keeps its place, and
    /// its bytes too unless its command is out of date.
    pub fn with_hooks(
        &self,
        agent: Agent,
        location: Location,
        source: HookSource,
    ) -> Result<String> {
        let wanted = |event: &&'static str| {
            Ok((
                *event,
                hook_command::handlers(agent, event, location, source, cfg!(windows))?,
            ))
        };
        let wanted: Vec<_> = agent
            .profile()
            .hook_events
            .iter()
            .map(wanted)
            .collect::<Result<_>>()?;
        self.edit(|root| {
            root.ensure_multiline();
            let hooks = root.object_value_or_set("hooks");
            for (event, handlers) in wanted {
                let groups = hooks.array_value_or_set(event);
                let mut handlers = handlers.into_iter();
                for (((group, place), hook), handler) in self
                    .entries()
                    .filter(|(_, hook)| hook.event == event)
                    .zip(&mut handlers)
                {
                    if Some(hook) != InstalledHook::running("hook", event, &handler) {
                        let held = groups
                            .elements()
                            .get(group)?
                            .as_object()?
                            .array_value("hooks")?;
                        held.elements()
                            .get(place)?
                            .as_object()?
                            .replace_with(input(&handler));
                    }
                }
                if handlers.len() > 0 {
                    groups.append(input(&json!({"hooks": handlers.as_slice()})));
                }
            }
            Some(())
        })
    }

    fn our_status_line(&self) -> Option<InstalledHook> {
        InstalledHook::running("statusline", STATUS_LINE, &self.value[STATUS_LINE])
    }

    fn status_command(&self) -> Option<&str> {
        self.value[STATUS_LINE]["command"].as_str()
    }

    /// The file's text with Freeboard's status line in it. A line of the user's own stays, and
    /// Freeboard's goes under it.
    pub fn with_status_line(&self, location: Location) -> Result<String> {
        let words = self
            .our_status_line()
            .map_or("statusline".into(), |line| line.arguments.join(" "));
        // A status line always goes through a shell, which on Windows is Git Bash.
        let ours = match location {
            Location::At { program, .. } if cfg!(windows) => {
                let path = program
                    .to_string_lossy()
                    .trim_start_matches(r"\\?\")
                    .replace('\\', "/");
                format!("{} {words}", shlex::try_quote(&path)?)
            }
            _ => hook_command::guarded(&words, location)?,
        };
        let command = match self.status_command() {
            None if self.value[STATUS_LINE].is_null() => ours,
            None => {
                bail!("`{STATUS_LINE}` has no `command`, so there is no line to add to");
            }
            Some(_) if self.our_status_line().is_some() => ours,
            Some(held) => match status_command::own_part(held) {
                Some(own) => status_command::join(&own, &ours),
                None if held.contains("freeboard statusline") => held.into(),
                None => status_command::join(held, &ours),
            },
        };
        if self.status_command() == Some(&command) {
            return Ok(self.text.clone());
        }
        self.edit(|root| {
            let line = input(&json!({"type": "command", "command": command}));
            match root.get(STATUS_LINE) {
                Some(_) if self.status_command().is_some() => set_status_command(root, command)?,
                Some(unset) => unset.set_value(line),
                None => {
                    root.ensure_multiline();
                    root.append(STATUS_LINE, line);
                }
            }
            Some(())
        })
    }

    /// Also takes out Freeboard's status line, and whatever held nothing but its hooks.
    pub fn without_hooks(&self) -> Result<String> {
        self.edit(|root| {
            if self.our_status_line().is_some() {
                root.get(STATUS_LINE)?.remove();
            } else if let Some(own) = self.status_command().and_then(status_command::own_part) {
                set_status_command(root, own)?;
            }
            for ((group, place), hook) in self.entries().rev() {
                let hooks = root.object_value("hooks")?;
                let groups = hooks.array_value(&hook.event)?;
                let group = groups.elements().get(group)?.as_object()?;
                let handlers = group.array_value("hooks")?.elements();
                match (
                    handlers.len(),
                    groups.elements().len(),
                    hooks.properties().len(),
                ) {
                    (1, 1, 1) => root.get("hooks")?.remove(),
                    (1, 1, _) => hooks.get(&hook.event)?.remove(),
                    (1, ..) => group.remove(),
                    _ => handlers.get(place)?.clone().remove(),
                }
            }
            Some(())
        })
    }

    fn edit(&self, change: impl FnOnce(&CstObject) -> Option<()>) -> Result<String> {
        let tree = CstRootNode::parse(&self.text, &Default::default())?;
        change(&tree.object_value_or_set()).context("a key appears twice in it")?;
        Self::parse(&tree.to_string()).map(|checked| checked.text)
    }
}

fn set_status_command(root: &CstObject, command: String) -> Option<()> {
    root.object_value(STATUS_LINE)?
        .get("command")
        .map(|held| held.set_value(CstInputValue::String(command)))
}

/// A value in the form in which it is put into a syntax tree.
pub(crate) fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(fields) => CstInputValue::Object(
            fields
                .iter()
                .map(|(key, v)| (key.clone(), input(v)))
                .collect(),
        ),
    }
}
