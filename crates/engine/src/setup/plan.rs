//! What installing or uninstalling changes, told in a few lines before it is done.

use std::path::PathBuf;

use anyhow::{Error, Result};
use serde::Serialize;
use ts_rs::TS;

use super::{Reach, Setup};
use crate::files::Change;

/// Installing or uninstalling, worked out and not yet done.
#[derive(Clone, Debug, Serialize, TS)]
#[ts(rename = "SetupPlan")]
pub struct Plan {
    /// Each thing that is added or removed, and where. It is empty if nothing would change.
    pub parts: Vec<Part>,
    /// The changes to the user's own files, with their diffs.
    pub changes: Vec<Change>,
    /// What the user has to do afterwards.
    pub next: Option<&'static str>,
    #[serde(skip)]
    reach: Reach,
    #[serde(skip)]
    install: bool,
}

/// One thing that a plan adds or removes.
#[derive(Clone, Debug, Serialize, TS)]
#[ts(rename = "SetupPart")]
pub struct Part {
    /// What it is.
    pub what: &'static str,
    /// The file or folder that holds it.
    pub path: PathBuf,
}

/// What came of a plan.
#[derive(Debug, Default)]
pub struct Applied {
    /// The copies that were saved of the files before they were changed.
    pub backups: Vec<PathBuf>,
    /// Each file or folder that could not be changed, with its cause. The others were.
    pub failures: Vec<(PathBuf, Error)>,
}

const HOOKS: &str = "Hooks, which give the record back after a compaction";
const PLUGIN: &str = "The plugin, for the agent's tools, slash commands and one-click compaction";
const PLUGIN_ENTRY: &str = "The plugin's entry";
const RESTART: &str = "Restart any session that is open, so that it takes up the change.";
const COMMIT: &str = "Commit the change, so that your team has it too.";

impl Setup {
    /// Works out how to install, or else uninstall. It changes nothing.
    pub fn plan(&self, reach: Reach, install: bool) -> Result<Plan> {
        let mut changes = if install {
            self.plan_install(reach)?
        } else {
            self.plan_uninstall(reach)?
        };
        changes.retain(|change| !change.is_empty());
        let part = |what, path: &PathBuf| Part {
            what,
            path: path.clone(),
        };
        let mut parts: Vec<_> = changes
            .iter()
            .map(|change| part(HOOKS, &change.path))
            .collect();
        if reach == Reach::User {
            parts.extend(
                self.plugin()
                    .plugin_changes(install)?
                    .iter()
                    .map(|folder| part(PLUGIN, folder)),
            );
            for change in self
                .plugin()
                .plan_plugin(install)
                .filter(|change| !change.is_empty())
            {
                parts.push(part(PLUGIN_ENTRY, &change.path));
                changes.push(change);
            }
        }
        let next = match reach {
            _ if parts.is_empty() => None,
            Reach::User => Some(RESTART),
            Reach::Project => Some(COMMIT),
        };
        Ok(Plan {
            parts,
            changes,
            next,
            reach,
            install,
        })
    }

    /// Carries the plan out. A file that cannot be changed stops none of the others.
    pub fn carry_out(&self, plan: &Plan) -> Result<Applied> {
        let is_users = plan.reach == Reach::User;
        if plan.install && is_users {
            self.copy_program(false)?;
        }
        // Before the hooks go, since they are what marks a folder that is no longer watched.
        let placement = if is_users {
            self.plugin().plugin_placement(plan.install)?
        } else {
            Vec::new()
        };
        let folders = self.installable_folders();
        let mut applied = Applied::default();
        for change in &plan.changes {
            match self.apply(std::slice::from_ref(change)) {
                Ok(backups) => applied.backups.extend(backups),
                Err(fault) => applied.failures.push((change.path.clone(), fault)),
            }
        }
        for (folder, files) in placement {
            if let Err(fault) =
                super::plugin::place(&folder, if plan.install { &files } else { &[] })
            {
                let fault = fault.context(format!("cannot change {}", folder.display()));
                applied.failures.push((folder, fault));
            }
        }
        if is_users {
            self.plugin().remove_emptied(&folders, &plan.changes);
            self.remember_folders()?;
        }
        Ok(applied)
    }
}

impl Applied {
    /// An error that names every failure, if there was any.
    pub fn check(&self) -> Result<()> {
        let causes: Vec<_> = self
            .failures
            .iter()
            .map(|(_, fault)| format!("{fault:#}"))
            .collect();
        anyhow::ensure!(causes.is_empty(), causes.join("; "));
        Ok(())
    }
}
