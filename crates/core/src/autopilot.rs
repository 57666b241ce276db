//! Autopilot's policy: when to compact a session, and when to put off a compaction that falls in
//! the middle of a turn. In doubt it does what the client would have done.

use jiff::{SignedDuration, Timestamp};

use crate::event::Tokens;
use crate::text::short_tokens;

/// How the line begins that autopilot leaves when it starts a compaction. History knows its
/// compactions by it.
pub const COMPACTS: &str = "Autopilot compacts";
/// How far past the trigger a turn may run. 61 of 70 real turns that met a compaction ended within
/// this.
pub const LONGEST_HOLD: Tokens = 60_000;
/// What must stay free under the model's limit during a hold: the client's own margin, and one step
/// of large results.
const HEADROOM: Tokens = CLIENTS_MARGIN + LARGE_STEP;
const CLIENTS_MARGIN: Tokens = 23_000;
const LARGE_STEP: Tokens = 60_000;
/// Autopilot leaves a context alone below this share of the trigger.
const LEAST_FULL_PERCENT: Tokens = 50;
/// A compaction below this share of the trigger did not come from the client's threshold.
const NEAR_TRIGGER_PERCENT: Tokens = 80;
/// A compaction must free at least one part in this many of the trigger. That also keeps one from
/// following another.
const LEAST_SAVING_SHARE: Tokens = 3;
/// After Esc, the context has to grow by this much before autopilot tries again.
const CHANGE: Tokens = 10_000;
/// About what a turn adds in real sessions, and so the least that one is expected to.
const USUAL_TURN: Tokens = 9_500;
/// A turn is expected to add at most one part in this many of the trigger, which bounds how early a
/// compaction comes.
const LONGEST_TURN_SHARE: Tokens = 10;
/// How long before the cache goes cold an idle session is compacted. With less left than
/// `TOO_LATE`, it is not.
const CACHE_LEAD: SignedDuration = SignedDuration::from_secs(45);
const TOO_LATE: SignedDuration = SignedDuration::from_secs(3);

/// How full a session is.
#[derive(Clone, Copy, Debug, Default)]
pub struct Fill {
    /// What its next request would hold.
    pub load: Tokens,
    /// The load at which its client compacts.
    pub trigger: Tokens,
    /// The load from which it counts as nearly full.
    pub warning_at: Tokens,
    /// What a compaction would free.
    pub saving: Tokens,
    /// What a long turn of this session's would add.
    pub next_turn: Tokens,
}

/// A session between turns.
#[derive(Clone, Copy, Debug, Default)]
pub struct Rest {
    /// Autopilot is asked at the very end of a turn, and not later in the pause.
    pub turn_just_ended: bool,
    /// The advisor finds this a good moment.
    pub good_moment: bool,
    /// The user is typing, a question or an approval is open, or another agent works in the
    /// background.
    pub occupied: bool,
    /// The load at which the user last said no, by Esc or by cancelling.
    pub declined_at: Option<Tokens>,
    /// When the prompt cache goes cold.
    pub cache_expires_at: Option<Timestamp>,
}

/// What autopilot does about a session between turns.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Decision {
    /// It does nothing. If the answer could change with time alone, it looks again at this time.
    Wait(Option<Timestamp>),
    /// It compacts now.
    Compact(Reason),
}

/// Why autopilot compacts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reason {
    /// The next turn is unlikely to fit.
    NoRoom,
    /// The session is nearly full, and the work is at a good point.
    GoodMoment,
    /// The session is nearly full and idle, and its prompt cache is about to go cold.
    CacheExpiry,
}

/// The client is about to compact by itself.
#[derive(Clone, Copy, Debug, Default)]
pub struct Imminent {
    /// A tool has run since the last prompt and since the client last asked. A second try with none
    /// between means that the API refused the request.
    pub after_tool: bool,
    /// Whether a request stands unanswered, where the transcript tells.
    pub refused: Option<bool>,
    /// The model's own limit, where it is known.
    pub ceiling: Option<Tokens>,
    /// Nothing has been edited since a commit or a passing test.
    pub at_milestone: bool,
}

/// Decides whether to compact a session that is between turns.
pub fn at_rest(fill: Fill, rest: Rest, now: Timestamp) -> Decision {
    let is_declined = rest
        .declined_at
        .is_some_and(|load| fill.load.abs_diff(load) < CHANGE);
    if !fill.is_worth_compacting() || is_declined {
        return Decision::Wait(None);
    }
    let is_full = fill.load >= fill.warning_at;
    if rest.turn_just_ended && !rest.occupied {
        if !fill.has_room_for_a_turn() {
            return Decision::Compact(Reason::NoRoom);
        }
        if rest.good_moment && is_full {
            return Decision::Compact(Reason::GoodMoment);
        }
    }
    match rest.cache_expires_at {
        Some(expiry) if is_full => before_cache_expiry(expiry, rest.occupied, now),
        _ => Decision::Wait(None),
    }
}

/// A nearly full session is compacted just before its prompt cache goes cold, while that is cheap.
fn before_cache_expiry(expiry: Timestamp, occupied: bool, now: Timestamp) -> Decision {
    let left = expiry.duration_since(now);
    if left > CACHE_LEAD {
        Decision::Wait(Some(expiry - CACHE_LEAD))
    } else if left >= TOO_LATE && !occupied {
        Decision::Compact(Reason::CacheExpiry)
    } else {
        Decision::Wait(None)
    }
}

impl Fill {
    fn is_worth_compacting(self) -> bool {
        self.load * 100 >= self.trigger * LEAST_FULL_PERCENT
            && self.saving * LEAST_SAVING_SHARE >= self.trigger
    }

    fn has_room_for_a_turn(self) -> bool {
        let longest = self.trigger / LONGEST_TURN_SHARE;
        let expected = self.next_turn.max(USUAL_TURN).min(longest);
        self.load + expected < self.trigger
    }
}

/// Whether to put the compaction off. Holding one that the API forced, or too near the model's
/// limit, ends the turn.
pub fn holds(fill: Fill, imminent: Imminent) -> bool {
    // The client checks its trigger before each request, so past it the API cannot have refused
    // first. A little below it, the last tool result may not be on disk yet, and only the request
    // log can tell.
    let by_threshold = match imminent.refused {
        Some(refused) => !refused && fill.load * 100 >= fill.trigger * NEAR_TRIGGER_PERCENT,
        None => fill.load >= fill.trigger,
    };
    let has_room = imminent
        .ceiling
        .is_some_and(|ceiling| fill.load.max(fill.trigger) + HEADROOM <= ceiling);
    imminent.after_tool
        && by_threshold
        && has_room
        && !imminent.at_milestone
        && fill.load < fill.trigger + LONGEST_HOLD
}

impl Reason {
    /// The line that an action leaves.
    pub fn line(self, load: Tokens) -> String {
        let why = match self {
            Self::NoRoom => "the next turn is unlikely to fit",
            Self::GoodMoment => "the work is at a good point",
            Self::CacheExpiry => "the session is idle and its prompt cache is about to go cold",
        };
        format!(
            "{COMPACTS} at {} tokens, because {why}.",
            short_tokens(load)
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const NOW: Timestamp = Timestamp::UNIX_EPOCH;

    fn fill(load: Tokens) -> Fill {
        Fill {
            load,
            trigger: 367_000,
            warning_at: 293_600,
            saving: load.saturating_sub(40_000),
            next_turn: 20_000,
        }
    }

    #[test]
    fn between_turns_it_compacts_only_for_a_reason_and_with_nobody_in_the_way() {
        use Decision::{Compact, Wait};
        let ended = Rest {
            turn_just_ended: true,
            ..Rest::default()
        };
        let cache = |seconds| Rest {
            cache_expires_at: Some(NOW + SignedDuration::from_secs(seconds)),
            ..Rest::default()
        };
        let table = [
            (fill(340_000), ended, Wait(None)),
            (fill(350_000), ended, Compact(Reason::NoRoom)),
            (
                Fill {
                    next_turn: 0,
                    ..fill(360_000)
                },
                ended,
                Compact(Reason::NoRoom),
            ),
            (
                fill(350_000),
                Rest {
                    occupied: true,
                    ..ended
                },
                Wait(None),
            ),
            (
                fill(350_000),
                Rest {
                    declined_at: Some(345_000),
                    ..ended
                },
                Wait(None),
            ),
            (
                fill(360_000),
                Rest {
                    declined_at: Some(345_000),
                    ..ended
                },
                Compact(Reason::NoRoom),
            ),
            (
                fill(290_000),
                Rest {
                    good_moment: true,
                    ..ended
                },
                Wait(None),
            ),
            (
                fill(300_000),
                Rest {
                    good_moment: true,
                    ..ended
                },
                Compact(Reason::GoodMoment),
            ),
            (
                Fill {
                    saving: 20_000,
                    ..fill(360_000)
                },
                ended,
                Wait(None),
            ),
            (
                Fill {
                    next_turn: 300_000,
                    ..fill(200_000)
                },
                ended,
                Wait(None),
            ),
            (
                fill(300_000),
                cache(300),
                Wait(Some(NOW + SignedDuration::from_secs(255))),
            ),
            (fill(300_000), cache(45), Compact(Reason::CacheExpiry)),
            (
                fill(300_000),
                Rest {
                    occupied: true,
                    ..cache(45)
                },
                Wait(None),
            ),
            (fill(300_000), cache(-1), Wait(None)),
            (fill(200_000), cache(45), Wait(None)),
        ];
        for (fill, rest, decision) in table {
            assert_eq!(at_rest(fill, rest, NOW), decision, "{fill:?} {rest:?}");
        }
    }

    #[test]
    fn it_holds_only_a_threshold_compaction_in_mid_turn_far_from_a_known_limit() {
        let usual = Imminent {
            after_tool: true,
            refused: Some(false),
            ceiling: Some(1_000_000),
            at_milestone: false,
        };
        assert!(
            holds(fill(370_000), usual)
                && holds(fill(350_000), usual)
                && holds(fill(426_000), usual)
        );
        for (load, imminent) in [
            (427_000, usual),
            (200_000, usual),
            (
                350_000,
                Imminent {
                    refused: None,
                    ..usual
                },
            ),
            (
                370_000,
                Imminent {
                    refused: Some(true),
                    ..usual
                },
            ),
            (
                370_000,
                Imminent {
                    after_tool: false,
                    ..usual
                },
            ),
            (
                370_000,
                Imminent {
                    ceiling: None,
                    ..usual
                },
            ),
            (
                370_000,
                Imminent {
                    ceiling: Some(400_000),
                    ..usual
                },
            ),
            (
                370_000,
                Imminent {
                    at_milestone: true,
                    ..usual
                },
            ),
        ] {
            assert!(!holds(fill(load), imminent), "{load} {imminent:?}");
        }
    }
}
