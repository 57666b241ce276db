//! The parts of tool calls that several clients spell alike.

use freeboard_core::event::{Action, Event, Outcome, Said, Task, TaskChange, TaskStatus, Via};
use freeboard_core::secret::mask;

use crate::json::Json;

/// The arguments that say what a call of another program's tool is about, the most telling first.
const SUBJECT_KEYS: [&str; 8] = [
    "title", "subject", "name", "to", "channel", "url", "query", "id",
];

/// A read of `path`. `range` has the arguments that choose a part of the file.
pub fn read(path: Json, range: &[Json]) -> Action {
    let is_part = range.iter().any(|bound| bound.exists() && !bound.is_null());
    let bounds: Vec<_> = range.iter().map(|bound| bound.source()).collect();
    Action::Read {
        path: path.string(),
        part: is_part.then(|| bounds.join(":")),
    }
}

/// A call of another program's tool.
pub fn external(input: Json) -> Action {
    let subject = SUBJECT_KEYS
        .iter()
        .find_map(|key| input.get(key).some_text());
    Action::External {
        subject: subject.unwrap_or_default(),
        arguments: input.source(),
    }
}

/// The files that a patch in the `apply_patch` format changes.
pub fn patched_files(patch: &str) -> Vec<Action> {
    let action = |line: &str| {
        let (verb, path) = line.strip_prefix("*** ")?.split_once(" File: ")?;
        let path = path.trim().into();
        Some(match verb {
            "Add" => Action::Write { path },
            _ => Action::Edit { path },
        })
    };
    patch.lines().filter_map(action).collect()
}

/// A patch counts as one call for each of its files. This is the id of the one for the file at
/// `index`.
pub fn part_id(id: &str, index: usize) -> String {
    match index {
        0 => id.into(),
        _ => format!("{id}#{index}"),
    }
}

/// The outcome of a call, and of each further one that it counts as. Only the first has its size.
pub fn outcomes(outcome: Outcome, parts: usize) -> Vec<Event> {
    let further = |index| Outcome {
        id: part_id(&outcome.id, index),
        bytes: 0,
        ..outcome.clone()
    };
    let further: Vec<_> = (1..parts).map(further).collect();
    [outcome]
        .into_iter()
        .chain(further)
        .map(Event::Outcome)
        .collect()
}

/// The questions in a call that has a `question`, or a list of `questions` that each have one.
pub fn questions(input: Json) -> Vec<String> {
    let mut asked = input.get("questions").items();
    asked.push(input);
    asked
        .into_iter()
        .filter_map(|asked| asked.get("question").some_text())
        .map(|question| mask(&question).into())
        .collect()
}

/// The user's answer to a question of the agent's.
pub fn answer(question: String, text: String) -> Event {
    Event::Said(Said {
        text,
        via: Via::Answer(question),
    })
}

/// A whole to-do list, whose items have their words under `text_key` and a `status`.
pub fn todos(list: Json, text_key: &str) -> Event {
    let task = |(index, todo): (usize, Json)| Task {
        id: index.to_string(),
        text: todo.get(text_key).string(),
        status: match todo.get("status").raw() {
            b"in_progress" => TaskStatus::Active,
            b"completed" => TaskStatus::Done,
            b"cancelled" => TaskStatus::Deleted,
            _ => TaskStatus::Open,
        },
    };
    let tasks = list.items().into_iter().enumerate().map(task);
    Event::Tasks(TaskChange::Replace(tasks.collect()))
}
