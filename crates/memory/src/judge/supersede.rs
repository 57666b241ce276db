//! Marks the user's sentences that a later message takes back, changes or spends.
//!
//! A mark only keeps a sentence from raising an alarm or being offered as a standing rule. The
//! record gives both messages either way, so these rules lean towards marking.

use super::claims::Claim;
use crate::extract::language::Cue;
use crate::extract::sentences::is_question;
use crate::item::Kind;
use crate::ledger::record::{Occasion, Record};

/// A sentence of at most this many telling words names no subject of its own.
const BARE: usize = 2;
/// One of at most this many may still be about the message before it.
const BRIEF: usize = 4;

/// Sets `superseded_by` and `revisited` on each of the user's claims, which come in order.
pub fn mark(claims: &mut [Claim], record: &Record) {
    let is_statement: Vec<bool> = claims
        .iter()
        .map(|claim| !is_question(&claim.item.text))
        .collect();
    for index in 0..claims.len() {
        let (earlier, later) = claims.split_at_mut(index + 1);
        let claim = &mut earlier[index];
        let Some(message) = claim.message() else {
            continue;
        };
        if claim.item.kind == Kind::Note {
            continue;
        }
        for (next, _) in later
            .iter()
            .zip(&is_statement[index + 1..])
            .filter(|(_, is_statement)| **is_statement)
        {
            if claim.revisited && claim.superseded_by.is_some() {
                break;
            } else if next.item.text == claim.item.text {
                continue;
            }
            let distance = next.message().unwrap_or(message) - message;
            let changes_course = next.terms.cues.any(&[Cue::Reversal, Cue::Correction]);
            claim.revisited |= distance > 0
                && (claim.terms.shared(&next.terms) * 2 >= claim.terms.keys.len()
                    || (changes_course && distance == 1));
            if (distance > 0 || changes_course) && supersedes(next, claim, distance <= 1) {
                claim.superseded_by.get_or_insert(next.item.line);
            }
        }
        if claim.terms.cues.has(Cue::Temporary) {
            let approval = record.messages[message..]
                .iter()
                .find(|next| matches!(next.occasion, Occasion::Approval(_)));
            claim.superseded_by = claim
                .superseded_by
                .or(approval.map(|approval| approval.line));
        }
    }
}

/// Whether `next` takes back, changes or spends `claim`. `adjacent` is whether `next` is in the
/// message that follows, where "that" can mean `claim`.
fn supersedes(next: &Claim, claim: &Claim, adjacent: bool) -> bool {
    let new = &next.terms;
    let old = &claim.terms;
    let shared = old.shared(new);
    let same_subject =
        shared > 0 && shared * 3 >= old.keys.len() * 2 && (shared > 1 || new.keys.len() <= BARE);
    let related = shared > 0 && shared * 2 >= old.keys.len();
    let points_back = adjacent
        && (new.keys.len() <= BARE || (new.cues.has(Cue::Pointer) && new.keys.len() <= BRIEF));
    let other_number = !old.numbers.is_empty()
        && new
            .numbers
            .iter()
            .any(|number| !old.numbers.contains(number));
    let bans = |key| new.negated.contains(key);
    let allows = old.negates()
        && !new.negates()
        && (new.cues.has(Cue::Permission) || new.keys.first() == old.negated.first());
    let corrects = new.cues.has(Cue::Correction) && !new.negates();

    let reverses =
        new.cues.has(Cue::Reversal) && (shared > 0 || (adjacent && new.keys.len() <= BRIEF));
    // "Always use npm", and then "We switched to pnpm", have no word in common.
    let replaces =
        new.cues.has(Cue::Replacement) && !old.negates() && old.keys.len() == 1 && shared == 0;
    // "Make that 200" names no subject, so it may change any earlier number.
    let is_bare_correction = corrects && new.cues.has(Cue::Pointer) && new.keys.len() <= BARE;
    let changes_number = other_number && (related || points_back || is_bare_correction);
    let lifts_ban = allows && (same_subject || (related && new.keys.len() <= shared + 1));
    let bans_it = !old.negates() && related && old.keys.iter().any(bans);
    let corrects_it = corrects && !old.negates() && (related || points_back);
    let decides_again =
        claim.item.kind == Kind::Decision && next.item.kind == Kind::Decision && related;
    let ends_wait = old.cues.has(Cue::Temporary)
        && (new.cues.has(Cue::Assent) || (old.negates() && shared > 0 && !new.negates()));

    reverses
        || replaces
        || changes_number
        || lifts_ban
        || bans_it
        || corrects_it
        || decides_again
        || ends_wait
}
