//! Runs an installed hook as its client would, since one that reads right can still fail.

use std::path::Path;
use std::process::Command;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use freeboard_agents::{InstalledHook, Stamp};

/// A hook that is called under this session id changes nothing, and gives [`trial_answer`].
pub(crate) const TRIAL_SESSION: &str = "freeboard-doctor";
const HOOK_WAIT: Duration = Duration::from_secs(5);
/// The app asks for the hooks' state every few seconds, and a trial's outcome serves for this long.
const OUTCOME_LASTS: Duration = Duration::from_secs(60);

/// How a hook answered.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Trial {
    Answered,
    /// Something answered, but not as this version of Freeboard does.
    OtherVersion,
    /// It did not answer, for this reason.
    Failed(String),
}

/// A trial, and what it was of.
struct Remembered {
    hook: InstalledHook,
    program: Option<Stamp>,
    at: Instant,
    trial: Trial,
}

/// What this version answers to a trial.
pub(crate) fn trial_answer() -> String {
    serde_json::json!({"systemMessage": concat!("Freeboard ", env!("CARGO_PKG_VERSION"))})
        .to_string()
}

impl Trial {
    /// Runs the hook now, for the user whose `home` that is.
    pub(crate) fn of(hook: &InstalledHook, home: &Path) -> Self {
        match answer(hook, home) {
            Ok(answer) if answer.trim() == trial_answer() => Self::Answered,
            Ok(_) => Self::OtherVersion,
            Err(fault) => Self::Failed(format!("{fault:#}")),
        }
    }

    /// Runs the hook, unless it ran a moment ago and its program has the same stamp as then.
    pub(super) fn recent(hook: &InstalledHook, home: &Path) -> Self {
        static RECENT: Mutex<Vec<Remembered>> = Mutex::new(Vec::new());
        let program = hook.path(home).and_then(|path| Stamp::of(&path));
        let mut recent = RECENT.lock().unwrap();
        recent.retain(|known| known.at.elapsed() < OUTCOME_LASTS);
        let is_same = |known: &&Remembered| known.hook == *hook && known.program == program;
        if let Some(known) = recent.iter().find(is_same) {
            return known.trial.clone();
        }
        let trial = Self::of(hook, home);
        recent.push(Remembered {
            hook: hook.clone(),
            program,
            at: Instant::now(),
            trial: trial.clone(),
        });
        trial
    }
}

fn answer(hook: &InstalledHook, home: &Path) -> Result<String> {
    let payload = hook.args().protocol().sample(&hook.event, TRIAL_SESSION);
    let mut command = command(hook, cfg!(windows));
    let answer = crate::child::output(command.env("HOME", home), &payload, HOOK_WAIT)?;
    ensure!(
        !answer.trim().is_empty(),
        "it found no `freeboard` that it can run; put the program on your PATH"
    );
    Ok(answer)
}

/// Codex starts PowerShell without the user's profile, which may print.
fn command(hook: &InstalledHook, on_windows: bool) -> Command {
    let powershell = |line| ("powershell", vec!["-NoProfile", "-Command", line]);
    let (program, arguments) = match (
        hook.shell_command.as_deref(),
        hook.windows_command.as_deref(),
    ) {
        (Some(line), _) if !on_windows => ("/bin/sh", vec!["-c", line]),
        (_, Some(line)) => powershell(line),
        (Some(line), _) if line.starts_with('&') => powershell(line),
        (Some(line), _) if line.contains("PATH=") => ("bash", vec!["-c", line]),
        _ => (
            hook.program.as_str(),
            hook.arguments.iter().map(String::as_str).collect(),
        ),
    };
    let mut command = Command::new(program);
    command.args(arguments);
    command
}

#[test]
fn powershell_runs_a_hook_without_the_users_profile() {
    let hook = InstalledHook {
        event: "Stop".into(),
        program: "freeboard.exe".into(),
        arguments: vec!["hook".into()],
        shell_command: Some("& 'freeboard.exe' hook".into()),
        windows_command: None,
    };
    assert_eq!(
        command(&hook, true).get_args().next().unwrap(),
        "-NoProfile"
    );
}
