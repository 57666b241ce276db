//! A session's end, and what the next one starts with: the project's pins, and a handoff or one line about the last.

use std::time::Duration;

use anyhow::{Context as _, Result, ensure};
use freeboard_agents::{HookCall, HookReply, HookSource, Stamp, Transcript};
use freeboard_core::snapshot::State;
use freeboard_core::text::one_line;
use freeboard_memory::{Assessment, Item, handoff_note, project_pins_note};
use jiff::{SignedDuration, Timestamp};

use super::HookRun;
use super::delivery::Carrier;
use crate::memory::Source;
use crate::repo::Repo;
use crate::sessions::{Flags, Intent, began_in};
use crate::state::delivery::Input;

/// An older session is no longer what the user was just doing.
const OFFERED_FOR: SignedDuration = SignedDuration::from_hours(7 * 24);
/// The latest transcripts whose start is looked at, and the most of this worktree's that are read whole.
const SEARCHED: usize = 200;
const WEIGHED: usize = 20;
/// A root that takes longer to list is left out, so that the hook still answers.
const LISTING_TIME: Duration = Duration::from_millis(500);
/// One prompt that led to fewer messages than this was a passing question.
const REAL_WORK: u64 = 12;

impl HookRun<'_> {
    pub(super) fn hand_off(&self) -> Result<()> {
        self.lenient(self.hooks.states.update(&self.transcript.id, |state| {
            (state.ended, state.hooks.has_plugin) = (Some(Timestamp::now()), false);
            (state.acting.request, state.acting.client) = (None, None);
        }));
        if self.is_new() {
            self.lenient(self.hooks.memory.return_handoff(&self.transcript.id));
        }
        if self.transcript.path.exists() {
            let (ledger, edits) = self.memory()?;
            self.save_state(
                &ledger,
                &Assessment::of_ledger(&ledger, &edits.unwrap_or_default()),
                self.state.hooks.marker.as_deref(),
            );
            self.hooks.memory.save_handoff(&self.transcript)?;
            self.hooks.history.record(&self.transcript)?;
        }
        self.hooks.history.prune()
    }

    /// Whether the agent has not been asked anything yet.
    fn is_new(&self) -> bool {
        self.length() == 0 || self.prompts(&self.transcript) == Some(0)
    }

    fn prompts(&self, transcript: &Transcript) -> Option<usize> {
        Some(
            self.hooks
                .memory
                .ledger(transcript)
                .ok()?
                .prompts_to_the_agent(),
        )
    }

    fn project_pins(&self) -> Vec<Item> {
        self.lenient(self.hooks.memory.project_pins(&self.call.cwd))
            .unwrap_or_else(|| {
                self.lenient(self.update_progress(|progress| progress.owes_pins = true));
                Vec::new()
            })
    }

    /// A handoff takes every hook of the start. The pins and the one line fit in the first.
    pub(super) fn begin(&self, cleared: bool, part: u8) -> Result<HookReply> {
        let memory = &self.hooks.memory;
        if let Some(source) = self
            .lenient(memory.claim_handoff(&self.transcript.id, &self.call.cwd))
            .flatten()
        {
            return self.give(Input::Asked { part }, |carrier, _| {
                let text = self.handoff_note(carrier, &source, &self.project_pins());
                let for_user = format!(
                    "Freeboard gave the agent the handoff of {}.",
                    self.name_of(&source)
                );
                Ok(HookReply {
                    for_model: Some(text),
                    for_user: Some(for_user),
                    hold: false,
                })
            });
        }
        if part > 1 {
            return Ok(HookReply::default());
        }
        let mut reply = self
            .lenient(self.offer_handoff(cleared))
            .unwrap_or_default();
        let texts = [project_pins_note(&self.project_pins()), reply.for_model];
        reply.for_model = texts
            .into_iter()
            .flatten()
            .reduce(|pins, offer| format!("{pins}\n\n{offer}"));
        Ok(reply)
    }

    /// For a session that could not be given its pins when it should have been. It may have no transcript yet.
    pub(super) fn post_owed_pins(&self) -> Result<()> {
        let memory = &self.hooks.memory;
        match self.length() {
            0 => memory.post_project_pins(&self.transcript, &self.call.cwd, Timestamp::MIN),
            _ => memory.post_pins(&self.transcript),
        }?;
        self.update_progress(|progress| progress.owes_pins = false)
    }

    pub(super) fn catch_up_on_pins(&self) -> Result<()> {
        // A client may write to the transcript as it resumes, so the file's time says less than the session's end.
        let since = self
            .state
            .ended
            .or(Stamp::of(&self.transcript.path).map(Stamp::time));
        since.map_or(Ok(()), |since| {
            self.hooks
                .memory
                .post_project_pins(&self.transcript, &self.call.cwd, since)
        })
    }

    fn handoff_note(&self, carrier: Carrier, source: &Source, pins: &[Item]) -> String {
        self.fit(carrier, |room| {
            handoff_note(room, pins, |room| {
                self.hooks.memory.handoff_text(source, room)
            })
        })
    }

    fn name_of(&self, source: &Source) -> String {
        let headline = self
            .hooks
            .memory
            .ledger(&source.transcript)
            .map(|ledger| ledger.headline());
        headline.map_or_else(
            |_| "an earlier session".into(),
            |headline| format!("“{headline}”"),
        )
    }

    /// `/freeboard:handoff`, with its answer ready to print. With no session named, a new session takes the last one's,
    /// and any other sends its own to the next.
    pub(super) fn handoff_command(&self, named: &str) -> String {
        match self.take_or_send(named) {
            Ok((said, None)) => HookCall::command_output(&said),
            Ok((said, Some(context))) => self.call.command_output_with(&said, &context),
            Err(error) => HookCall::command_output(&format!("Freeboard: {error:#}")),
        }
    }

    fn take_or_send(&self, named: &str) -> Result<(String, Option<String>)> {
        let earlier = match named {
            "" if !self.is_new() => {
                let folder = self.hooks.memory.send_handoff(&self.transcript, &self.call.cwd)?;
                return Ok((format!("The next session in {folder} gets this one's handoff. /clear starts one."), None));
            }
            "" => (self.just_left().or_else(|| self.predecessor()))
                .context("no earlier session was found here; name one by its id, which `freeboard check` lists")?,
            name => self.hooks.sessions.locate(Some(name), Intent::Read)?,
        };
        ensure!(earlier.id != self.transcript.id, "that is this session");
        let source = self
            .hooks
            .memory
            .take_handoff(&earlier, &self.transcript.id)?;
        let said = format!(
            "The agent gets the handoff of {} with your next message.",
            self.name_of(&source)
        );
        if self.args.source == HookSource::Module {
            return Ok((said, Some(self.handoff_note(Carrier::Whole, &source, &[]))));
        }
        // One hook answers a prompt, and a part that waited for a tool call might come too late or never.
        self.send_later(&self.handoff_note(Carrier::Hooks(1), &source, &[]))?;
        Ok((said, None))
    }

    /// The handoff is written again here, which covers a session that was killed.
    fn offer_handoff(&self, cleared: bool) -> Result<HookReply> {
        let earlier = if cleared {
            self.just_left()
        } else {
            self.predecessor()
        };
        let Some(earlier) = earlier else {
            return Ok(HookReply::default());
        };
        let handoff = self.hooks.memory.save_handoff(&earlier)?;
        let (headline, id) = (one_line(&handoff.headline, 160), one_line(&earlier.id, 80));
        Ok(HookReply {
            for_model: Some(format!(
                "[Freeboard] The previous session in this worktree ({id}) was about: \"{headline}\". This is background, \
                 not a request."
            )),
            for_user: Some(format!(
                "Freeboard: last time here, “{headline}”. Send freeboard:handoff to carry on from it. Handoff: {}",
                handoff.path.display()
            )),
            hold: false,
        })
    }

    /// Other sessions of either agent, latest first.
    fn latest(&self) -> impl Iterator<Item = Transcript> {
        let mut found = self.hooks.sessions.transcripts_within(LISTING_TIME);
        // The client may keep its sessions where no setting of Freeboard's points.
        if found
            .iter()
            .all(|(other, _)| other.root != self.transcript.root)
        {
            found.extend(
                self.transcript
                    .root
                    .iter()
                    .flat_map(|root| self.transcript.agent.list(root).found),
            );
            found.sort_by_key(|(_, stamp)| std::cmp::Reverse(stamp.modified));
        }
        let recent = |stamp: &Stamp| Timestamp::now().duration_since(stamp.time()) < OFFERED_FOR;
        found.retain(|(transcript, stamp)| transcript.id != self.transcript.id && recent(stamp));
        found
            .into_iter()
            .take(SEARCHED)
            .map(|(transcript, _)| transcript)
    }

    /// The session that this process cleared last, leaving out those in which nothing was asked.
    fn just_left(&self) -> Option<Transcript> {
        let (repo, process) = (
            Repo::of(&self.call.cwd),
            self.process().or(self.state.hooks.process),
        );
        let same_agent = self
            .latest()
            .filter(|transcript| transcript.agent == self.transcript.agent);
        let mut left: Vec<_> = same_agent
            .map(|transcript| (self.hooks.states.read(&transcript.id), transcript))
            .collect();
        left.retain(|(state, _)| state.ended.is_some() && state.hooks.process == process);
        left.sort_by_key(|(state, _)| std::cmp::Reverse(state.ended));
        let mut left = left
            .into_iter()
            .map(|(_, transcript)| transcript)
            .take(WEIGHED);
        left.find(|transcript| {
            (process.is_some() || began_in(transcript, &repo)) && self.prompts(transcript) > Some(0)
        })
    }

    /// The worktree's latest session that nobody is working in. A passing question or a script's one prompt counts only
    /// where there is nothing else.
    fn predecessor(&self) -> Option<Transcript> {
        let (repo, mut slight) = (Repo::of(&self.call.cwd), None);
        for transcript in self
            .latest()
            .filter(|transcript| began_in(transcript, &repo))
            .take(WEIGHED)
        {
            let Ok((session, _)) = self.hooks.sessions.current(&transcript, Flags::default())
            else {
                continue;
            };
            let view = session.view;
            if view.messages < 2
                || (view.may_be_live() && (!view.parked || view.state == State::Busy))
            {
                continue;
            }
            match self.prompts(&transcript) {
                None | Some(0) => {}
                Some(1)
                    if view.compactions == 0 && (view.headless || view.messages < REAL_WORK) =>
                {
                    slight.get_or_insert(transcript);
                }
                Some(_) => return Some(transcript),
            }
        }
        slight
    }
}
