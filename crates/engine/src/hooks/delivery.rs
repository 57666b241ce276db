//! Carries out what the delivery state machine says, and sends what waits in the outbox.

use std::fs::{self, OpenOptions};
use std::path::PathBuf;

use anyhow::Result;
use freeboard_agents::{HOOK_OUTPUT_LIMIT, HookReply, HookSource};
use freeboard_memory::{Room, parts};

use super::HookRun;
use crate::files::{open_private, read_text, write_private};
use crate::sessions::Flags;
use crate::state::delivery::{Action, Delivery, Input, bit};

/// What was last offered to the agent, whole.
pub(super) const SENT: &str = "sent.txt";

/// How much the hooks of one event can carry between them.
#[derive(Clone, Copy)]
pub(super) enum Carrier {
    Whole,
    Hooks(u8),
}

impl HookRun<'_> {
    pub(super) fn step(&self, input: Input) -> Result<Action> {
        self.update_progress(|progress| progress.delivery.step(input))
    }

    fn carrier(&self) -> Carrier {
        let profile = self.transcript.agent.profile();
        match (self.args.part, profile.context_limit_key) {
            _ if self.args.source == HookSource::Module => Carrier::Whole,
            (Some(_), Some(_)) => Carrier::Whole,
            (None, Some(_)) => Carrier::Hooks(1),
            (part, None) => Carrier::Hooks(if part.is_some() || self.state.hooks.has_parts {
                profile.record_parts
            } else {
                1
            }),
        }
    }

    fn split(&self, text: &str) -> Vec<String> {
        parts(
            text,
            HOOK_OUTPUT_LIMIT,
            self.transcript.agent.profile().hook_text_size,
        )
    }

    /// The most of what `write` gives that the carrier can take. Some clients count bytes, so it may take a few tries.
    pub(super) fn fit(&self, carrier: Carrier, write: impl Fn(Room) -> String) -> String {
        let trigger = self.lenient(
            self.hooks
                .sessions
                .current(&self.transcript, Flags::default()),
        );
        let mut room = trigger.map_or(Room::FULL, |(session, _)| {
            Room::for_trigger(session.view.trigger)
        });
        room.reader = self
            .state
            .hooks
            .has_plugin
            .then_some("Freeboard's `read` tool");
        let Carrier::Hooks(count) = carrier else {
            return write(room);
        };
        room = room.within(count.into(), HOOK_OUTPUT_LIMIT);
        loop {
            let text = write(room);
            if self.split(&text).len() <= count.into() || room.total < 1_000 {
                return text;
            }
            room.total -= room.total / 12;
        }
    }

    /// This hook's part of what a session is given at its start. Its siblings run at the same time, and the first to
    /// come calls `render`, which is told how much can be carried and whether the caught summary is this session's.
    pub(super) fn give(
        &self,
        input: Input,
        render: impl FnOnce(Carrier, bool) -> Result<HookReply>,
    ) -> Result<HookReply> {
        let (part, carrier) = (self.args.part.unwrap_or(1), self.carrier());
        let lock = open_private(&self.file("delivery.lock"), OpenOptions::new().write(true));
        let _lock = self.lenient(
            lock.and_then(|lock| lock.lock().map(|()| lock))
                .map_err(Into::into),
        );
        // Where nothing can be written, each hook renders for itself and gives its own part.
        let unrecorded = if let Input::Resumed { owed: false, .. } = input {
            Action::Nothing
        } else {
            Action::Render {
                summary_is_known: false,
            }
        };
        let nth = |texts: Vec<String>| texts.into_iter().nth(usize::from(part) - 1);
        match self.lenient(self.step(input)).unwrap_or(unrecorded) {
            Action::Give(_) => Ok(HookReply {
                for_model: nth(self.split(&read_text(&self.file(SENT))?)),
                for_user: None,
                hold: false,
            }),
            Action::Render { summary_is_known } => {
                let reply = render(carrier, summary_is_known)?;
                let (text, whole) = (
                    reply.for_model.unwrap_or_default(),
                    matches!(carrier, Carrier::Whole),
                );
                let texts = if whole && !text.is_empty() {
                    vec![text.clone()]
                } else {
                    self.split(&text)
                };
                if self
                    .lenient(write_private(&self.file(SENT), text.as_bytes()))
                    .is_some()
                {
                    let whole = self.args.source == HookSource::Module;
                    self.lenient(self.step(Input::Rendered {
                        length: self.length(),
                        parts: texts.len() as u8,
                        part,
                        whole,
                    }));
                }
                Ok(HookReply {
                    for_model: nth(texts),
                    for_user: reply.for_user,
                    hold: false,
                })
            }
            Action::Nothing | Action::Resend(_) => Ok(HookReply::default()),
        }
    }

    /// Parts that the transcript does not show go to the outbox, once.
    pub(super) fn confirm(&self) -> Result<()> {
        let Delivery::Offered { from, parts, .. } = self.state.hooks.delivery else {
            return Ok(());
        };
        // Claude Code writes the compaction and the record together, and a quick tool's hook can come before both.
        // The record is looked for second: a write between the two reads must not make it seem missed.
        let written = parts == 0
            || self.transcript.agent.profile().writes_before_hooks
            || self.moved_on_since(from)?;
        if let Action::Resend(missing) = self.step(Input::Checked {
            written,
            arrived: self.arrived_since(from)?,
        })? {
            let texts = (1..).zip(self.split(&read_text(&self.file(SENT))?));
            texts
                .filter(|(part, _)| parts == 1 || missing & bit(*part) != 0)
                .try_for_each(|(part, text)| self.post(part, &text))?;
        }
        Ok(())
    }

    /// Queues a text for the next prompts or tool results, a part for each.
    pub(super) fn send_later(&self, text: &str) -> Result<()> {
        (1..)
            .zip(self.split(text))
            .try_for_each(|(part, text)| self.post(part + 20, &text))
    }

    fn post(&self, place: u8, text: &str) -> Result<()> {
        self.hooks
            .memory
            .post(&self.transcript.id, &format!("{place:02}"), text)
    }

    /// As many waiting texts as one answer can carry.
    pub(super) fn deliver(&self) -> Option<String> {
        self.lenient(self.confirm());
        if self.state.hooks.owes_pins {
            self.lenient(self.post_owed_pins());
        }
        let entries = fs::read_dir(self.hooks.memory.outbox(&self.transcript.id))
            .ok()?
            .flatten();
        let mut letters: Vec<_> = entries
            .map(|entry| entry.path())
            .filter(|path| path.extension() == Some("txt".as_ref()))
            .collect();
        letters.sort();
        letters.first()?;
        // Under the state's lock, so that hooks that run together send none twice: on Windows two can delete one file.
        self.lenient(self.update_progress(|_| take(letters)))?
    }
}

fn take(letters: Vec<PathBuf>) -> Option<String> {
    let mut text = String::new();
    for path in letters {
        let letter = read_text(&path).unwrap_or_default();
        if !text.is_empty() && text.len() + letter.len() + 2 > HOOK_OUTPUT_LIMIT {
            break;
        }
        if fs::remove_file(&path).is_ok() && !letter.is_empty() {
            text = if text.is_empty() {
                letter
            } else {
                format!("{text}\n\n{letter}")
            };
        }
    }
    Some(text).filter(|text| !text.is_empty())
}
