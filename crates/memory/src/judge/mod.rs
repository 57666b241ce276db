//! Holds a session's memory against what a compaction left. It decides only what to flag, so it may
//! be wrong without harming the agent. `tests/cases.toml` scores it.

pub(crate) mod answers;
pub(crate) mod claims;
mod context;
mod invented;
mod supersede;
mod user_claims;
pub(crate) mod weight;

use std::collections::HashSet;

use freeboard_core::text::file_name;

use self::claims::{Claim, Source};
use self::context::Context;
pub use self::context::{Change, Status};
use crate::extract::language::{Cue, Language};
use crate::extract::sentences::is_question;
use crate::extract::terms::Key;
use crate::item::{Item, Kind, Speaker, Stage};
use crate::ledger::compaction::{Compaction, Memory, names};
use crate::ledger::facts::Topic;
use crate::ledger::record::Record;

/// A task is kept if one passage has this share of its words, in per cent.
const TASK_TOGETHER: usize = 60;
/// For a task of at most `SHORT_TASK` words, the summary as a whole must have more than this too.
const TASK_ANYWHERE: usize = 70;
const SHORT_TASK: usize = 4;

/// A claim, and how it stands in what a compaction left.
pub struct Judged {
    pub claim: Claim,
    pub status: Status,
    pub change: Option<Change>,
}

/// The user's sentences, with those marked that a later message supersedes.
pub fn users_claims(record: &Record) -> Vec<Claim> {
    let mut claims = user_claims::of(record);
    supersede::mark(&mut claims, record);
    claims
}

/// Everything that the session knows, with no summary to hold it against.
pub fn unjudged(memory: &Memory, pins: &[Item]) -> Vec<Judged> {
    let claims = all_claims(memory, pins, Language::of("", None));
    claims
        .into_iter()
        .map(|claim| Judged {
            claim,
            status: Status::Unsure,
            change: None,
        })
        .collect()
}

/// Judges every claim that stood before a compaction, and then adds those that its summary
/// invented.
pub fn judge(compaction: &Compaction, pins: &[Item]) -> Vec<Judged> {
    let summary = compaction.summary.as_deref();
    let context = Context::new(summary.unwrap_or_default(), &compaction.held);
    let claims = all_claims(&compaction.before, pins, context.language);
    let users = claims
        .iter()
        .filter(|claim| claim.item.speaker == Speaker::User);
    let said: HashSet<Key> = users
        .flat_map(|claim| claim.terms.keys.iter().copied())
        .collect();
    let record = &compaction.before.record;
    let facts = &compaction.facts;
    let invented = invented::find(
        summary.unwrap_or_default(),
        context.language,
        record,
        &claims,
        &said,
        facts,
    );
    let judged = claims.into_iter().map(|claim| {
        let (status, change) = match &claim.source {
            _ if facts.instant || compaction.preserved.contains(&claim.item.line) => {
                (Status::Kept, None)
            }
            Source::Fact(topic, key) => (fact(&claim, *topic, key, &context, &said), None),
            _ => context.judge(&claim, &said),
        };
        // A summary that cannot be read may hold anything, and one cannot be blamed for what was
        // pinned after it.
        let made_later = claim.source == Source::Pin && claim.item.at > compaction.facts.at;
        let matters = match change {
            None => claim.firm,
            // A summary words the request in hand in its own way.
            Some(_) if claim.item.kind == Kind::Request => false,
            Some(_) => claim.firm || claim.weight >= weight::CHANGE_MATTERS_FROM,
        };
        let sure = summary.is_some() && !made_later && claim.superseded_by.is_none() && matters;
        Judged {
            status: if status == Status::Lost && !sure {
                Status::Unsure
            } else {
                status
            },
            change,
            claim,
        }
    });
    let mut judged: Vec<Judged> = judged.collect();
    flag_overruled(&mut judged, &context);
    let invented = invented.into_iter().map(|claim| Judged {
        status: if claim.firm {
            Status::Lost
        } else {
            Status::Unsure
        },
        change: Some(Change::Invented),
        claim,
    });
    judged.into_iter().chain(invented).collect()
}

/// Where the summary keeps a number that the user went on to change, and lacks the new one, the
/// change is lost.
fn flag_overruled(judged: &mut [Judged], context: &Context) {
    let is_overruled = |old: &&Judged| {
        old.status == Status::Kept
            && !old.claim.terms.numbers.is_empty()
            && old.claim.superseded_by > Some(old.claim.item.line)
    };
    let overruled: Vec<Claim> = judged
        .iter()
        .filter(is_overruled)
        .map(|old| old.claim.clone())
        .collect();
    for Judged {
        claim: new,
        status,
        change,
    } in judged.iter_mut().filter(|new| new.status != Status::Kept)
    {
        // It says little besides the number, or besides what the earlier sentence said.
        let changes = |old: &Claim| {
            old.superseded_by == Some(new.item.line)
                && new.terms.keys.len() <= old.terms.shared(&new.terms) + 2
        };
        let is_lacking = || {
            new.terms
                .numbers
                .iter()
                .any(|number| context.overlap(&[*number]).anywhere == 0)
        };
        let stands = new.terms.cues.has(Cue::Correction) && new.superseded_by.is_none();
        if stands && overruled.iter().any(changes) && is_lacking() && !is_question(&new.item.text) {
            *status = Status::Lost;
            *change = Some(Change::Number);
            new.item.kind = Kind::Decision;
        }
    }
}

fn all_claims(memory: &Memory, pins: &[Item], language: &'static Language) -> Vec<Claim> {
    let mut claims = users_claims(&memory.record);
    claims.extend(claims::of_agent(memory, language));
    for pin in pins {
        if claims.iter().all(|claim| claim.item.id != pin.id) {
            let claim = Claim::new(
                pin.clone(),
                Source::Pin,
                Language::of(&pin.text, Some(language)),
                weight::CERTAIN,
            );
            claims.push(Claim {
                firm: pin.speaker == Speaker::User,
                ..claim
            });
        }
    }
    claims
}

/// How a fact of the agent's stands in a summary. A summary can name a command or a side effect and
/// still have its outcome wrong, so those count as kept only by a receipt: a commit's id or an
/// address.
fn fact(claim: &Claim, topic: Topic, key: &str, context: &Context, said: &HashSet<Key>) -> Status {
    let named = |name: &str| names(&context.text, name);
    let kept = match topic {
        Topic::Task | Topic::DoneTask | Topic::Goal => return task(claim, context, said),
        Topic::Plan => context.quotes(&claim.item.text),
        Topic::Effect => !key.contains(' ') && context.text.contains(key),
        Topic::Test | Topic::Command => false,
        Topic::Running | Topic::Skill | Topic::Name => named(key),
        Topic::Written => named(file_name(key)),
        Topic::Edited => {
            named(file_name(key))
                || key
                    .rsplit_once('/')
                    .is_some_and(|(folder, _)| folder.contains('/') && named(folder))
        }
    };
    if kept && claim.item.stage != Some(Stage::Failing) {
        Status::Kept
    } else {
        Status::Unsure
    }
}

/// How a task stands in a summary. A task's words are the agent's own, which it rewords freely.
fn task(claim: &Claim, context: &Context, said: &HashSet<Key>) -> Status {
    let overlap = context.overlap(&claim.terms.keys);
    let is_long = claim.terms.keys.len() > SHORT_TASK;
    let is_reworded =
        overlap.together >= TASK_TOGETHER && (overlap.anywhere > TASK_ANYWHERE || is_long);
    match context.judge(claim, said) {
        (Status::Kept, _) => Status::Kept,
        _ if is_reworded => Status::Kept,
        (Status::Lost, None) => Status::Lost,
        _ => Status::Unsure,
    }
}
