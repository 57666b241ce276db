//! The note that tells an agent how an earlier session mended the error that it has just met.

use anyhow::Result;
use freeboard_memory::KnownError;

use super::HookRun;

/// The note for the command that has just run, if it failed with an error that this context has not
/// been told of.
pub fn note(run: &HookRun) -> Result<Option<String>> {
    let Some(ran) = &run.call.ran else {
        return Ok(None);
    };
    // Reading the output costs the most, so the transcript is asked first where the client has not
    // said.
    let has_failed = ran.has_failed || (!ran.id.is_empty() && run.tail().shows_failure(&ran.id)?);
    if run.is_subagent() || !has_failed || !run.config().hooks.lessons {
        return Ok(None);
    }
    let Some(error) = KnownError::of(&ran.output, &run.call.cwd.to_string_lossy()) else {
        return Ok(None);
    };
    if run.state.hooks.noted.contains(&error.id) {
        return Ok(None);
    }
    let Some(note) =
        run.hooks
            .lessons
            .note(&run.transcript, &run.call.cwd, &ran.command, &error)?
    else {
        return Ok(None);
    };
    // Commands that run side by side may fail together, and only the first hook to record the note
    // gives it.
    let is_first = run.update_progress(|progress| progress.noted.insert(error.id))?;
    Ok(is_first.then_some(note))
}

/// A compaction has dropped the notes, so each may be given again.
pub fn begin_context(run: &HookRun) -> Result<()> {
    if run.is_subagent() || run.state.hooks.noted.is_empty() {
        return Ok(());
    }
    run.update_progress(|progress| progress.noted.clear())
}
