//! Marks the user's sentences that a later message takes back, changes or spends.
//!
//! A mark only keeps a sentence from raising an alarm or being offered as a standing rule. The record gives both
//! messages either way, so these rules lean towards marking.

use super::claims::Claim;
use crate::extract::language::Cue;
use crate::extract::sentences::is_question;
use crate::item::Kind;
use crate::ledger::record::{Occasion, Record};

pub fn mark(claims: &mut [Claim], record: &Record) {
    let states: Vec<bool> = claims
        .iter()
        .map(|claim| !is_question(&claim.item.text))
        .collect();
    for index in 0..claims.len() {
        let (earlier, later) = claims.split_at_mut(index + 1);
        let claim = &mut earlier[index];
        let Some(message) = claim.message().filter(|_| claim.item.kind != Kind::Note) else {
            continue;
        };
        for (next, _) in later
            .iter()
            .zip(&states[index + 1..])
            .filter(|(_, states)| **states)
        {
            if claim.revisited && claim.superseded_by.is_some() {
                break;
            } else if next.item.text == claim.item.text {
                continue;
            }
            let distance = next.message().unwrap_or(message) - message;
            let turns = next.terms.cues.any(&[Cue::Reversal, Cue::Correction]);
            claim.revisited |= distance > 0
                && (claim.terms.shared(&next.terms) * 2 >= claim.terms.keys.len()
                    || (turns && distance == 1));
            if (distance > 0 || turns) && supersedes(next, claim, distance <= 1) {
                claim.superseded_by.get_or_insert(next.item.line);
            }
        }
        if claim.terms.cues.has(Cue::Temporary) && claim.terms.negates() {
            let approval = record.messages[message..]
                .iter()
                .find(|next| matches!(next.occasion, Occasion::Approval(_)));
            claim.superseded_by = claim
                .superseded_by
                .or(approval.map(|approval| approval.line));
        }
    }
}

/// `adjacent` is whether `next` is in the message that follows, where "that" can mean `claim`.
fn supersedes(next: &Claim, claim: &Claim, adjacent: bool) -> bool {
    let (new, old) = (&next.terms, &claim.terms);
    let shared = old.shared(new);
    let same_subject =
        shared > 0 && shared * 3 >= old.keys.len() * 2 && (shared > 1 || new.keys.len() <= 2);
    let related = shared > 0 && shared * 2 >= old.keys.len();
    let points_back =
        adjacent && (new.keys.len() <= 2 || (new.cues.has(Cue::Pointer) && new.keys.len() <= 4));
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

    (new.cues.has(Cue::Reversal) && (shared > 0 || (adjacent && new.keys.len() <= 4)))
        // "Always use npm", and then "We switched to pnpm", have no word in common.
        || (new.cues.has(Cue::Replacement) && !old.negates() && old.keys.len() == 1 && shared == 0)
        || (other_number && (related || points_back))
        || (allows && (same_subject || (related && new.keys.len() <= shared + 1)))
        || (!old.negates() && related && old.keys.iter().any(bans))
        || (corrects && !old.negates() && (related || points_back))
        || (claim.item.kind == Kind::Decision && next.item.kind == Kind::Decision && related)
        || (old.cues.has(Cue::Temporary)
            && old.negates()
            && (new.cues.has(Cue::Assent) || (shared > 0 && !new.negates())))
}
