//! Requests about one session. The machine that has the session answers them, so these also cross
//! to remotes.
//!
//! Releases of one protocol number talk to each other, so a name or an argument here may be added
//! but not changed.

use std::path::PathBuf;

use freeboard_core::event::{Line, Tokens};
use freeboard_core::request::Method;
use freeboard_core::usage::Usage;
use freeboard_memory::{Dismissal, Item, Kind, Speaker};

use super::items::{SharedItems, on_item, shared_items, unpin};
use super::{Api, EXCERPTS};
use crate::Engine;
use crate::compactor::Outcome;
use crate::conversation::{Anchor, Page, Passage};
use crate::eraser::Forgot;
use crate::files::Change;
use crate::memory::{Review, WorkingState};
use crate::prepare::Preparation;
use crate::search::{Filter, Recalled, Scope};
use crate::sessions::{Explanation, Flags, Timeline};

crate::requests! {
    /// A request about the session that its argument `session` or `id` names.
    pub enum SessionRequest |api: Api, engine: &Engine|

    mute(id: String, muted: bool) -> () = api.changed(engine.sessions.mute(&id, muted))?;
    mark_read(id: String) -> () = api.changed(engine.sessions.mark_read(&id))?;
    set_trigger(id: String, trigger: Option<Tokens>) -> () =
        api.changed(engine.sessions.set_trigger(&id, trigger))?;
    forget(id: String) -> Forgot = api.changed(engine.eraser.forget(&id, Speaker::User))?;
    timeline(session: String) -> Timeline = engine.sessions.timeline(&api.locate(&session)?)?;
    usage(session: String) -> Usage =
        engine.usages.measure(&Scope::Session(api.locate(&session)?), None)?;
    explain(session: String) -> Explanation =
        engine.sessions.explain(&api.locate(&session)?, Flags::default())?;

    request_compaction(session: String) -> Outcome =
        api.changed(engine.compactor.request(&api.locate(&session)?, Method::Summary))?;
    request_instant_compaction(session: String) -> Outcome =
        api.changed(engine.compactor.request(&api.locate(&session)?, Method::Instant))?;
    prepare(session: String) -> Preparation = engine.preparer.prepare(&api.locate(&session)?)?;
    cancel_compact(session: String) -> () =
        api.changed(engine.compactor.cancel(&api.locate(&session)?))?;
    set_autopilot(session: String, on: bool) -> () =
        api.changed(engine.compactor.set_autopilot(&api.locate(&session)?, Some(on)))?;

    review(session: String) -> Review = engine.memory.review(&api.locate(&session)?)?;
    state(session: String) -> WorkingState = engine.memory.working_state(&api.locate(&session)?)?;
    handoff(session: String) -> String = engine.memory.handoff(&api.locate(&session)?)?.markdown;
    save_handoff(session: String) -> PathBuf =
        engine.memory.save_handoff(&api.locate(&session)?)?.path;

    recall(session: String, query: String) -> Recalled = {
        let scope = Scope::Session(api.locate(&session)?);
        engine.search.find(&scope, &query, &Filter::default(), EXCERPTS)?
    };
    conversation(session: String, anchor: Anchor) -> Page =
        engine.conversations.page(&api.locate(&session)?, anchor)?;
    conversation_name(session: String) -> Option<String> =
        engine.sessions.status(&api.locate(&session)?)?.map(|view| view.name());
    entry(session: String, line: Line) -> Vec<Passage> =
        engine.conversations.entry(&api.locate(&session)?, line)?;

    pin_text(session: String, text: String, kind: Kind) -> Item =
        api.changed(engine.items.pin(&api.locate(&session)?, &text, kind, Speaker::User))?;
    pin(session: String, item: String, pinned: bool) -> Item =
        api.changed(on_item(api, &session, &item, |transcript| if pinned {
            engine.items.pin_item(transcript, &item, Speaker::User)
        } else {
            unpin(engine, transcript, &item)
        }))?;
    dismiss(session: String, item: String, reason: Option<Dismissal>) -> Item =
        api.changed(on_item(api, &session, &item, |transcript| match reason {
            Some(reason) => engine.items.dismiss(transcript, &item, reason, Speaker::User),
            None => engine.items.undismiss(transcript, &item, Speaker::User),
        }))?;
    promote(session: String, item: String, apply: bool) -> Change =
        on_item(api, &session, &item, |transcript| if apply {
            engine.items.promote(transcript, &item, Speaker::User)
        } else {
            engine.items.promotion(transcript, &item, Speaker::User)
        })?;
    shared_items(session: String, rules: Vec<String>) -> SharedItems =
        shared_items(engine, &api.locate(&session)?, rules)?;
}
