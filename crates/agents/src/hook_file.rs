//! Freeboard's entries in an agent's hook file. Every other byte of the file stays as it is.

use std::path::Path;

use freeboard_core::text::file_name;
use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
use serde_json::{Value, json};

use crate::Agent;

const STATUS_LINE: &str = "statusLine";

/// Whether a client will run the hooks that are installed.
#[derive(Clone, Debug, PartialEq)]
pub enum Consent {
    Given,
    /// The user has yet to approve them in the client.
    Awaited,
    /// Why not, and how to mend it.
    Refused(String),
}

/// One of Freeboard's hooks, as it stands in a file.
#[derive(Clone, Debug, PartialEq)]
pub struct InstalledHook {
    pub event: String,
    pub program: String,
    /// What the client gives to a shell; `None` where it runs the program directly.
    pub shell_command: Option<String>,
}

impl InstalledHook {
    fn of(event: &str, handler: &Value) -> Option<Self> {
        Self::running("hook", event, handler)
    }

    fn running(wanted: &str, event: &str, handler: &Value) -> Option<Self> {
        let command = handler["command"].as_str()?;
        let (words, shell_command) = match handler["args"].as_array() {
            Some(args) => {
                ([command].into_iter().chain(args.iter().filter_map(Value::as_str)).map(String::from).collect(), None)
            }
            None => (shlex::split(command)?, Some(command.into())),
        };
        let [program, verb] = <[String; 2]>::try_from(words).ok()?;
        let ours = matches!(file_name(&program), "freeboard" | "freeboard.exe") && verb == wanted;
        ours.then(|| Self { event: event.into(), program, shell_command })
    }
}

/// The text of a hook file that the client would accept.
pub struct HookFile {
    text: String,
    value: Value,
}

impl HookFile {
    /// The error says what is wrong and where.
    pub fn parse(text: &str) -> Result<Self, String> {
        let text = if text.trim().is_empty() { "{}\n" } else { text };
        let value: Value = serde_json::from_str(text).map_err(|error| error.to_string())?;
        let wrong =
            |key: &str, shape: &str| Err(format!("{key} must be {shape}, or the client ignores the whole file"));
        if !value.is_object() {
            return wrong("the top level", "an object");
        }
        if value.get("hooks").is_some_and(|hooks| !hooks.is_object()) {
            return wrong("`hooks`", "an object");
        }
        let is_group =
            |group: &Value| group["hooks"].as_array().is_some_and(|handlers| handlers.iter().all(Value::is_object));
        for (event, groups) in value["hooks"].as_object().into_iter().flatten() {
            if !groups.as_array().is_some_and(|groups| groups.iter().all(is_group)) {
                return wrong(&format!("`hooks.{event}`"), "a list of objects that each have a `hooks` list");
            }
        }
        Ok(Self { text: text.into(), value })
    }

    pub fn installed(&self) -> Vec<InstalledHook> {
        self.entries().map(|(_, hook)| hook).collect()
    }

    pub(crate) fn is_on(&self, key: &str) -> bool {
        self.value[key] == true
    }

    pub(crate) fn keys(&self) -> impl Iterator<Item = &str> {
        self.value.as_object().into_iter().flatten().map(|(key, _)| key.as_str())
    }

    pub(crate) fn group(&self, event: &str, index: usize) -> &Value {
        &self.value["hooks"][event][index]
    }

    /// Each of ours with the places of its group and of itself.
    pub(crate) fn entries(&self) -> impl DoubleEndedIterator<Item = ((usize, usize), InstalledHook)> {
        let mut found = Vec::new();
        for (event, groups) in self.value["hooks"].as_object().into_iter().flatten() {
            for (group, handlers) in groups.as_array().into_iter().flatten().enumerate() {
                for (place, handler) in handlers["hooks"].as_array().into_iter().flatten().enumerate() {
                    found.extend(InstalledHook::of(event, handler).map(|hook| ((group, place), hook)));
                }
            }
        }
        found.into_iter()
    }

    /// The file with a hook for each of the agent's events. One that is there keeps its place, and its bytes too unless
    /// the program has moved.
    pub fn with_hooks(&self, agent: Agent, program: &Path) -> Result<String, String> {
        let handler = handler(agent, program)?;
        self.edit(|root| {
            root.ensure_multiline();
            let hooks = root.object_value_or_set("hooks");
            for event in agent.profile().hook_events {
                let groups = hooks.array_value_or_set(event);
                let mut ours = self.entries().filter(|(_, hook)| hook.event == *event).peekable();
                if ours.peek().is_none() {
                    groups.append(input(&json!({"hooks": [handler]})));
                }
                for ((group, place), _) in
                    ours.filter(|(_, hook)| Some(hook) != InstalledHook::of(event, &handler).as_ref())
                {
                    let handlers = groups.elements().get(group)?.as_object()?.array_value("hooks")?;
                    handlers.elements().get(place)?.as_object()?.replace_with(input(&handler));
                }
            }
            Some(())
        })
    }

    fn has_our_status_line(&self) -> bool {
        InstalledHook::running("statusline", STATUS_LINE, &self.value[STATUS_LINE]).is_some()
    }

    /// Refuses to replace a status line of the user's own.
    pub fn with_status_line(&self, program: &Path) -> Result<String, String> {
        if !self.value[STATUS_LINE].is_null() && !self.has_our_status_line() {
            return Err(
                "you have a status line. To add Freeboard's to it, pipe its input to `freeboard statusline`".into()
            );
        }
        let command = format!("{} statusline", spellings(program)?.1);
        if self.value[STATUS_LINE]["command"] == command {
            return Ok(self.text.clone());
        }
        self.edit(|root| {
            root.ensure_multiline();
            let line = input(&json!({"type": "command", "command": command}));
            match root.get(STATUS_LINE) {
                Some(moved) => moved.set_value(line),
                None => drop(root.append(STATUS_LINE, line)),
            }
            Some(())
        })
    }

    /// Also removes Freeboard's status line, and whatever held nothing but its hooks.
    pub fn without_hooks(&self) -> Result<String, String> {
        self.edit(|root| {
            if self.has_our_status_line() {
                root.get(STATUS_LINE)?.remove();
            }
            for ((group, place), hook) in self.entries().rev() {
                let hooks = root.object_value("hooks")?;
                let groups = hooks.array_value(&hook.event)?;
                let group = groups.elements().get(group)?.as_object()?;
                let handlers = group.array_value("hooks")?.elements();
                match (handlers.len(), groups.elements().len(), hooks.properties().len()) {
                    (1, 1, 1) => root.get("hooks")?.remove(),
                    (1, 1, _) => hooks.get(&hook.event)?.remove(),
                    (1, ..) => group.remove(),
                    _ => handlers.get(place)?.clone().remove(),
                }
            }
            Some(())
        })
    }

    fn edit(&self, change: impl FnOnce(&CstObject) -> Option<()>) -> Result<String, String> {
        let tree = CstRootNode::parse(&self.text, &Default::default()).map_err(|error| error.to_string())?;
        change(&tree.object_value_or_set()).ok_or("a key appears twice in it")?;
        Self::parse(&tree.to_string()).map(|checked| checked.text)
    }
}

/// Through a shell, since a client too old for `args` would run the program without them. Windows has two shells that
/// quote differently, so a path there that needs quotes does use `args` where the client has them.
fn handler(agent: Agent, program: &Path) -> Result<Value, String> {
    let ((path, quoted), timeout) = (spellings(program)?, agent.profile().hook_timeout);
    let awkward = cfg!(windows) && quoted != path;
    Ok(match agent {
        Agent::ClaudeCode if awkward => {
            json!({"type": "command", "command": path, "args": ["hook"], "timeout": timeout})
        }
        _ if awkward => json!({"type": "command", "command": format!("\"{path}\" hook"), "timeout": timeout}),
        _ => json!({"type": "command", "command": format!("{quoted} hook"), "timeout": timeout}),
    })
}

/// The program's path, bare and as one word of a POSIX shell.
fn spellings(program: &Path) -> Result<(String, String), String> {
    let path = program.to_str().ok_or("the program's path is not valid Unicode")?;
    let path = if cfg!(windows) { path.trim_start_matches(r"\\?\").replace('\\', "/") } else { path.into() };
    let quoted = shlex::try_quote(&path).map_err(|error| error.to_string())?.into_owned();
    Ok((path, quoted))
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(fields) => CstInputValue::Object(fields.iter().map(|(key, v)| (key.clone(), input(v))).collect()),
    }
}
