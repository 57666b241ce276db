use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use freeboard_agents::claude_code::builder::TranscriptBuilder;
use jiff::{SignedDuration, Timestamp};
use serde_json::Value;
use tempfile::TempDir;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_freeboard");

/// A home with Claude Code's folder in it and one project, `shop`, where commands run.
pub struct Sandbox {
    _folder: TempDir,
    pub home: PathBuf,
    pub root: PathBuf,
    /// `FREEBOARD_HOME`.
    pub own: PathBuf,
    pub project: PathBuf,
    pub variables: Vec<(&'static str, String)>,
}

#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Ran {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{}{}", self.out, self.err);
        self
    }

    /// On either stream.
    #[track_caller]
    pub fn says(self, words: &str) -> Self {
        assert!(
            self.out.contains(words) || self.err.contains(words),
            "no `{words}` in:\n{}{}",
            self.out,
            self.err
        );
        self
    }
}

impl Sandbox {
    pub fn new() -> Self {
        let folder = TempDir::new().unwrap();
        // Every test meets a space and an accent in its paths.
        let home = folder.path().join("café home");
        let root = home.join(".claude");
        let own = home.join("freeboard");
        let project = home.join("shop");
        fs::create_dir_all(&project).unwrap();
        Self {
            _folder: folder,
            home,
            root,
            own,
            project,
            variables: Vec::new(),
        }
    }

    /// A session in the project that began ten minutes ago.
    pub fn builder(&self, id: &str) -> TranscriptBuilder {
        TranscriptBuilder::new(
            id,
            self.project.to_str().unwrap(),
            Timestamp::now() - SignedDuration::from_mins(10),
        )
    }

    pub fn save(&self, builder: &mut TranscriptBuilder) -> PathBuf {
        builder.append(&self.root).unwrap()
    }

    pub fn add_codex_recording(&self, name: &str) {
        let recording = checkout().join("tests/recordings/codex").join(name);
        copy_tree(&recording, &self.home.join(".codex"), &|text| text);
    }

    pub fn write(&self, path: impl AsRef<Path>, text: impl AsRef<[u8]>) -> PathBuf {
        let path = self.home.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text).unwrap();
        path
    }

    pub fn read(&self, path: impl AsRef<Path>) -> String {
        fs::read_to_string(self.home.join(path)).unwrap()
    }

    pub fn configure(&self, text: &str) {
        self.write(self.own.join("config.toml"), text);
    }

    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>, args: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(args).current_dir(&self.project).env_clear();
        command.envs(
            ["PATH", "SYSTEMROOT"]
                .iter()
                .filter_map(|name| Some((name, std::env::var_os(name)?))),
        );
        command
            .env("HOME", &self.home)
            .env("USERPROFILE", &self.home)
            .env("FREEBOARD_HOME", &self.own);
        command.env("FREEBOARD_SYSTEM_ROOT", self.home.join("system"));
        // `doctor` would otherwise ask the desktop of whoever runs the tests.
        command.env("DBUS_SESSION_BUS_ADDRESS", "disabled:");
        command.envs(self.variables.iter().cloned());
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    pub fn run(&self, args: &[&str]) -> Ran {
        self.run_with(args, "")
    }

    pub fn run_with(&self, args: &[&str], input: impl AsRef<[u8]>) -> Ran {
        finish(self.command(PROGRAM, args), input.as_ref())
    }

    /// Calls a hook for the session as Claude Code would, with these further fields.
    #[track_caller]
    pub fn hook(&self, builder: &TranscriptBuilder, event: &str, fields: Value) -> Ran {
        self.hook_with(&[], builder, event, fields)
    }

    /// The same, with these arguments after `hook`.
    #[track_caller]
    pub fn hook_with(
        &self,
        args: &[&str],
        builder: &TranscriptBuilder,
        event: &str,
        mut fields: Value,
    ) -> Ran {
        let common = [
            ("hook_event_name", event),
            ("session_id", &builder.id),
            ("cwd", &builder.cwd),
        ];
        common
            .into_iter()
            .for_each(|(name, value)| fields[name] = value.into());
        fields["transcript_path"] = builder.path(&self.root).to_str().into();
        self.run_with(&[&["hook"], args].concat(), fields.to_string())
            .exits(0)
    }

    /// The session's entry in `check --json`.
    #[track_caller]
    pub fn session(&self, id: &str) -> Value {
        let report = self.run(&["check", "--json"]).json();
        let found = report["sessions"]
            .as_array()
            .unwrap()
            .iter()
            .find(|session| session["id"] == id);
        found
            .unwrap_or_else(|| panic!("no session {id} in {report:#}"))
            .clone()
    }
}

/// What a hook's output gives the model.
pub fn context_of(ran: &Ran) -> String {
    if ran.out.is_empty() {
        return String::new();
    }
    ran.json()["hookSpecificOutput"]["additionalContext"]
        .as_str()
        .unwrap_or_default()
        .into()
}

pub fn finish(mut command: Command, input: &[u8]) -> Ran {
    let mut child = command.spawn().unwrap();
    child.stdin.take().unwrap().write_all(input).ok();
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Ran {
        code: output.status.code().unwrap_or(-1),
        out: text(output.stdout),
        err: text(output.stderr),
    }
}

pub fn checkout() -> PathBuf {
    std::path::absolute(Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")).unwrap()
}

pub fn recordings(agent: &str) -> Vec<PathBuf> {
    let folder = checkout().join("tests/recordings").join(agent);
    fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.is_dir())
        .collect()
}

/// Copies a tree, passing each file's text through `change`.
pub fn copy_tree(from: &Path, to: &Path, change: &impl Fn(String) -> String) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).into_iter().flatten().map(Result::unwrap) {
        let target = to.join(entry.file_name());
        if entry.path().is_dir() {
            copy_tree(&entry.path(), &target, change);
        } else {
            fs::write(target, change(fs::read_to_string(entry.path()).unwrap())).unwrap();
        }
    }
}
