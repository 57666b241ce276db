//! What happens in a session, in words that fit every agent.
//!
//! The archive stores events as JSON. So a variant or a field may be added, with a default, but not
//! renamed or removed.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// A number of tokens.
pub type Tokens = u64;

/// A transcript line, counted from 1.
pub type Line = u64;

/// The agents' own rule of thumb for text that no reply has counted yet.
pub fn estimate_tokens(bytes: u64) -> Tokens {
    const BYTES_A_TOKEN: u64 = 4;
    bytes / BYTES_A_TOKEN
}

/// One event and where it stands in the transcript. A line can give several.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    /// The line that gave the event.
    pub line: Line,
    /// When it happened, where the transcript says.
    pub at: Option<Timestamp>,
    /// What happened.
    pub event: Event,
}

/// How much of each record a reader decodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    /// Sizes and structure only: `Said` has no text, and events that carry nothing but text or tool
    /// calls are left out.
    Counts,
    /// Also each call and the size of its outcome. A reader may leave out what the call printed.
    Calls,
    /// Everything.
    Full,
}

/// One thing that happened in a session.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Event {
    /// Where and how the session runs; sent whenever any of it changes.
    Place(Place),
    /// The session was given a title.
    Title {
        /// The title.
        text: String,
        /// The user chose it, so it outranks a generated one.
        named: bool,
    },
    /// The model for the replies that follow.
    Model(String),
    /// The agent stated its compaction window.
    Window {
        /// The window's size.
        tokens: Tokens,
        /// Whether it still holds after the next compaction.
        lasting: bool,
    },
    /// The user's own words. Nothing that a tool, a hook or the client wrote arrives as this.
    Said(Said),
    /// An image that came with the user's latest message, by the path of the client's copy.
    Image(String),
    /// Text that reached the agent from someone who is not the user.
    Relayed(Relayed),
    /// Something that the user said may be missing from these events: the file begins in the middle
    /// of a session, or it has words whose author cannot be told.
    Gap,
    /// The usage of a reply. It comes before that line's `Text` and `Call` events.
    Reply(Reply),
    /// When the prompt cache of the reply before goes cold; `None` where caching is off.
    CacheExpiry(Option<Timestamp>),
    /// How many tokens of the request before were written to the prompt cache, or sent in full
    /// where nothing is charged for the writing. It is not sent with [`Detail::Counts`].
    CacheWritten(Tokens),
    /// The agent's prose.
    Text(String),
    /// The agent called a tool.
    Call(Call),
    /// A tool call ended.
    Outcome(Outcome),
    /// Text entered the context that no reply has counted yet.
    Added {
        /// The text's size.
        bytes: u64,
        /// It is a prompt or a tool's result, and so counts as a turn.
        message: bool,
    },
    /// The agent changed its list of tasks.
    Tasks(TaskChange),
    /// A plan that the user approved.
    Plan {
        /// The plan, in Markdown.
        text: String,
        /// The file that the client keeps it in.
        path: Option<String>,
    },
    /// What the user set the agent to work towards; `None` once it is reached or cleared.
    Goal(Option<String>),
    /// The call whose outcome came just before goes on in the background, as this task.
    Backgrounded(String),
    /// A background task ended.
    Finished {
        /// The task's id.
        task: String,
        /// The client's word for how it ended.
        status: String,
    },
    /// The address of a pull request that the client tied to the session.
    Link(String),
    /// The agent stopped and the user can type. It may repeat.
    Pause,
    /// No stop hook is still to run for the `Pause` before this.
    TurnClosed,
    /// A request failed for good, and this is the error as the client worded it. `Interrupted`
    /// follows.
    ApiError(String),
    /// The turn was cut short, by the user or by an error. A `Pause` follows.
    Interrupted,
    /// The agent is at work again, before any prompt or reply shows it.
    Resumed,
    /// The context was compacted.
    Compacted(Boundary),
    /// A compaction that had begun ended with no summary.
    CompactionFailed,
    /// A request was refused as too long, and no compaction followed.
    Overflow,
    /// The agent's own count of its context before any reply has measured it.
    Estimate(Tokens),
    /// The summary of the latest compaction, without the client's wrapper. An unreadable one sends
    /// no event.
    Summary(String),
    /// The latest compaction was an instant one: Freeboard's record stands in place of a summary.
    /// An `Injected` event with the record follows.
    Instant,
    /// The user's messages that the latest compaction carried over, oldest first. The oldest may
    /// have lost its middle.
    Kept(Vec<String>),
    /// The client put a file, or only its name, into the context.
    Attached(Attachment),
    /// A hook's text reached the model.
    Injected(String),
    /// The user went back, so some lines are no longer part of the conversation.
    Rewind {
        /// The last line that stays before them.
        after: Line,
        /// The first line that stays after them.
        before: Line,
    },
}

/// Where and how a session runs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Place {
    /// The agent's working folder.
    pub cwd: String,
    /// The git branch there.
    pub branch: Option<String>,
    /// The client's version.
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

/// A message of the user's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Said {
    /// Their words.
    pub text: String,
    /// How they reached the agent.
    pub via: Via,
}

/// The ways in which the user's words reach the agent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Via {
    /// Typed at the prompt, between turns.
    Prompt,
    /// A slash command that starts a turn; the text is its arguments.
    Command(String),
    /// Sent from a chat program, which this names with the sender.
    Channel(String),
    /// A command that the client carried out itself, such as `/add-dir` or `!`; the text is its
    /// arguments.
    Local(String),
    /// Typed while the agent was working.
    MidTurn,
    /// The reason given for refusing a tool call.
    Refusal,
    /// The answer to this question of the agent's.
    Answer(String),
    /// In a subagent's own transcript: its parent wrote this, and stands in the user's place.
    Parent,
}

/// Text from a speaker other than the user and the session's own agent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Relayed {
    /// Who wrote it.
    pub from: Sender,
    /// The text, without the client's wrapper.
    pub text: String,
}

/// Who wrote a relayed text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Sender {
    /// A subagent or a teammate, by its name or id.
    Agent(String),
    /// The app that runs the client, which gives the agent standing orders of its own.
    Host,
    /// A command that the user ran in their own shell.
    Shell,
}

impl Via {
    /// Whether a message that comes this way begins a new turn.
    pub fn starts_turn(&self) -> bool {
        matches!(
            self,
            Self::Prompt | Self::Command(_) | Self::Channel(_) | Self::Parent
        )
    }
}

/// The token counts of one reply.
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

/// A call of a tool.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Call {
    /// What its [`Outcome`] names it by.
    pub id: String,
    /// The agent's name for the tool, for display only.
    pub tool: String,
    /// What it does, whatever the tool is named.
    pub action: Action,
}

/// What a tool call does.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Action {
    /// Reads a file.
    Read {
        /// The file.
        path: String,
        /// Tells one range of the file from another. It is `None` for the whole file.
        part: Option<String>,
    },
    /// Changes a part of a file.
    Edit {
        /// The file.
        path: String,
    },
    /// Creates or replaces a whole file.
    Write {
        /// The file.
        path: String,
    },
    /// Runs a command in a shell.
    Run {
        /// The command line.
        command: String,
    },
    /// Looks for a name or a text in files.
    Search {
        /// What it looks for.
        query: String,
        /// Where it looks. It is empty for the whole working folder.
        path: String,
    },
    /// Gets a page or search results from the web.
    Fetch {
        /// The page's address, or the words that were searched for.
        address: String,
    },
    /// Hands work to a subagent.
    Delegate {
        /// A short description of the work.
        task: String,
    },
    /// Asks the user something, and waits for the answer.
    Ask {
        /// Each question's text.
        questions: Vec<String>,
    },
    /// Loads a skill.
    Skill {
        /// The skill's name.
        name: String,
    },
    /// Calls a tool of another program.
    External {
        /// The title or address among its arguments, or nothing.
        subject: String,
        /// All of its arguments, as text.
        arguments: String,
    },
    /// Any other tool of the client's own.
    Other,
}

impl Action {
    /// What the call was about: its command, path, query or first question.
    pub fn subject(&self) -> &str {
        match self {
            Self::Read { path: text, .. }
            | Self::Edit { path: text }
            | Self::Write { path: text }
            | Self::Run { command: text }
            | Self::Search { query: text, .. }
            | Self::Fetch { address: text }
            | Self::Delegate { task: text }
            | Self::Skill { name: text }
            | Self::External { subject: text, .. } => text,
            Self::Ask { questions } => questions.first().map_or("", String::as_str),
            Self::Other => "",
        }
    }
}

/// What a tool call came to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    /// The `Call` that it answers.
    pub id: String,
    /// How it ended.
    pub ending: Ending,
    /// A command's exit code, where the client states it.
    pub exit: Option<i64>,
    /// The size of the whole output.
    pub bytes: u64,
    /// The output without colour codes. A long one keeps its start and its end.
    pub text: String,
}

/// The ways in which a tool call ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ending {
    /// The tool reported no error.
    Succeeded,
    /// The tool reported an error, or the command's exit code was not 0.
    Failed,
    /// The user refused or interrupted the call.
    Refused,
}

/// A change to the agent's list of tasks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum TaskChange {
    /// The whole list, in place of any before.
    Replace(Vec<Task>),
    /// One more task.
    Add(Task),
    /// A change to one task.
    Update {
        /// The task's id.
        id: String,
        /// Its new words, if they changed.
        text: Option<String>,
        /// Its new status, if that changed.
        status: Option<TaskStatus>,
    },
}

/// One entry in the agent's list of tasks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Task {
    /// What later changes name it by.
    pub id: String,
    /// What is to be done.
    pub text: String,
    /// How far it has come.
    pub status: TaskStatus,
}

/// How far a task has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum TaskStatus {
    /// It is not begun.
    Open,
    /// It is in progress.
    Active,
    /// It is finished.
    Done,
    /// It was taken off the list unfinished.
    Deleted,
}

/// What the transcript says of one compaction.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Boundary {
    /// The same in every copy of the record, so that a fork's copy is known for one.
    pub id: String,
    /// Who started it.
    pub cause: Cause,
    /// The context's size just before it.
    pub pre_tokens: Option<Tokens>,
    /// The size of the summary and what was kept, without the system prompt and tools.
    pub post_tokens: Option<Tokens>,
    /// Earlier lines that stay in the context word for word.
    pub preserved: Vec<Line>,
}

/// Who started a compaction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    /// The client did, by itself.
    Auto,
    /// It was asked for.
    Manual,
    /// The transcript does not say.
    Unknown,
}

/// A file that the client put into the context.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Attachment {
    /// What sort of file it is.
    pub kind: AttachmentKind,
    /// Where it lies.
    pub path: String,
    /// Empty where the agent was given the path alone.
    pub text: String,
}

/// The sorts of file that a client attaches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum AttachmentKind {
    /// CLAUDE.md, AGENTS.md and their like.
    Instructions,
    /// The approved plan.
    Plan,
    /// Any other file.
    File,
}
