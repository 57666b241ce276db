//! What the user is told in the agent's own window.

use std::time::{Duration, Instant};

use anyhow::Result;
use freeboard_agents::{HookReply, Registry};
use freeboard_core::alert;
use freeboard_core::event::Tokens;
use freeboard_core::snapshot::{Risk, State};

use super::{HookRun, hold, sending};
use crate::cursor::Cursor;
use crate::delivery::Topic;
use crate::sessions::{Flags, Session, SessionFold};
use crate::state::HookProgress;

/// How many bytes behind the gauge may be for a per-tool hook to catch it up: once for each
/// threshold that is crossed, and where no threshold is known yet. Past that, the next stop does
/// the work.
const CATCH_UP_ON_CROSSING: u64 = 8 << 20;
const CATCH_UP_AT_FIRST: u64 = 256 << 10;
/// How often a hook that waits for the client looks at the transcript again.
const POLL: Duration = Duration::from_millis(10);

/// Counts a tool call for the reminder, and notes it for autopilot.
pub fn count_call(run: &HookRun, tool: &str, id: &str) -> Result<HookReply> {
    let config = run.config();
    if hold::may_hold(run, &config) {
        hold::note_call(run, Some(id))?;
        // The reminder would ask for what autopilot does, where the client lets it.
        if run.state.compactor.client.is_some() {
            return Ok(HookReply::default());
        }
    }
    let mut rules = config.advice.reminder.clone();
    let given = run
        .hooks
        .context
        .variable("COMPACT_THRESHOLD")
        .and_then(|count| count.trim().parse().ok());
    rules.threshold = given.filter(|count| *count > 0).or(rules.threshold);
    if !rules.counts(tool) {
        return Ok(HookReply::default());
    }
    let command = run.transcript.agent.profile().compact_command;
    let message = run.update_progress(|progress| progress.reminder.count(tool, &rules, command))?;
    Ok(HookReply {
        for_user: message.map(signed),
        ..HookReply::default()
    })
}

/// The hook itself shows that the session is running, and in which state.
pub fn assess(run: &HookRun, cursor: &mut Cursor<SessionFold>, state: State) -> Session {
    let saved = run.hooks.states.read(&run.transcript.id);
    let registry = Registry::only(&run.transcript.id, state);
    let session = run
        .hooks
        .sessions
        .assess(cursor, &registry, &saved, Flags::default());
    run.hooks.cache.save(cursor);
    session
}

/// Gives the client up to `longest` to write what the hook knows to have happened.
pub fn await_writes(
    run: &HookRun,
    cursor: &mut Cursor<SessionFold>,
    longest: Duration,
    is_written: impl Fn(&SessionFold) -> bool,
) -> Result<()> {
    if run.transcript.agent.profile().writes_before_hooks {
        return Ok(());
    }
    let deadline = Instant::now() + longest;
    while !is_written(&cursor.fold) && Instant::now() < deadline {
        std::thread::sleep(POLL);
        cursor.finish()?;
    }
    Ok(())
}

/// A threshold that was crossed in the middle of a turn, or a notice that an earlier hook could not
/// show.
pub fn on_the_way(run: &HookRun) -> Result<Option<String>> {
    if run.state.hooks.notice.is_some() {
        return Ok(run
            .update_progress(|progress| progress.notice.take())?
            .map(signed));
    }
    let quiet_below = run.state.hooks.quiet_below;
    if quiet_below == Tokens::MAX
        || run
            .tail()
            .last_tokens()?
            .is_none_or(|tokens| tokens < quiet_below)
    {
        return Ok(None);
    }
    let mut cursor = run.hooks.cache.load::<SessionFold>(&run.transcript);
    let allowed = if quiet_below == 0 {
        CATCH_UP_AT_FIRST
    } else {
        CATCH_UP_ON_CROSSING
    };
    if cursor.bytes_behind() > allowed {
        run.update_progress(|progress| progress.quiet_below = Tokens::MAX)?;
        return Ok(None);
    }
    cursor.finish()?;
    tell(run, &assess(run, &mut cursor, State::Busy), None)
}

/// At most one warning or piece of advice for a moment, after any notice that waits. `stable` is
/// given at a pause.
pub fn tell(run: &HookRun, session: &Session, stable: Option<bool>) -> Result<Option<String>> {
    let view = &session.view;
    let tells_agent = session.config.hooks.tell_agent
        && run.update_progress(|progress| progress.agent_told.rose(view))?;
    if tells_agent && !view.is_too_late() {
        sending::post(run, Topic::Threshold, alert::for_agent(view))?;
    }
    run.update_progress(|progress| {
        let notice = progress.notice.take();
        let news = news(progress, session, stable);
        let is_wanted = !view.is_handled() && !view.is_too_late();
        together([notice, if is_wanted { news } else { None }]).map(signed)
    })
}

/// The most pressing thing that the user has not been told. All that is due now counts as told.
fn news(
    progress: &mut HookProgress,
    Session { view, config, .. }: &Session,
    stable: Option<bool>,
) -> Option<String> {
    let crossed = progress.shown.told.crossed(view) && config.hooks.warnings;
    progress.quiet_below = match progress.shown.told.risk {
        Risk::Ok => view.warning_at,
        Risk::Warning => view.critical_at,
        Risk::Critical => Tokens::MAX,
    };
    let advice = view
        .advice
        .as_ref()
        .filter(|advice| progress.shown.moment.replace(advice.moment) != Some(advice.moment));
    let rules = &config.advice.reminder;
    let reminder = stable.and_then(|stable| {
        progress
            .reminder
            .at_pause(view.percent, stable, rules, &view.compact_command)
    });
    if crossed {
        return Some(format!("{}% full. {}", view.percent, alert::warning(view)));
    }
    advice
        .map(|advice| advice.message(&view.compact_command))
        .or(reminder)
}

/// The messages that there are, as one.
pub fn together(messages: [Option<String>; 2]) -> Option<String> {
    messages
        .into_iter()
        .flatten()
        .reduce(|first, second| format!("{first}\n{second}"))
}

/// A message with Freeboard's name before it.
pub fn signed(message: String) -> String {
    format!("Freeboard: {message}")
}
