//! An invented session that does plausible work.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::Result;
use freeboard_agents::claude_code::builder::TranscriptBuilder;
use freeboard_core::event::Tokens;
use freeboard_core::text::stable_hash;
use jiff::{SignedDuration, Timestamp};
use serde_json::json;

/// What a session is about.
pub struct Part {
    pub project: &'static str,
    pub branch: &'static str,
    pub title: &'static str,
    pub objective: &'static str,
    pub files: [&'static str; 4],
}

pub struct Actor {
    pub builder: TranscriptBuilder,
    part: &'static Part,
    root: PathBuf,
    tokens: Tokens,
    rounds: u64,
}

/// The context at the start, and again after a compaction.
const FRESH: Tokens = 24_000;
const NUDGES: [&str; 4] = ["Go on.", "Continue.", "OK, next.", "Carry on."];

impl Actor {
    pub fn new(part: &'static Part, home: &Path, minutes_ago: i64) -> Result<Self> {
        let cwd = home.join(part.project);
        fs::create_dir_all(&cwd)?;
        let hash = stable_hash(format!("{}{minutes_ago}", part.title).as_bytes());
        let id = format!("{:08x}-de30-4000-8000-{:012x}", hash as u32, hash >> 16);
        let mut builder = TranscriptBuilder::new(&id, &cwd.to_string_lossy(), ago(minutes_ago));
        builder.branch = part.branch.into();
        builder
            .title(part.title)
            .prompt(part.objective)
            .reply("I'll start by reading the code.", FRESH);
        Ok(Self {
            builder,
            part,
            root: home.join(".claude"),
            tokens: FRESH,
            rounds: 0,
        })
    }

    /// Works until the context holds `tokens` and it is `minutes_ago`, and stops in the middle of a
    /// turn.
    pub fn work(&mut self, tokens: Tokens, minutes_ago: i64) -> &mut Self {
        let rounds = (tokens.saturating_sub(self.tokens) / 3_000).max(1);
        for left in (1..=rounds).rev() {
            self.rounds += 1;
            let chance =
                stable_hash(format!("{} {}", self.rounds, self.part.title).as_bytes()) >> 32;
            let share = tokens.saturating_sub(self.tokens) / left;
            // Mostly small steps, now and then a large file.
            let growth = if left == 1 {
                share
            } else {
                share * [1, 1, 2, 1, 3, 1, 2, 13][chance as usize % 8] / 3
            };
            let file = self.part.files[(chance >> 8) as usize % self.part.files.len()];
            if self.rounds.is_multiple_of(6) {
                self.builder
                    .reply("That part is in place.", self.tokens)
                    .prompt(NUDGES[chance as usize % NUDGES.len()]);
            }
            let read =
                json!({"file_path": format!("{}/{file}", self.builder.cwd), "offset": self.rounds});
            // Only a recent session's results are looked at, so the others' are left small.
            let lines = if minutes_ago < 10 {
                growth as usize / 4
            } else {
                1
            };
            self.builder
                .tool("Read", read, &"let line = 1;\n".repeat(lines));
            self.tokens = tokens.min(self.tokens + growth);
            let spare = ago(minutes_ago)
                .duration_since(self.builder.clock)
                .as_secs();
            self.builder
                .wait(spare / left as i64 - 2)
                .at_tokens(self.tokens)
                .edit(file);
        }
        self
    }

    /// The user says something, and the agent answers.
    pub fn exchange(&mut self, prompt: &str, reply: &str) -> &mut Self {
        self.builder
            .reply("That part is in place.", self.tokens)
            .prompt(prompt)
            .reply(reply, self.tokens);
        self
    }

    pub fn pass_tests(&mut self) -> &mut Self {
        self.builder
            .fail("npm test", "Tests: 2 failed, 46 passed, 48 total")
            .edit(self.part.files[0]);
        self.builder
            .run("npm test", "Tests: 48 passed, 48 total")
            .reply("All 48 tests pass.", self.tokens);
        self
    }

    /// Compacts to a summary of the objective, the files and whatever is `kept`.
    pub fn compact(&mut self, cause: &str, kept: &str) -> &mut Self {
        let Part {
            objective, files, ..
        } = self.part;
        let files = files.join("\n   - ");
        let summary = format!(
            "1. Primary Request and Intent:\n   {objective}\n\n2. Key Points:\n   {kept}\n\n3. \
             Files and Code Sections:\n   - {files}\n\n4. Current Work:\n   The user said to carry \
             on."
        );
        self.builder.compact(cause, &summary);
        self.tokens = FRESH;
        self
    }

    pub fn subagent(&mut self, purpose: &str, tokens: Tokens) -> Result<&mut Self> {
        let folder = self
            .builder
            .path(&self.root)
            .with_extension("")
            .join("subagents");
        let name = format!("agent-{:x}", stable_hash(purpose.as_bytes()));
        let mut helper = TranscriptBuilder::new(&name, &self.builder.cwd, self.builder.clock);
        fs::create_dir_all(&folder)?;
        fs::write(
            folder.join(format!("{name}.jsonl")),
            helper.prompt(purpose).reply("Done.", tokens).take(),
        )?;
        fs::write(
            folder.join(format!("{name}.meta.json")),
            json!({"description": purpose}).to_string(),
        )?;
        Ok(self)
    }

    /// Writes what has happened, dated as if it was written then.
    pub fn save(&mut self) -> Result<&mut Self> {
        let path = self.builder.append(&self.root)?;
        File::options()
            .append(true)
            .open(path)?
            .set_modified(self.builder.clock.min(Timestamp::now()).into())?;
        Ok(self)
    }

    /// Saves, as a session that is running: `busy` or `idle`.
    pub fn stand(&mut self, status: &str) -> Result<&mut Self> {
        self.builder
            .register(&self.root, std::process::id(), status)?;
        self.save()
    }
}

fn ago(minutes: i64) -> Timestamp {
    Timestamp::now() - SignedDuration::from_mins(minutes)
}
