//! Which session a command means.

use std::path::Path;
use std::sync::mpsc;

use anyhow::{Result, bail, ensure};
use freeboard_agents::{Agent, ClientInProject, Settings, Stamp, Transcript};
use freeboard_core::event::{Detail, Entry, Event, Place};
use freeboard_core::text::{ID_CHARS, one_line};

use super::{Flags, Sessions};
use crate::cursor::{Cursor, Fold};
use crate::repo::Repo;
use crate::roots::{PATIENCE, Root};

/// How many sessions an error lists where the start of an id fits several.
const LISTED_MATCHES: usize = 5;

/// What a command will do with the session that it names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intent {
    /// The command only reads, so the latest session will do.
    Read,
    /// The command changes something, so it refuses to guess between live sessions.
    Write,
}

impl Sessions {
    /// Finds a session. `session` is an id, a unique prefix or a transcript's path. Left out, it is
    /// the calling agent's session, else this folder's latest.
    pub fn locate(&self, session: Option<&str>, intent: Intent) -> Result<Transcript> {
        match session.or_else(|| self.calling_id()) {
            Some(name) => self.named(name.trim()),
            None => self.latest_here(intent),
        }
    }

    /// The id of the session in which an agent started this process.
    pub(crate) fn calling_id(&self) -> Option<&str> {
        Agent::ALL
            .iter()
            .find_map(|agent| self.context.variable(agent.profile().session_variable))
    }

    /// The session that has exactly this id.
    pub(crate) fn with_whole_id(&self, id: &str) -> Result<Transcript> {
        self.with_id(id, |transcript| transcript.id == id)
    }

    fn named(&self, name: &str) -> Result<Transcript> {
        let path = self.context.resolve(name);
        let transcript = Agent::transcript_at(path.clone());
        // A hook knows a session before its first prompt makes the file.
        let is_known = transcript.root.is_some() && self.states.path(&transcript.id).exists();
        if path.is_file() || (!path.exists() && transcript.exists()) {
            return Ok(transcript);
        }
        if transcript.root.is_some()
            && let Some(archived) = self.archived.copy_of(&transcript)
        {
            return Ok(archived);
        }
        if is_known {
            return Ok(transcript);
        }
        ensure!(
            !name.contains(['/', '\\', '.']),
            "there is no transcript at {}",
            path.display()
        );
        self.with_id(name, |_| true)
    }

    /// The session that has this id or start of one, among those that are `allowed`.
    pub(crate) fn with_id(
        &self,
        name: &str,
        allowed: impl Fn(&Transcript) -> bool,
    ) -> Result<Transcript> {
        let all = self
            .with_archived(self.transcripts())
            .into_iter()
            .map(|(transcript, _)| transcript);
        let mut matches: Vec<_> = all
            .filter(|transcript| {
                !name.is_empty() && transcript.id.starts_with(name) && allowed(transcript)
            })
            .collect();
        matches.sort_by_key(Transcript::key);
        matches.dedup_by_key(|transcript| transcript.key());
        match matches.as_slice() {
            [] => bail!(
                "no session's id starts with `{}`; `freeboard check` lists them",
                one_line(name, ID_CHARS)
            ),
            [first, ..] if first.id == name || matches.len() == 1 => Ok(first.clone()),
            several => {
                let ids: Vec<_> = several
                    .iter()
                    .take(LISTED_MATCHES)
                    .map(|transcript| transcript.id.as_str())
                    .collect();
                bail!(
                    "{} sessions start with `{name}`; give more of the id:\n  {}",
                    several.len(),
                    ids.join("\n  ")
                )
            }
        }
    }

    fn latest_here(&self, intent: Intent) -> Result<Transcript> {
        let here = Repo::of(&self.context.cwd);
        let mut sessions = self
            .transcripts()
            .into_iter()
            .filter(|(transcript, _)| began_in(transcript, &here));
        let Some((latest, _)) = sessions.next() else {
            bail!(
                "no session was found for {}; name one by its id or its transcript's path",
                here.top.display()
            )
        };
        if intent == Intent::Read {
            return Ok(latest);
        }
        let hours = self.config.in_force().max_age_hours;
        let recent = |(_, stamp): &(_, Stamp)| changed_within(stamp, hours);
        let mut live = Vec::new();
        for transcript in [latest.clone()]
            .into_iter()
            .chain(sessions.take_while(recent).map(|found| found.0))
        {
            let view = self.current(&transcript, Flags::default())?.0.view;
            if view.may_be_live() {
                live.push((transcript, format!("{}  {}", view.id, view.name())));
            }
        }
        if live.len() > 1 {
            let rows: Vec<_> = live.iter().map(|(_, row)| row.as_str()).collect();
            bail!(
                "{} sessions are live in this folder; name one:\n  {}",
                rows.len(),
                rows.join("\n  ")
            );
        }
        Ok(live.pop().map_or(latest, |(transcript, _)| transcript))
    }

    /// Every session that can be read and is not forgotten, latest first. One whose transcript has
    /// gone is the archive's.
    pub(crate) fn all(&self) -> Vec<(Transcript, Stamp)> {
        let mut all = self.with_archived(self.transcripts());
        self.forgotten.remove_from(&mut all);
        all
    }

    fn with_archived(&self, mut found: Vec<(Transcript, Stamp)>) -> Vec<(Transcript, Stamp)> {
        let archived = self.archived.besides(&found);
        found.extend(archived);
        found.sort_by_key(|(_, stamp)| std::cmp::Reverse(stamp.modified));
        found
    }

    /// A transcript that was seen earlier, or its copy in the archive if it has gone since.
    pub(crate) fn surviving(&self, transcript: &Transcript) -> Transcript {
        match self.archived.copy_of(transcript) {
            Some(archived) if !transcript.exists() => archived,
            _ => transcript.clone(),
        }
    }

    /// Every transcript under the roots that answer, latest first.
    pub(crate) fn transcripts(&self) -> Vec<(Transcript, Stamp)> {
        self.transcripts_within(PATIENCE)
    }

    /// Those that were written to lately enough to be listed by `check`.
    pub(crate) fn recent(&self) -> impl Iterator<Item = Transcript> {
        let hours = self.config.in_force().max_age_hours;

        self.transcripts()
            .into_iter()
            .take_while(move |(_, stamp)| changed_within(stamp, hours))
            .map(|(transcript, _)| transcript)
    }

    pub(crate) fn transcripts_within(
        &self,
        patience: std::time::Duration,
    ) -> Vec<(Transcript, Stamp)> {
        let (sender, listings) = mpsc::channel();
        for root in Root::all(&self.context, &self.config.in_force()) {
            let sender = sender.clone();
            std::thread::spawn(move || sender.send(root.agent().list(&root.path).found).ok());
        }
        drop(sender);
        let mut found: Vec<_> = std::iter::from_fn(|| listings.recv_timeout(patience).ok())
            .flatten()
            .collect();
        found.sort_by_key(|(_, stamp)| std::cmp::Reverse(stamp.modified));
        found
    }
}

fn changed_within(stamp: &Stamp, hours: f64) -> bool {
    let age = stamp.modified.elapsed().unwrap_or_default();
    age.as_secs_f64() < hours * 3_600.0
}

/// Whether a session began in this very worktree.
pub(crate) fn began_in(transcript: &Transcript, repo: &Repo) -> bool {
    first_repo(transcript).is_some_and(|first| first.is_same_worktree(repo))
}

/// The name of the file from which a session's client loads the project's rules. Only the
/// transcript's start is read.
pub(crate) fn instruction_file_name(transcript: &Transcript) -> String {
    let place = first_place(transcript).unwrap_or_default();
    let cwd = Path::new(&place.cwd);
    let client = ClientInProject {
        root: transcript.root.as_deref(),
        version: place.version.as_deref(),
        top: &Repo::of(cwd).top,
        cwd,
    };
    let file = transcript
        .agent
        .instruction_file(client, &mut Settings::default());
    file.name()
}

/// Where a session began; `None` for a subagent.
pub(crate) fn first_repo(transcript: &Transcript) -> Option<Repo> {
    first_place(transcript)
        .filter(|place| !place.delegated)
        .map(|place| Repo::of(Path::new(&place.cwd)))
}

/// Where and how a session began. It reads only the start of the transcript.
pub(crate) fn first_place(transcript: &Transcript) -> Option<Place> {
    let mut cursor = Cursor::new(transcript, Start(None));
    while cursor.fold.0.is_none() && matches!(cursor.advance(1), Ok(false)) {}
    cursor.fold.0
}

/// Where a session began.
struct Start(Option<Place>);

impl Fold for Start {
    const EXACT: bool = false;

    fn afresh(&self) -> Self {
        Self(None)
    }

    fn apply(&mut self, entry: &Entry) {
        if let Event::Place(place) = &entry.event {
            self.0.get_or_insert_with(|| place.clone());
        }
    }

    fn detail(&self, _: u64) -> Detail {
        Detail::Counts
    }
}
