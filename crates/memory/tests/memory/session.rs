use freeboard_agents::claude_code::builder::TranscriptBuilder;
use freeboard_agents::{Agent, Reader};
use freeboard_core::event::{Detail, Entry};
use freeboard_memory::{Assessment, Audit, History, Room, Texts, UserEdits};
use serde_json::json;

/// Keeps the objective and nothing else.
pub const THIN: &str =
    "The user asked to add discount codes to checkout. Work on the cart is under way.";

/// The room of a session whose trigger is 167,000 tokens.
pub const ROOM: Room = Room::of(33_400);
pub const TEXTS: Option<Texts> = Some(Texts {
    room: ROOM,
    earlier: &[],
});

pub fn empty() -> TranscriptBuilder {
    TranscriptBuilder::new("s1", "/work/shop", "2026-03-02T09:00:00Z".parse().unwrap())
}

pub fn begun() -> TranscriptBuilder {
    let mut session = empty();
    session
        .prompt("Add discount codes to checkout.")
        .reply("Looking at the cart.", 21_000);
    session
}

pub fn entries(transcript: &str) -> Vec<Entry> {
    let mut reader = Reader::new(&Agent::transcript_at("s1.jsonl".into()), true);
    let mut entries = Vec::new();
    for (line, text) in (1..).zip(transcript.lines()) {
        reader.read(line, text.as_bytes(), Detail::Full, &mut entries);
    }
    entries
}

pub fn fold(entries: &[Entry]) -> History {
    let mut history = History::default();
    entries.iter().for_each(|entry| history.apply(entry));
    history
}

pub fn history(session: &TranscriptBuilder) -> History {
    fold(&entries(&session.clone().take()))
}

pub fn audits(session: &TranscriptBuilder) -> Vec<Audit> {
    history(session).audits(&UserEdits::default(), TEXTS)
}

/// The audit that the session would get if it were compacted now.
pub fn compacted(session: &TranscriptBuilder, summary: &str) -> Audit {
    audits(session.clone().compact("auto", summary))
        .pop()
        .unwrap()
}

pub fn lost(audit: &Audit) -> Vec<&str> {
    audit
        .alarms()
        .map(|found| found.item.text.as_str())
        .collect()
}

pub fn now(session: &TranscriptBuilder) -> Assessment {
    Assessment::of_ledger(&history(session).ledger, &UserEdits::default())
}

#[track_caller]
pub fn assert_in_order(text: &str, pieces: &[&str]) {
    let mut rest = text;
    for piece in pieces {
        rest = rest
            .split_once(piece)
            .unwrap_or_else(|| panic!("`{piece}` is missing or out of order in:\n{text}"))
            .1;
    }
}

pub fn refuse(session: &mut TranscriptBuilder, reason: &str) {
    let text = format!(
        "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user \
         said:\n{reason}"
    );
    session
        .call("Bash", json!({"command": "npm install left-pad"}))
        .result(&text, true, json!({}));
}

pub fn answer(session: &mut TranscriptBuilder, question: &str, answer: &str) {
    let options = json!([{"label": "SQLite", "description": "One file"}, {"label": "Redis", "description": "A server"}]);
    let questions = json!([{"question": question, "options": options}]);
    let details = json!({"questions": questions, "answers": {question: answer}});
    session.call("AskUserQuestion", json!({"questions": questions}));
    session.result("Your questions have been answered.", false, details);
}

pub fn todos(session: &mut TranscriptBuilder, todos: &[(&str, &str)]) {
    let todos: Vec<_> = todos
        .iter()
        .map(|(text, status)| json!({"content": text, "status": status}))
        .collect();
    session.tool(
        "TodoWrite",
        json!({"todos": todos}),
        "Todos have been modified.",
    );
}

/// The record that the session would get in this room if it were compacted now.
pub fn record_within(session: &TranscriptBuilder, budget: usize) -> String {
    let history = history(session.clone().compact("auto", THIN));
    let assessment = history
        .ledger
        .latest_assessment(&UserEdits::default())
        .unwrap();
    assessment.restoration(Room::of(budget), &[])
}

pub fn record(session: &TranscriptBuilder) -> String {
    record_within(session, ROOM.budget)
}

/// The client says that a background task has ended.
pub fn notify(session: &mut TranscriptBuilder, task: &str) {
    let text = format!(
        "<task-notification>\n<task-id>{task}</task-id>\n<status>completed</status>\n</task-notification>"
    );
    session.chained(json!({
        "type": "user",
        "message": {"content": text},
        "origin": {"kind": "task-notification"},
    }));
}
