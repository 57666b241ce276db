//! What happens in a session, in words that fit every agent.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub type Tokens = u64;

/// A transcript line, counted from 1.
pub type Line = u64;

/// The agents' own rule of thumb for text that no reply has counted yet.
pub fn estimate_tokens(bytes: u64) -> Tokens {
    bytes / 4
}

/// One event and where it stands in the transcript. A line can give several.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub line: Line,
    pub at: Option<Timestamp>,
    pub event: Event,
}

/// How much of each record a reader decodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    /// Sizes and structure only: `Said` has no text, and events that carry nothing but text or tool calls are left out.
    Counts,
    Full,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Event {
    /// Where and how the session runs; sent whenever any of it changes.
    Place(Place),
    /// A title that the user chose (`named`) outranks a generated one.
    Title {
        text: String,
        named: bool,
    },
    /// The model for the replies that follow.
    Model(String),
    /// The agent stated its compaction window. One that is not `lasting` holds until the next compaction.
    Window {
        tokens: Tokens,
        lasting: bool,
    },
    /// The user's own words. Nothing that a tool, a hook or the client wrote arrives as this.
    Said(Said),
    /// Something that the user said may be missing from these events: the file begins in the middle of a session, or it
    /// has words whose author cannot be told.
    Gap,
    /// The usage of a reply. It comes before that line's `Text` and `Call` events.
    Reply(Reply),
    /// When the prompt cache of the reply before goes cold; `None` where caching is off.
    CacheExpiry(Option<Timestamp>),
    /// The agent's prose.
    Text(String),
    Call(Call),
    Outcome(Outcome),
    /// Text entered the context that no reply has counted yet. A `message` is a turn: a prompt or a tool result.
    Added {
        bytes: u64,
        message: bool,
    },
    Tasks(TaskChange),
    /// A plan that the user approved.
    Plan {
        text: String,
        path: Option<String>,
    },
    /// What the user set the agent to work towards; `None` once it is reached or cleared.
    Goal(Option<String>),
    /// The call whose outcome came just before goes on in the background, as this task.
    Backgrounded(String),
    /// A background task ended, with the client's word for how.
    Finished {
        task: String,
        status: String,
    },
    /// The address of a pull request that the client tied to the session.
    Link(String),
    /// The agent stopped and the user can type. It may repeat.
    Pause,
    /// No stop hook is still to run for the `Pause` before this.
    TurnClosed,
    /// The turn was cut short, by the user or by an error. A `Pause` follows.
    Interrupted,
    /// The agent is at work again, before any prompt or reply shows it.
    Resumed,
    Compacted(Boundary),
    /// A request was refused as too long, and no compaction followed.
    Overflow,
    /// The agent's own count of its context before any reply has measured it.
    Estimate(Tokens),
    /// The summary of the latest compaction, without the client's wrapper. An unreadable one sends no event.
    Summary(String),
    /// The user's messages that the latest compaction carried over, oldest first. The oldest may have lost its middle.
    Kept(Vec<String>),
    /// The client put a file, or only its name, into the context.
    Attached(Attachment),
    /// A hook's text reached the model.
    Injected(String),
    /// The user went back: the lines after `after` and before `before` are no longer part of the conversation.
    Rewind {
        after: Line,
        before: Line,
    },
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Place {
    pub cwd: String,
    pub branch: Option<String>,
    pub version: Option<String>,
    /// Started by a script (`claude -p`, `codex exec`), with nobody at the keyboard.
    pub headless: bool,
    /// A subagent that its agent keeps as a session of its own.
    pub delegated: bool,
    /// Run by an editor or another program, which may not enter it in the agent's registry.
    pub embedded: bool,
    /// The session that was cleared to make way for this one.
    pub succeeds: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Said {
    pub text: String,
    pub via: Via,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Via {
    Prompt,
    /// A slash command that starts a turn; the text is its arguments.
    Command(String),
    /// Sent from a chat program, which this names with the sender.
    Channel(String),
    /// A command that the client carried out itself, such as `/add-dir` or `!`; the text is its arguments.
    Local(String),
    /// Typed while the agent was working.
    MidTurn,
    /// The reason given for refusing a tool call.
    Refusal,
    /// The answer to this question of the agent's.
    Answer(String),
}

impl Via {
    pub fn starts_turn(&self) -> bool {
        matches!(self, Self::Prompt | Self::Command(_) | Self::Channel(_))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reply {
    /// The whole context, this reply's output included.
    pub tokens: Tokens,
    /// The request alone.
    pub input: Tokens,
    /// A further line of the reply before, whose count it replaces.
    pub continues: bool,
    /// The API ran several model calls for it, so the agent may have counted more than `tokens`.
    pub iterated: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Call {
    pub id: String,
    /// The agent's name for the tool, for display only.
    pub tool: String,
    pub action: Action,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Action {
    /// `part` tells one range of a file from another; it is `None` for the whole file.
    Read {
        path: String,
        part: Option<String>,
    },
    Edit {
        path: String,
    },
    /// Creates or replaces a whole file.
    Write {
        path: String,
    },
    Run {
        command: String,
    },
    Search {
        query: String,
    },
    /// Hands work to a subagent.
    Delegate {
        task: String,
    },
    Ask {
        questions: Vec<String>,
    },
    Skill {
        name: String,
    },
    /// A tool of another program. `subject` is the title or address among its arguments, if any.
    External {
        subject: String,
    },
    Other,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    /// The `Call` that it answers.
    pub id: String,
    pub ending: Ending,
    /// A command's exit code, where the client states it.
    pub exit: Option<i64>,
    /// The size of the whole output.
    pub bytes: u64,
    /// The output; a long one keeps its start and its end.
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ending {
    Succeeded,
    Failed,
    /// The user refused or interrupted the call.
    Refused,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum TaskChange {
    /// The whole list, in place of any before.
    Replace(Vec<Task>),
    Add(Task),
    Update {
        id: String,
        text: Option<String>,
        status: Option<TaskStatus>,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Task {
    pub id: String,
    pub text: String,
    pub status: TaskStatus,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum TaskStatus {
    Open,
    Active,
    Done,
    Deleted,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Boundary {
    /// The same in every copy of the record, so that a fork's copy is known for one.
    pub id: String,
    pub cause: Cause,
    pub pre_tokens: Option<Tokens>,
    /// The size of the summary and what was kept, without the system prompt and tools.
    pub post_tokens: Option<Tokens>,
    /// Earlier lines that stay in the context word for word.
    pub preserved: Vec<Line>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    Auto,
    Manual,
    /// The transcript does not say.
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Attachment {
    pub kind: AttachmentKind,
    pub path: String,
    /// Empty where the agent was given the path alone.
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum AttachmentKind {
    /// CLAUDE.md, AGENTS.md and their like.
    Instructions,
    Plan,
    File,
}
