//! The commands that a client runs for Freeboard's hooks: how they are written, and how they are
//! known again.
//!
//! A command names a folder to look in first, and then the `PATH`, and ends quietly where neither
//! has the program. So it survives being synced to another machine, and a teammate without
//! Freeboard sees no error.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use freeboard_core::text::file_name;
use serde_json::{Value, json};

use crate::{Agent, HookArgs, HookSource};

/// Where installers put the program. A client that the desktop started often has none of them on
/// its `PATH`.
const USUAL_FOLDERS: &str = "$HOME/.local/bin:$HOME/.cargo/bin:/opt/homebrew/bin:/usr/local/bin:/Applications/Freeboard.app/Contents/MacOS";
/// The key of a handler under which Codex looks for its command on Windows.
pub(crate) const WINDOWS_KEY: &str = "commandWindows";
const GUARD: &str = "; command -v freeboard >/dev/null || exit 0; exec freeboard ";

/// Where a command finds the program.
#[derive(Clone, Copy)]
pub enum Location<'a> {
    /// Where it is on this machine.
    At {
        /// The program's path.
        program: &'a Path,
        /// The home folder, which a command writes as `$HOME`.
        home: &'a Path,
    },
    /// Wherever each person has installed it.
    Anywhere,
}

/// One of Freeboard's hooks, as it stands in a file.
#[derive(Clone, Debug, PartialEq)]
pub struct InstalledHook {
    /// The client's name for the event.
    pub event: String,
    /// It may start with `$HOME`, and is the bare name where the command names no folder.
    pub program: String,
    /// The program's arguments.
    pub arguments: Vec<String>,
    /// What the client gives to a shell; `None` where it runs the program directly.
    pub shell_command: Option<String>,
    /// What Codex runs on Windows in place of that, in a file that several systems share.
    pub windows_command: Option<String>,
}

impl<'a> Location<'a> {
    /// The program's path, where it is known and the system is Windows.
    fn on_windows(self, windows: bool) -> Option<&'a Path> {
        match self {
            Self::At { program, .. } if windows => Some(program),
            _ => None,
        }
    }
}

impl InstalledHook {
    /// The handler, if it runs `freeboard VERB`.
    pub(crate) fn running(verb: &str, event: &str, handler: &Value) -> Option<Self> {
        let command = handler["command"].as_str()?;
        let (mut words, shell_command): (Vec<String>, _) = match handler["args"].as_array() {
            Some(args) => (
                [command]
                    .into_iter()
                    .chain(args.iter().filter_map(Value::as_str))
                    .map(String::from)
                    .collect(),
                None,
            ),
            None => (shell_words(command)?, Some(command.into())),
        };
        let arguments = words.split_off(1.min(words.len()));
        let program = words.pop()?;
        let ours = matches!(file_name(&program), "freeboard" | "freeboard.exe")
            && arguments.first().is_some_and(|first| first == verb);
        let plain = arguments.iter().all(|word| {
            word.bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
        });
        (ours && plain).then(|| Self {
            event: event.into(),
            program,
            arguments,
            shell_command,
            windows_command: handler[WINDOWS_KEY].as_str().map(String::from),
        })
    }

    /// What its arguments say.
    pub fn args(&self) -> HookArgs {
        HookArgs::parse(&self.arguments)
    }

    /// Where else its command looks for the program. `search_path` is the `PATH`.
    pub fn other_paths(&self, home: &Path, search_path: &str) -> Vec<PathBuf> {
        if !self
            .shell_command
            .as_ref()
            .is_some_and(|command| command.contains(GUARD))
        {
            return Vec::new();
        }
        let usual = USUAL_FOLDERS
            .split(':')
            .map(|folder| home.join(folder.trim_start_matches("$HOME/")));
        std::env::split_paths(search_path)
            .chain(usual)
            .map(|folder| folder.join("freeboard"))
            .collect()
    }

    /// The program's path on this machine; `None` where the command names no folder.
    pub fn path(&self, home: &Path) -> Option<PathBuf> {
        let path = self
            .program
            .strip_prefix("$HOME/")
            .map_or_else(|| self.program.clone().into(), |rest| home.join(rest));
        Some(path).filter(|path| path.is_absolute())
    }
}

/// The program and its arguments, from any command that a release of Freeboard has written.
fn shell_words(command: &str) -> Option<Vec<String>> {
    if let Some((path, arguments)) = command
        .strip_prefix("& '")
        .and_then(|rest| rest.rsplit_once("' "))
    {
        return Some(
            [path.replace("''", "'")]
                .into_iter()
                .chain(arguments.split(' ').map(String::from))
                .collect(),
        );
    }
    let words = shlex::split(command)?;
    if let [shell, flag, script] = &words[..]
        && (shell.as_str(), flag.as_str()) == ("/bin/sh", "-c")
    {
        return shell_words(script);
    }
    let Some((search, arguments)) = command.split_once(GUARD) else {
        return Some(words);
    };
    let search = shlex::split(search)?.pop()?;
    let folder = search
        .strip_prefix("PATH=")?
        .split_once(":$PATH")
        .map(|(folder, _)| format!("{folder}/"));
    Some(
        [folder.unwrap_or_default() + "freeboard"]
            .into_iter()
            .chain(arguments.split(' ').map(String::from))
            .collect(),
    )
}

/// The handlers that Freeboard wants for one event. A session's start has one for each part of the
/// record.
pub(crate) fn handlers(
    agent: Agent,
    event: &str,
    location: Location,
    source: HookSource,
    windows: bool,
) -> Result<Vec<Value>> {
    let profile = agent.profile();
    let parts: Vec<_> = if event == "SessionStart" {
        (1..=profile.record_parts).map(Some).collect()
    } else {
        vec![None]
    };
    let handler = |part: Option<u8>| {
        let args = HookArgs {
            part,
            source,
            ..HookArgs::default()
        };
        let mut handler = command(agent, &args.words(), location, windows)?;
        handler["timeout"] = profile.hook_timeout.into();
        if let Some(key) = profile.context_limit_key
            && part.is_some()
        {
            handler[key] = 0.into();
        }
        Ok(handler)
    };
    parts.into_iter().map(handler).collect()
}

/// The handler for an agent with a protocol of its own, whose hooks always come with the rest of
/// the plugin.
pub(crate) fn of_plugin(
    agent: Agent,
    event: Option<&'static str>,
    location: Location,
) -> Result<Value> {
    command(agent, &plugin_args(agent, event), location, cfg!(windows))
}

/// The arguments of such a hook.
pub(crate) fn plugin_args(agent: Agent, event: Option<&'static str>) -> String {
    let args = HookArgs {
        part: None,
        source: HookSource::Plugin,
        agent: Some(agent),
        event,
    };
    args.words()
}

/// Windows has two shells that quote differently, so there a client that can run a program without
/// one does that.
pub(crate) fn command(
    agent: Agent,
    arguments: &str,
    location: Location,
    windows: bool,
) -> Result<Value> {
    let Some(program) = location.on_windows(windows) else {
        let mut handler = through_shell(agent, &guarded(arguments, location)?, location);
        if matches!(location, Location::Anywhere) && !agent.profile().hook_takes_args {
            handler[WINDOWS_KEY] = on_any_windows(arguments).into();
        }
        return Ok(handler);
    };
    let path = spelled(program)?
        .trim_start_matches(r"\\?\")
        .replace('\\', "/");
    Ok(if agent.profile().hook_takes_args {
        json!({
            "type": "command",
            "command": path,
            "args": arguments.split(' ').collect::<Vec<_>>(),
        })
    } else {
        json!({
            "type": "command",
            "command": format!("& '{}' {arguments}", path.replace('\'', "''")),
        })
    })
}

/// A line that PowerShell and cmd read alike. It runs the program from the `PATH`, never from the
/// session's own folder, and ends quietly where there is none.
fn on_any_windows(arguments: &str) -> String {
    format!(
        "cmd /d /c \"set NoDefaultCurrentDirectoryInExePath=1&& freeboard {arguments} 2>nul & exit \
         0\""
    )
}

/// A shell script that runs the program, and ends quietly where there is none.
pub(crate) fn guarded(arguments: &str, location: Location) -> Result<String> {
    Ok(format!(
        "PATH=\"{}\"{GUARD}{arguments}",
        search_path(location)?
    ))
}

fn through_shell(agent: Agent, script: &str, location: Location) -> Value {
    match (agent.profile().hook_takes_args, location) {
        // A teammate on Windows without Git Bash would otherwise have this run by PowerShell, and
        // its failure block the call.
        (true, Location::Anywhere) => {
            json!({"type": "command", "command": script, "shell": "bash"})
        }
        (true, _) => json!({"type": "command", "command": script}),
        // The client runs it in the user's own shell, which may be fish.
        (false, _) => {
            json!({
                "type": "command",
                "command": format!("/bin/sh -c '{}'", script.replace('\'', r"'\''")),
            })
        }
    }
}

/// As it stands between double quotes.
fn search_path(location: Location) -> Result<String> {
    let Location::At { program, home } = location else {
        return Ok(format!("$PATH:{USUAL_FOLDERS}"));
    };
    let folder = program.parent().unwrap_or(program);
    let (lead, rest) = folder
        .strip_prefix(home)
        .map_or(("", folder), |rest| ("$HOME/", rest));
    ensure!(
        !spelled(rest)?.contains(':'),
        "the program's folder has a `:` in its name, which a search path cannot hold"
    );
    let rest: String = spelled(rest)?
        .chars()
        .flat_map(|c| ["\\$`\"".contains(c).then_some('\\'), Some(c)])
        .flatten()
        .collect();
    Ok(format!("{lead}{rest}:$PATH:{USUAL_FOLDERS}"))
}

/// What stands before and after the search path in a launcher's script.
const LAUNCH_START: &str = "PATH=\"";
const LAUNCH_END: &str = "\"; exec freeboard \"$@\"";

/// Whether `launcher` gives these words for some location of the program.
pub(crate) fn is_launcher(words: &[&str]) -> bool {
    match words {
        [program] => file_name(program) == "freeboard.exe",
        ["/bin/sh", "-c", script, "freeboard"] => {
            script.starts_with(LAUNCH_START) && script.ends_with(LAUNCH_END)
        }
        _ => false,
    }
}

/// The words that start the program where no shell is given. Its own arguments follow them.
pub(crate) fn launcher(location: Location, windows: bool) -> Result<Vec<String>> {
    if let Some(program) = location.on_windows(windows) {
        return Ok(vec![spelled(program)?.trim_start_matches(r"\\?\").into()]);
    }
    let script = format!("{LAUNCH_START}{}{LAUNCH_END}", search_path(location)?);
    Ok(["/bin/sh", "-c", &script, "freeboard"]
        .map(String::from)
        .into())
}

/// A plugin's handler that shows `message` the first time that it finds no program.
pub(crate) fn notice_once(agent: Agent, message: &str) -> Value {
    let script = format!(
        "PATH=\"$PATH:{USUAL_FOLDERS}\"; command -v freeboard >/dev/null || {{ mkdir -p \
         \"$CLAUDE_PLUGIN_DATA\" && mkdir \"$CLAUDE_PLUGIN_DATA/told\" && echo '{}'; }} \
         2>/dev/null; exit 0",
        json!({"systemMessage": message})
    );
    let mut handler = through_shell(agent, &script, Location::Anywhere);
    if !agent.profile().hook_takes_args {
        handler[WINDOWS_KEY] = "exit 0".into();
    }
    handler
}

fn spelled(path: &Path) -> Result<&str> {
    path.to_str()
        .context("the program's path is not valid Unicode")
}

#[test]
fn every_command_that_is_written_is_known_again() {
    let home = Path::new("/home/jo ann");
    let places = [
        "/home/jo ann/.cargo/bin/freeboard",
        "/opt/it's \"$5\"/freeboard",
    ]
    .map(Path::new);
    for (agent, windows, program) in
        [Agent::ClaudeCode, Agent::Codex]
            .into_iter()
            .flat_map(|agent| {
                [
                    (agent, false, places[0]),
                    (agent, false, places[1]),
                    (agent, true, places[1]),
                ]
            })
    {
        let written = handlers(
            agent,
            "SessionStart",
            Location::At { program, home },
            HookSource::User,
            windows,
        )
        .unwrap();
        let hook = InstalledHook::running("hook", "SessionStart", &written[0]).unwrap();
        assert_eq!(
            hook.program.replace("$HOME", "/home/jo ann"),
            program.to_str().unwrap(),
            "{}",
            written[0]
        );
        assert_eq!(hook.args().part, Some(1));
        // On Windows a missing program must not reach a shell that turns its failure into a blocked
        // call.
        assert_eq!(
            hook.shell_command.is_none(),
            windows && agent.profile().hook_takes_args
        );
    }
}

#[test]
fn a_shared_codex_hook_has_a_command_for_windows() {
    let shared = |agent| {
        handlers(
            agent,
            "Stop",
            Location::Anywhere,
            HookSource::Project,
            false,
        )
        .unwrap()
    };
    let hook = InstalledHook::running("hook", "Stop", &shared(Agent::Codex)[0]).unwrap();
    let command = hook.windows_command.unwrap();
    assert!(
        command.contains(" freeboard hook --from project "),
        "{command}"
    );
    // One of the two shells would expand these.
    assert!(!command.contains(['$', '%']));
    assert!(shared(Agent::ClaudeCode)[0].get(WINDOWS_KEY).is_none());
}
