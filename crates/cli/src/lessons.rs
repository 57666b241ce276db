//! `freeboard lessons`.

use anyhow::Result;
use freeboard_engine::{Engine, Lesson, local_time};

use crate::style::{BOLD, DIM, say, say_json};

pub fn list(engine: &Engine, json: bool) -> Result<()> {
    engine.config.user()?;
    let lessons = engine.lessons.list(&engine.context.cwd)?;
    if json {
        return say_json(&serde_json::json!({"lessons": lessons}));
    }
    let Some(first) = lessons.first() else {
        return say(
            "No lesson yet. One is an error that three of this repository's sessions have met and \
             one has mended, or an instruction that you have typed in three.",
        );
    };
    let rows: Vec<_> = lessons.iter().map(row).collect();
    let id = &first.id;
    say(format_args!(
        "{}\n\n{DIM}freeboard pin --project {id}   gives it to every session here\n\
         freeboard promote {id}         adds it to the instruction file\n\
         freeboard dismiss {id}         stops it being listed{DIM:#}",
        rows.join("\n\n")
    ))
}

fn row(lesson: &Lesson) -> String {
    let last = lesson
        .at
        .map(|at| format!(", last on {}", local_time(at)))
        .unwrap_or_default();
    let Lesson {
        id, text, sessions, ..
    } = lesson;
    match (&lesson.failed, &lesson.worked) {
        (Some(failed), Some(worked)) => format!(
            "{BOLD}{id}{BOLD:#}  {DIM}an error in {sessions} sessions{last}{DIM:#}\n  {text}\n  \
             {DIM}failed:{DIM:#} {failed}\n  {DIM}worked:{DIM:#} {worked}"
        ),
        _ => format!(
            "{BOLD}{id}{BOLD:#}  {DIM}you typed this in {sessions} sessions{last}{DIM:#}\n  {text}"
        ),
    }
}
