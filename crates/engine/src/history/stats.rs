//! The figures drawn from the history, for every project or for one.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use freeboard_core::metrics::{self, Alert, Metrics, PastCompaction, Restoring};
use freeboard_core::snapshot::SessionView;
use freeboard_core::text::file_name;
use jiff::Timestamp;
use serde::Serialize;
use ts_rs::TS;

use super::History;
use crate::repo::Repo;
use crate::setup::{HookState, HookStatus, Reach};
use crate::store::history::{self, Project};

/// What the history shows of a period.
#[derive(Clone, Debug, Serialize, TS)]
pub struct Stats {
    /// The figures over its compactions.
    pub metrics: Metrics,
    /// Those that are past their limits.
    pub alerts: Vec<Alert>,
    /// Its compactions, the latest first.
    pub latest: Vec<Listed>,
    /// Every repository in the history, whatever the filter.
    pub projects: Vec<String>,
}

/// A compaction in the list.
#[derive(Clone, Debug, Serialize, TS)]
#[ts(rename = "ListedCompaction")]
pub struct Listed {
    /// What history keeps of it.
    #[serde(flatten)]
    pub record: PastCompaction,
    /// Autopilot started it.
    pub by_autopilot: bool,
}

impl From<PastCompaction> for Listed {
    fn from(record: PastCompaction) -> Self {
        Self {
            by_autopilot: record.is_autopilots(),
            record,
        }
    }
}

/// A repository to choose in the window.
#[derive(Clone, Debug, Serialize, TS)]
pub struct ProjectChoice {
    /// Its name, with enough of its path to tell it from others of that name.
    pub name: String,
    /// The path of its main worktree.
    pub folder: String,
}

impl History {
    /// The repositories of the history and of `sessions` that are on this machine, by name.
    pub fn projects(&self, sessions: &[SessionView]) -> Vec<ProjectChoice> {
        let past = self.store.read(history::projects);
        // A store that cannot be read is reported elsewhere, and must not cost the sessions in
        // sight.
        let mut all = past.unwrap_or_default();
        let local = sessions.iter().filter(|session| session.host.is_none());
        all.extend(
            local
                .map(|session| Repo::of(session.cwd.as_ref()))
                .map(|repo| (repo.project.clone(), repo.key())),
        );
        let choice = |project: &Project| ProjectChoice {
            name: short_label(project, &all),
            folder: project.1.clone(),
        };
        all.iter().map(choice).collect()
    }

    /// The figures of the history as it stands, which `update` brings up to date. `project` is a
    /// folder, a repository's name, or one of `Stats::projects`.
    pub fn stats(&self, since: Option<Timestamp>, project: Option<&str>) -> Result<Stats> {
        let since = since.map_or(i64::MIN, Timestamp::as_second);
        let compactions = self
            .store
            .read(|store| history::compactions(store, since))?;
        let sessions = self
            .store
            .read(|store| history::session_counts(store, since))?;
        let label = |project: &Project| label(project, sessions.keys());
        let projects: BTreeSet<_> = sessions.keys().map(label).collect();
        let chosen = project.map(|text| match self.context.resolve(text) {
            _ if projects.contains(text) || sessions.keys().any(|(name, _)| name == text) => {
                Choice::Named(text)
            }
            folder if folder.is_dir() => Choice::At(Repo::of(&folder)),
            _ => Choice::Named(file_name(text)),
        });
        let wanted = |project @ (name, path): &Project| match &chosen {
            None => true,
            Some(Choice::Named(text)) => name == text || label(project) == *text,
            // A session with no path counts as this repository's unless another one has the same
            // name.
            Some(Choice::At(repo)) if path.is_empty() => {
                *name == repo.project
                    && paths(name, sessions.keys()).all(|path| *path == repo.key())
            }
            Some(Choice::At(repo)) => *path == repo.key(),
        };
        let mut records = Vec::new();
        for (record, path) in compactions {
            let project = (record.project.clone(), path);
            records.extend(wanted(&project).then(|| PastCompaction {
                project: label(&project),
                ..record
            }));
        }
        let count = sessions
            .iter()
            .filter(|(project, _)| wanted(project))
            .map(|(_, count)| count)
            .sum();
        Ok(Stats {
            metrics: Metrics::of(records.iter(), count),
            alerts: metrics::alerts(
                &records,
                count,
                &self.config.in_force().health,
                self.restoring(),
            ),
            latest: records.into_iter().map(Listed::from).collect(),
            projects: projects.into_iter().collect(),
        })
    }

    fn restoring(&self) -> Restoring {
        let statuses = self.setup.hook_statuses(Reach::User);
        if statuses
            .iter()
            .any(|status| matches!(status.state, HookState::Broken | HookState::Awaiting))
        {
            Restoring::Stopped
        } else if statuses.iter().any(HookStatus::works) {
            Restoring::Working
        } else {
            Restoring::NotInstalled
        }
    }
}

enum Choice<'a> {
    Named(&'a str),
    At(Repo),
}

/// The known paths of the repositories that have this name.
fn paths<'a>(
    name: &str,
    all: impl Iterator<Item = &'a Project>,
) -> impl Iterator<Item = &'a String> {
    all.filter(move |(other, path)| other == name && !path.is_empty())
        .map(|(_, path)| path)
}

/// The repository's name, followed by its path where another repository has the same name.
fn label<'a>((name, path): &Project, all: impl Iterator<Item = &'a Project>) -> String {
    match paths(name, all).count() {
        0 | 1 => name.clone(),
        _ if path.is_empty() => format!("{name} (folder unknown)"),
        _ => format!("{name} ({path})"),
    }
}

/// For a narrow field: as much of the end of the repository's path as tells it from the others of
/// its name.
fn short_label((name, path): &Project, all: &BTreeSet<Project>) -> String {
    let others: Vec<&Path> = paths(name, all.iter())
        .filter(|other| *other != path)
        .map(Path::new)
        .collect();
    let whole = Path::new(path);
    let mut ends = whole
        .ancestors()
        .skip(1)
        .filter_map(|above| whole.strip_prefix(above).ok());
    match ends.find(|end| others.iter().all(|other| !other.ends_with(end))) {
        _ if others.is_empty() => name.clone(),
        end => end.unwrap_or(whole).display().to_string(),
    }
}
