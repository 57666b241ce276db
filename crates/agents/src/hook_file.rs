//! Freeboard's entries in an agent's hook file. Every other byte of the file stays as it is.

use std::path::Path;

use freeboard_core::text::file_name;
use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
use serde_json::{Value, json};

use crate::Agent;

/// Seconds. Freeboard stops itself after two; a client's own default can be as short as one and a half.
const TIMEOUT: u64 = 5;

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
        let command = handler["command"].as_str()?;
        let (words, shell_command) = match handler["args"].as_array() {
            Some(args) => {
                ([command].into_iter().chain(args.iter().filter_map(Value::as_str)).map(String::from).collect(), None)
            }
            None => (shlex::split(command)?, Some(command.into())),
        };
        let [program, verb] = <[String; 2]>::try_from(words).ok()?;
        let ours = matches!(file_name(&program), "freeboard" | "freeboard.exe") && verb == "hook";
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

    /// The setting that keeps every hook from running, if it is on.
    pub fn switched_off_by(&self) -> Option<&'static str> {
        Some("disableAllHooks").filter(|key| self.value[key] == true)
    }

    /// Each of ours with the places of its group and of itself.
    fn entries(&self) -> impl DoubleEndedIterator<Item = ((usize, usize), InstalledHook)> {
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
        let handler = handler(program)?;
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

    /// Also removes whatever held nothing but Freeboard's hooks.
    pub fn without_hooks(&self) -> Result<String, String> {
        self.edit(|root| {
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
/// quote differently, so a path there that needs quotes does use `args`.
fn handler(program: &Path) -> Result<Value, String> {
    let path = program.to_str().ok_or("the program's path is not valid Unicode")?;
    let path = if cfg!(windows) { path.trim_start_matches(r"\\?\").replace('\\', "/") } else { path.into() };
    let quoted = shlex::try_quote(&path).map_err(|error| error.to_string())?;
    Ok(if cfg!(windows) && quoted != path {
        json!({"type": "command", "command": path, "args": ["hook"], "timeout": TIMEOUT})
    } else {
        json!({"type": "command", "command": format!("{quoted} hook"), "timeout": TIMEOUT})
    })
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
