//! What keeps happening in a repository: an error with the command that then worked, or an
//! instruction typed again.

mod gather;

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use anyhow::{Context as _, Result, ensure};
use freeboard_agents::{ClientInProject, Settings, Transcript};
use freeboard_core::text::one_line;
use freeboard_memory::{Item, Kind, KnownError, LessonKind, Sighting, Speaker};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::Serialize;
use ts_rs::TS;

use crate::config::ConfigFiles;
use crate::cursor::CursorCache;
use crate::files::{Change, read_text};
use crate::memory::{Items, Memory, plan_rule, states_rule};
use crate::projects::Projects;
use crate::repo::Repo;
use crate::sessions::{Sessions, first_place};
use crate::store::Store;
use crate::store::lessons::{self, Choice, StoredSighting};

/// Something is a lesson once this many sessions have met it.
const SESSIONS: usize = 3;

/// Something that keeps happening in a repository.
#[derive(Clone, Debug, Serialize, TS)]
pub struct Lesson {
    /// What `pin --project`, `promote` and `dismiss` know it by.
    pub id: String,
    /// An error or an instruction.
    pub kind: LessonKind,
    /// The error's line, or the instruction as it was last typed.
    pub text: String,
    /// For an error, the command that failed with it.
    pub failed: Option<String>,
    /// For an error, the command that last worked after it.
    pub worked: Option<String>,
    /// How many sessions have met it.
    pub sessions: usize,
    /// When the last of them did.
    #[ts(type = "string | null")]
    pub at: Option<Timestamp>,
    /// The words that a pin or the instruction file would get.
    pub wording: String,
    /// The last session that met it, whose client decides which instruction file is meant.
    #[serde(skip)]
    latest_session: String,
}

impl Lesson {
    /// `None` for sightings, the latest first, that make no lesson yet.
    fn of(sightings: &[StoredSighting]) -> Option<Self> {
        let latest = sightings.first()?;
        let telling = match latest.sighting.kind {
            LessonKind::Error => latest_mend(sightings)?,
            LessonKind::Rule => &latest.sighting,
        };
        // A fork has a copy of its parent's sighting, with the same time.
        let sessions = sightings
            .iter()
            .map(|stored| stored.sighting.at)
            .collect::<HashSet<_>>()
            .len();
        let wording = match &telling.worked {
            Some(worked) => format!(
                "If a command fails with “{}”, this has worked: `{worked}`",
                telling.text
            ),
            None => telling.text.clone(),
        };
        (sessions >= SESSIONS).then(|| Self {
            id: latest.id.clone(),
            kind: telling.kind,
            text: telling.text.clone(),
            failed: telling.failed.clone(),
            worked: telling.worked.clone(),
            sessions,
            at: latest.sighting.at,
            wording,
            latest_session: latest.session.clone(),
        })
    }
}

fn latest_mend(sightings: &[StoredSighting]) -> Option<&Sighting> {
    sightings
        .iter()
        .map(|stored| &stored.sighting)
        .find(|sighting| sighting.worked.is_some())
}

/// The service behind `freeboard lessons`, and the note after a failed command.
#[derive(Clone)]
pub struct Lessons {
    pub(crate) config: ConfigFiles,
    pub(crate) store: Store,
    pub(crate) cache: CursorCache,
    pub(crate) sessions: Sessions,
    pub(crate) projects: Projects,
    pub(crate) memory: Memory,
    pub(crate) items: Items,
}

impl Lessons {
    /// The lessons of the repository that holds `folder`, the commonest first. Its sessions are
    /// read first.
    pub fn list(&self, folder: &Path) -> Result<Vec<Lesson>> {
        let repo = self.projects.at(folder);
        let key = repo.key();
        self.update(Some(&key), |_, _| {})?;
        let mut by_id: BTreeMap<String, Vec<StoredSighting>> = BTreeMap::new();
        for stored in self
            .store
            .read(|store| lessons::open_sightings(store, &key))?
        {
            by_id.entry(stored.id.clone()).or_default().push(stored);
        }
        let mut found: Vec<_> = by_id
            .values()
            .filter_map(|sightings| Lesson::of(sightings))
            .collect();
        let pins = self.memory.project_pins(folder)?;
        found.retain(|lesson| {
            pins.iter().all(|pin| pin.text != lesson.wording)
                && !self.is_in_instructions(&repo, lesson)
        });
        found.sort_by_key(|lesson| std::cmp::Reverse((lesson.sessions, lesson.at)));
        Ok(found)
    }

    /// The lesson with this id, if the repository has one that is not dismissed.
    pub fn find(&self, folder: &Path, id: &str) -> Result<Option<Lesson>> {
        if !Item::is_id(id) {
            return Ok(None);
        }
        let key = self.projects.at(folder).key();
        Ok(Lesson::of(
            &self
                .store
                .read(|store| lessons::sightings_of(store, &key, id))?,
        ))
    }

    /// The same, where it is an error that there is none.
    pub fn get(&self, folder: &Path, id: &str) -> Result<Lesson> {
        self.find(folder, id)?
            .context("this repository no longer has that lesson")
    }

    /// Pins a lesson for its project.
    pub fn pin(&self, folder: &Path, lesson: &Lesson, caller: Speaker) -> Result<Item> {
        let kind = match lesson.kind {
            LessonKind::Error => Kind::Note,
            LessonKind::Rule => Kind::Rule,
        };
        let pin = self
            .items
            .pin_project(folder, &lesson.wording, kind, caller)?;
        self.choose(folder, lesson, Choice::Kept)?;
        Ok(pin)
    }

    /// What adding a lesson to the instruction file changes. The change is made only with `apply`.
    pub fn promote(
        &self,
        folder: &Path,
        lesson: &Lesson,
        caller: Speaker,
        apply: bool,
    ) -> Result<Change> {
        ensure!(
            caller == Speaker::User,
            "only the user can add a lesson to the instruction file"
        );
        let repo = Repo::of(folder);
        ensure!(
            repo.top.is_dir(),
            "the folder {} is gone",
            repo.top.display()
        );
        let change = plan_rule(&self.instruction_file(&repo, lesson)?, &lesson.wording)?;
        if apply {
            change.apply()?;
            self.choose(folder, lesson, Choice::Kept)?;
        }
        Ok(change)
    }

    /// Stops a lesson being listed, and the agent being told of it.
    pub fn dismiss(&self, folder: &Path, lesson: &Lesson, caller: Speaker) -> Result<()> {
        ensure!(
            caller == Speaker::User,
            "only the user can dismiss a lesson"
        );
        self.choose(folder, lesson, Choice::Dismissed)
    }

    /// Has a lesson listed again. False if the user had not dealt with one of this id.
    pub fn reopen(&self, folder: &Path, id: &str, caller: Speaker) -> Result<bool> {
        if caller != Speaker::User || !Item::is_id(id) {
            return Ok(false);
        }
        let key = self.projects.at(folder).key();
        self.store.write(|store| lessons::reopen(store, &key, id))
    }

    /// What to tell an agent in `folder` whose `command` has failed with this error, if another
    /// session has mended it.
    pub(crate) fn note(
        &self,
        transcript: &Transcript,
        folder: &Path,
        command: &str,
        error: &KnownError,
    ) -> Result<Option<String>> {
        let repo = self
            .projects
            .of_session(transcript)
            .unwrap_or_else(|| self.projects.at(folder));
        let mut sightings = self
            .store
            .read(|store| lessons::sightings_of(store, &repo.key(), &error.id))?;
        // The session's own past is in its context or its record.
        sightings.retain(|stored| stored.session != transcript.id);
        sightings.retain(|stored| stored.sighting.applies_to(command));
        let Some(Sighting {
            failed: Some(failed),
            worked: Some(worked),
            at: Some(at),
            ..
        }) = latest_mend(&sightings)
        else {
            return Ok(None);
        };
        let command = one_line(command, usize::MAX);
        if command.contains(worked) {
            return Ok(None);
        }
        // The mend is for another command, and is only understood beside that one.
        let is_plain = command.contains(failed) || worked.contains(failed);
        let source = if is_plain {
            String::new()
        } else {
            format!(" from `{failed}`")
        };
        let day = at.to_zoned(TimeZone::system()).date();
        Ok(Some(format!(
            "[Freeboard] From this repository's history, not an order: a session met this \
             error{source} on {day}, and then this worked: `{worked}`. The cause may differ now."
        )))
    }

    fn choose(&self, folder: &Path, lesson: &Lesson, choice: Choice) -> Result<()> {
        let repo = self.projects.at(folder);
        self.projects.remember_repository(&repo)?;
        self.store
            .write(|store| lessons::choose(store, &repo.key(), &lesson.id, choice))
    }

    fn is_in_instructions(&self, repo: &Repo, lesson: &Lesson) -> bool {
        let text = self
            .instruction_file(repo, lesson)
            .and_then(|file| read_text(&file.path));
        text.is_ok_and(|text| states_rule(&text, &lesson.wording))
    }

    fn instruction_file(
        &self,
        repo: &Repo,
        lesson: &Lesson,
    ) -> Result<freeboard_agents::InstructionFile> {
        let transcript = self.sessions.with_whole_id(&lesson.latest_session)?;
        let place = first_place(&transcript).unwrap_or_default();
        let client = ClientInProject {
            root: transcript.root.as_deref(),
            version: place.version.as_deref(),
            top: &repo.top,
            cwd: &repo.top,
        };
        Ok(transcript
            .agent
            .instruction_file(client, &mut Settings::default()))
    }
}
