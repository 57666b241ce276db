//! The state of one session's deliveries, and the one function that changes it. The hooks feed it
//! and do what it says.

use std::collections::{BTreeMap, BTreeSet};

use freeboard_agents::{HOOK_OUTPUT_LIMIT, Position};
use freeboard_core::event::Cause;
use freeboard_memory::{Item, Speaker, UserEdits, parts, pin_note, withdrawn_note};
use serde::{Deserialize, Serialize};

use super::PinDelivery;

/// All that is on its way to one agent, and what it has had.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Delivery {
    stage: Stage,
    /// The cause of the last compaction that was announced.
    cause: Option<Cause>,
    /// The number of the last compaction whose record was written out.
    given: u32,
    /// Oldest first. A letter stays until the transcript shows it.
    letters: Vec<Letter>,
    /// The pins that the agent has, or that are among the letters, by their ids.
    pins: BTreeMap<String, Item>,
    /// The ids of the pins whose letters never arrived.
    failed_pins: BTreeSet<String>,
    pins_mark: PinsMark,
}

/// How the record of a compaction or a handoff stands.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Stage {
    #[default]
    Idle,
    /// A compaction was announced. It may never happen, since the user can press Esc.
    Compacting {
        from: Position,
        /// How many background requests have ended since, and the last reply among them that looked
        /// like a summary.
        side_replies: u32,
        summary: Option<String>,
    },
    /// The record is written out as letters, and these hooks of the session's start have come for
    /// theirs.
    Offered { askers: Vec<Asker> },
}

/// One of the hooks that run together at a session's start.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Asker {
    /// The command hook for this part of the record, counted from 1.
    Part(u8),
    /// The plugin's module, which carries the record whole.
    Module,
}

/// A text for the agent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Letter {
    pub topic: Topic,
    pub text: String,
    /// Where the transcript stood when a hook took it. `None` while it waits.
    pub sent: Option<Position>,
    pub proof: Proof,
    /// It has gone missing once. It is not sent a third time, since the client may never record it.
    resent: bool,
}

/// What a letter is about. A new letter takes the place of a waiting one on the same topic.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Topic {
    /// This part of the record, counted from 1.
    Record(u8),
    /// The pin with this id.
    Pin(String),
    /// The pin with this id no longer holds.
    Withdrawal(String),
    /// The project's pins, at a session's start.
    Opening,
    /// What the real summary turned out to lack.
    Supplement,
    /// How full the context is.
    Threshold,
}

/// By when the transcript has to show a letter.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Proof {
    /// By the next hook.
    NextHook,
    /// With the compaction, which the client writes together with it.
    Compaction,
    /// By the end of the turn.
    TurnEnd,
}

/// What a transcript says of a letter that was sent.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sight {
    Shown,
    Missing,
    /// It was for a compaction that did not take place.
    Obsolete,
}

/// Tells whether the stored pins may have changed since they were last read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PinsMark {
    /// The count of edits in the session's state.
    pub edits: u64,
    /// The store's count of its own changes.
    pub store: u32,
}

/// Something that a hook has seen or done.
#[derive(Clone, Debug)]
pub enum Input {
    Announced {
        at: Position,
        cause: Cause,
    },
    /// Some background request ended, which may have been the summary's.
    SideReply(Option<String>),
    /// The announced compaction did not come.
    Abandoned,
    /// A hook of the session's start asks for its part. The record is `due` unless it has been
    /// given or nothing was compacted.
    Asked {
        by: Asker,
        at: Position,
        due: bool,
    },
    /// The record was written out in these texts, with these pins. They are `None` where the store
    /// could not be read.
    Rendered {
        texts: Vec<String>,
        number: u32,
        proof: Proof,
        pins: Option<Vec<Item>>,
    },
    /// A new session is given a note with these pins.
    Opened {
        note: String,
        pins: Vec<Item>,
    },
    Posted {
        topic: Topic,
        text: String,
    },
    PinsRead {
        edits: UserEdits,
        mark: PinsMark,
    },
    Seen {
        topic: Topic,
        sight: Sight,
    },
    /// A prompt's or a tool's hook can carry letters. `measure` is what a character counts for
    /// against its limit.
    Carrying {
        at: Position,
        measure: fn(char) -> usize,
    },
}

/// What the hook is to do.
#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Nothing,
    /// Write the record out, against this summary if it is known, and ask again.
    Render {
        summary: Option<String>,
    },
    /// Print this for the agent.
    Give(String),
}

impl PinsMark {
    /// Differs from every real mark, so that the next hook reads the pins.
    const STALE: Self = Self {
        edits: u64::MAX,
        store: 0,
    };
}

impl Asker {
    fn topic(self) -> Topic {
        match self {
            Self::Part(part) => Topic::Record(part),
            Self::Module => Topic::Record(1),
        }
    }
}

impl Letter {
    fn new(topic: Topic, text: String, proof: Proof) -> Self {
        Self {
            topic,
            text,
            sent: None,
            proof,
            resent: false,
        }
    }

    fn is_record(&self) -> bool {
        matches!(self.topic, Topic::Record(_))
    }

    /// The words by which a transcript shows it. A part of the record is known by its heading.
    pub fn sample(&self) -> &str {
        if self.is_record() {
            self.text.lines().next().unwrap_or_default()
        } else {
            self.text.trim()
        }
    }
}

impl Delivery {
    /// Takes one input, and says what to do.
    pub fn step(&mut self, input: Input) -> Action {
        match input {
            Input::Announced { at, cause } => {
                self.cause = Some(cause);
                self.stage = Stage::Compacting {
                    from: at,
                    side_replies: 0,
                    summary: None,
                };
            }
            Input::SideReply(text) => {
                if let Stage::Compacting {
                    side_replies,
                    summary,
                    ..
                } = &mut self.stage
                {
                    *side_replies += 1;
                    *summary = text;
                }
            }
            Input::Abandoned => self.stage = Stage::Idle,
            Input::Asked { by, at, due } => return self.answer(by, at, due),
            Input::Rendered {
                texts,
                number,
                proof,
                pins,
            } => {
                // The record holds whatever was still waiting.
                self.letters = (1..)
                    .zip(texts)
                    .map(|(part, text)| Letter::new(Topic::Record(part), text, proof))
                    .collect();
                self.stage = Stage::Offered { askers: Vec::new() };
                self.given = number;
                self.reset_pins(pins);
            }
            Input::Opened { note, pins } => {
                self.reset_pins(Some(pins));
                self.post(Topic::Opening, note);
            }
            Input::Posted { topic, text } => self.post(topic, text),
            Input::PinsRead { edits, mark } => {
                self.pins_mark = mark;
                self.withdraw_pins(&edits);
                self.post_pins(&edits);
            }
            Input::Seen { topic, sight } => self.settle(&topic, sight),
            Input::Carrying { at, measure } => return self.carry(at, measure),
        }
        Action::Nothing
    }

    fn answer(&mut self, by: Asker, at: Position, due: bool) -> Action {
        match &mut self.stage {
            Stage::Offered { askers } if !askers.contains(&by) => {
                askers.push(by);
                let is_its_own =
                    |letter: &&mut Letter| letter.topic == by.topic() && letter.sent.is_none();
                let Some(letter) = self.letters.iter_mut().find(is_its_own) else {
                    return Action::Nothing;
                };
                letter.sent = Some(at);
                Action::Give(letter.text.clone())
            }
            _ if !due => Action::Nothing,
            // With exactly one background reply since the announcement, that one is surely this
            // compaction's summary.
            Stage::Compacting {
                side_replies: 1,
                summary,
                ..
            } => Action::Render {
                summary: summary.clone(),
            },
            // A hook that asks a second time does so for a further compaction, whose announcement
            // was missed.
            _ => Action::Render { summary: None },
        }
    }

    fn post(&mut self, topic: Topic, text: String) {
        self.letters.retain(|letter| letter.topic != topic);
        self.letters.push(Letter::new(topic, text, Proof::TurnEnd));
    }

    /// Takes the agent to have exactly these pins. With `None` it is told them all at the next
    /// chance.
    fn reset_pins(&mut self, pins: Option<Vec<Item>>) {
        if pins.is_none() {
            self.pins_mark = PinsMark::STALE;
        }
        self.pins = pins
            .into_iter()
            .flatten()
            .map(|pin| (pin.id.clone(), pin))
            .collect();
        self.failed_pins.clear();
    }

    fn withdraw_pins(&mut self, edits: &UserEdits) {
        let is_gone = |id: &String, _: &mut Item| edits.standing_pins().all(|pin| pin.id != *id);
        let gone: Vec<Item> = self
            .pins
            .extract_if(.., is_gone)
            .map(|(_, pin)| pin)
            .collect();
        for pin in gone {
            let topic = Topic::Pin(pin.id.clone());
            let letter = self
                .letters
                .extract_if(.., |letter| letter.topic == topic)
                .next();
            let never_sent = letter.is_some_and(|letter| letter.sent.is_none());
            self.failed_pins.remove(&pin.id);
            // Words from the conversation still hold when they are only unpinned.
            let is_withdrawn = pin.is_typed_pin() || edits.dismissed.contains_key(&pin.id);
            if is_withdrawn && !never_sent {
                self.post(Topic::Withdrawal(pin.id.clone()), withdrawn_note(&pin));
            }
        }
    }

    fn post_pins(&mut self, edits: &UserEdits) {
        for pin in edits.standing_pins() {
            let is_new = self.pins.insert(pin.id.clone(), pin.clone()).is_none();
            let is_agents_note = pin.is_typed_pin() && pin.speaker == Speaker::Agent;
            if is_new && !is_agents_note {
                self.letters
                    .retain(|letter| letter.topic != Topic::Withdrawal(pin.id.clone()));
                self.post(Topic::Pin(pin.id.clone()), pin_note(pin));
            }
        }
    }

    fn settle(&mut self, topic: &Topic, sight: Sight) {
        let Some(place) = self
            .letters
            .iter()
            .position(|letter| letter.topic == *topic)
        else {
            return;
        };
        let letter = &mut self.letters[place];
        if sight == Sight::Missing && !letter.resent {
            letter.sent = None;
            letter.resent = true;
            return;
        }
        self.letters.remove(place);
        match topic {
            _ if sight == Sight::Shown => {}
            Topic::Pin(id) => _ = self.failed_pins.insert(id.clone()),
            Topic::Record(_) | Topic::Opening => self.reset_pins(None),
            _ => {}
        }
    }

    /// As many waiting letters as one hook can carry, in their order.
    fn carry(&mut self, at: Position, measure: fn(char) -> usize) -> Action {
        if matches!(self.stage, Stage::Offered { .. }) {
            self.stage = Stage::Idle;
        }
        self.split_whole_record(measure);
        let mut carried = String::new();
        for letter in self
            .letters
            .iter_mut()
            .filter(|letter| letter.sent.is_none())
        {
            let joined = if carried.is_empty() {
                letter.text.clone()
            } else {
                format!("{carried}\n\n{}", letter.text)
            };
            if !carried.is_empty() && joined.chars().map(measure).sum::<usize>() > HOOK_OUTPUT_LIMIT
            {
                break;
            }
            carried = joined;
            letter.sent = Some(at);
            letter.proof = Proof::TurnEnd;
        }
        if carried.is_empty() {
            Action::Nothing
        } else {
            Action::Give(carried)
        }
    }

    /// A record that was given whole and went missing has to go again in parts.
    fn split_whole_record(&mut self, measure: fn(char) -> usize) {
        let Some(whole) = self
            .letters
            .first()
            .filter(|letter| letter.is_record() && letter.sent.is_none())
        else {
            return;
        };
        let texts = parts(&whole.text, HOOK_OUTPUT_LIMIT, measure);
        if texts.len() > 1 {
            let part = |(part, text)| Letter {
                topic: Topic::Record(part),
                text,
                ..whole.clone()
            };
            let split: Vec<Letter> = (1..).zip(texts).map(part).collect();
            self.letters.splice(..1, split);
        }
    }

    pub fn stage(&self) -> &Stage {
        &self.stage
    }

    pub fn cause(&self) -> Cause {
        self.cause.unwrap_or(Cause::Unknown)
    }

    pub fn given(&self) -> u32 {
        self.given
    }

    pub fn letters(&self) -> &[Letter] {
        &self.letters
    }

    pub fn pins_mark(&self) -> PinsMark {
        self.pins_mark
    }

    /// The text of the record that is on its way.
    pub fn record(&self) -> String {
        self.letters
            .iter()
            .filter(|letter| letter.is_record())
            .flat_map(|letter| [&letter.text, "\n"])
            .collect()
    }

    /// How a pin's way to the agent stands, in a session that has or has not ended.
    pub fn of_pin(&self, id: &str, ended: bool) -> PinDelivery {
        let carries_it = |letter: &Letter| match &letter.topic {
            Topic::Pin(pin) => pin == id,
            Topic::Record(_) | Topic::Opening => true,
            _ => false,
        };
        if self.failed_pins.contains(id) {
            PinDelivery::Failed
        } else if self.pins.contains_key(id) && !self.letters.iter().any(carries_it) {
            PinDelivery::Delivered
        } else if ended {
            PinDelivery::Expired
        } else {
            PinDelivery::Waiting
        }
    }
}
