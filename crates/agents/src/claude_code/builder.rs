//! Writes invented sessions in Claude Code's format, for the demo, the tests and the benchmarks.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use freeboard_core::event::Tokens;
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

/// Records gather in `text` until `append` or `take` hands them over. Each is a second after the
/// one before.
#[derive(Clone, Debug)]
pub struct TranscriptBuilder {
    /// The session's id.
    pub id: String,
    /// The folder in which it works.
    pub cwd: String,
    /// Its git branch.
    pub branch: String,
    /// The model of its replies.
    pub model: String,
    /// The client's version.
    pub version: String,
    /// `cli`, or `sdk-cli` for a `-p` run.
    pub entrypoint: String,
    /// The time of the next record.
    pub clock: Timestamp,
    /// The uuid that the next record hangs on. Set it back to rewind.
    pub parent: Option<String>,
    text: String,
    count: u64,
    tokens: Tokens,
}

impl TranscriptBuilder {
    /// A session with no records, which begins at `clock`.
    pub fn new(id: &str, cwd: &str, clock: Timestamp) -> Self {
        Self {
            id: id.into(),
            cwd: cwd.into(),
            branch: "main".into(),
            model: super::models::DEFAULT.into(),
            version: "2.1.358".into(),
            entrypoint: "cli".into(),
            clock,
            parent: None,
            text: String::new(),
            count: 0,
            tokens: 20_000,
        }
    }

    /// Any record, as it is.
    pub fn raw(&mut self, record: &Value) -> &mut Self {
        self.text.push_str(&format!("{record}\n"));
        self
    }

    /// Any record, with the fields of the chain added where it lacks them.
    pub fn chained(&mut self, mut record: Value) -> &mut Self {
        self.count += 1;
        self.clock += SignedDuration::from_secs(1);
        let uuid = format!("{}-{:012}", self.id, self.count);
        let chain = json!({
            "parentUuid": self.parent.replace(uuid.clone()), "isSidechain": false, "uuid": uuid,
            "timestamp": self.clock, "userType": "external",
            "entrypoint": self.entrypoint, "cwd": self.cwd,
            "sessionId": self.id, "version": self.version, "gitBranch": self.branch,
        });
        if let (Some(record), Value::Object(chain)) = (record.as_object_mut(), chain) {
            chain
                .into_iter()
                .for_each(|(key, value)| _ = record.entry(key).or_insert(value));
        }
        self.raw(&record)
    }

    /// Lets time pass.
    pub fn wait(&mut self, seconds: i64) -> &mut Self {
        self.clock += SignedDuration::from_secs(seconds);
        self
    }

    /// Adds a generated title.
    pub fn title(&mut self, title: &str) -> &mut Self {
        self.raw(&json!({"type": "ai-title", "aiTitle": title, "sessionId": self.id}))
    }

    /// The user starts a turn.
    pub fn prompt(&mut self, text: &str) -> &mut Self {
        let message = json!({"role": "user", "content": text});
        self.chained(json!({
            "type": "user",
            "message": message,
            "origin": {"kind": "human"},
            "promptSource": "typed",
        }))
    }

    /// The user types while the agent works.
    pub fn mid_turn(&mut self, text: &str) -> &mut Self {
        self.attach(json!({"type": "queued_command", "prompt": text, "origin": {"kind": "human"}}))
    }

    /// Text that a hook gave the model.
    pub fn injected(&mut self, text: &str) -> &mut Self {
        self.attach(json!({"type": "hook_additional_context", "content": [text]}))
    }

    /// Adds an attachment record.
    pub fn attach(&mut self, attachment: Value) -> &mut Self {
        self.chained(json!({"type": "attachment", "attachment": attachment}))
    }

    /// The context size of the replies that follow.
    pub fn at_tokens(&mut self, tokens: Tokens) -> &mut Self {
        self.tokens = tokens;
        self
    }

    /// A reply that ends the turn.
    pub fn reply(&mut self, text: &str, tokens: Tokens) -> &mut Self {
        self.at_tokens(tokens)
            .assistant(json!({"type": "text", "text": text}), "end_turn")
    }

    /// The error with which the API ended the turn.
    pub fn api_error(&mut self, words: &str) -> &mut Self {
        let content = json!([{"type": "text", "text": words}]);
        let message = json!({"role": "assistant", "model": "<synthetic>", "content": content});
        self.chained(json!({"type": "assistant", "message": message, "isApiErrorMessage": true}))
    }

    /// Prose in the middle of a turn.
    pub fn say(&mut self, text: &str) -> &mut Self {
        self.assistant(json!({"type": "text", "text": text}), "tool_use")
    }

    /// A call that has no result yet.
    pub fn call(&mut self, tool: &str, input: Value) -> &mut Self {
        let id = format!("toolu_{}", self.count + 1);
        self.assistant(
            json!({"type": "tool_use", "id": id, "name": tool, "input": input}),
            "tool_use",
        )
    }

    /// The id of the call just before.
    pub fn call_id(&self) -> String {
        format!("toolu_{}", self.count)
    }

    /// The result of the call just before; `details` is the client's `toolUseResult`.
    pub fn result(&mut self, output: &str, is_error: bool, details: Value) -> &mut Self {
        let id = self.call_id();
        let block = json!({
            "tool_use_id": id,
            "type": "tool_result",
            "content": output,
            "is_error": is_error,
        });
        self.chained(json!({
            "type": "user",
            "message": {"role": "user", "content": [block]},
            "toolUseResult": details,
        }))
    }

    /// A call and its successful result.
    pub fn tool(&mut self, tool: &str, input: Value, output: &str) -> &mut Self {
        self.call(tool, input).result(output, false, json!({}))
    }

    /// A command that succeeds.
    pub fn run(&mut self, command: &str, output: &str) -> &mut Self {
        self.tool("Bash", json!({"command": command}), output)
    }

    /// A command that fails.
    pub fn fail(&mut self, command: &str, output: &str) -> &mut Self {
        self.call("Bash", json!({"command": command})).result(
            &format!("Exit code 1\n{output}"),
            true,
            json!({}),
        )
    }

    /// The agent reads a file.
    pub fn read(&mut self, path: &str, content: &str) -> &mut Self {
        self.tool(
            "Read",
            json!({"file_path": format!("{}/{path}", self.cwd)}),
            content,
        )
    }

    /// The agent edits a file.
    pub fn edit(&mut self, path: &str) -> &mut Self {
        self.tool(
            "Edit",
            json!({"file_path": format!("{}/{path}", self.cwd)}),
            "The file has been updated.",
        )
    }

    /// `cause` is `auto` or `manual`.
    pub fn boundary(&mut self, cause: &str) -> &mut Self {
        let metadata = json!({"trigger": cause, "preTokens": self.tokens, "postTokens": 2_700});
        let parent = self.parent.take();
        self.chained(json!({
            "type": "system", "subtype": "compact_boundary", "logicalParentUuid": parent,
            "compactMetadata": metadata,
        }))
    }

    /// Adds a compaction's summary.
    pub fn summary(&mut self, summary: &str) -> &mut Self {
        let text = format!(
            "This session is being continued from a previous conversation.\n\nSummary:\n{summary}"
        );
        self.chained(json!({
            "type": "user",
            "message": {"role": "user", "content": text},
            "isCompactSummary": true,
        }))
    }

    /// A whole compaction: its boundary and its summary.
    pub fn compact(&mut self, cause: &str, summary: &str) -> &mut Self {
        self.boundary(cause).summary(summary)
    }

    fn assistant(&mut self, block: Value, stop_reason: &str) -> &mut Self {
        let usage = json!({
            "input_tokens": 10, "cache_creation_input_tokens": 500,
            "cache_read_input_tokens": self.tokens.saturating_sub(610), "output_tokens": 100,
        });
        let message = json!({
            "id": format!("msg_{}", self.count), "role": "assistant",
            "model": self.model.trim_end_matches("[1m]"),
            "content": [block], "stop_reason": stop_reason, "usage": usage,
        });
        self.chained(json!({"type": "assistant", "message": message, "requestedModel": self.model}))
    }

    /// Gives the lines that have not been taken or written yet.
    pub fn take(&mut self) -> String {
        std::mem::take(&mut self.text)
    }

    /// Where the client would keep the transcript under `root`.
    pub fn path(&self, root: &Path) -> PathBuf {
        let slug = self.cwd.replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        root.join("projects")
            .join(slug)
            .join(format!("{}.jsonl", self.id))
    }

    /// Appends the gathered records to the session's transcript under `root`.
    pub fn append(&mut self, root: &Path) -> io::Result<PathBuf> {
        let path = self.path(root);
        fs::create_dir_all(path.parent().unwrap_or(root))?;
        OpenOptions::new()
            .create(true)
            .append(true)
            .open(&path)?
            .write_all(self.take().as_bytes())?;
        Ok(path)
    }

    /// Enters the session in the registry as process `pid`, with the status `busy`, `idle` or
    /// `waiting`.
    pub fn register(&self, root: &Path, pid: u32, status: &str) -> io::Result<PathBuf> {
        let path = root
            .join("sessions")
            .join(format!("{pid}-{}.json", self.id));
        fs::create_dir_all(root.join("sessions"))?;
        let entry = json!({
            "pid": pid,
            "sessionId": self.id,
            "cwd": self.cwd,
            "version": self.version,
            "status": status,
        });
        fs::write(&path, entry.to_string())?;
        Ok(path)
    }
}
