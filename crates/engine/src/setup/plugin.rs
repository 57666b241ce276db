//! Puts the plugin in place for each agent, with no network and no client, and takes it away again.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, anyhow, ensure};
use freeboard_agents::{Agent, Location, PLACED_MARK, Placement};

use super::{Reach, Setup};
use crate::files::{Change, private_folder, write_private};
use crate::roots::system_root;

impl Setup {
    /// Makes the planned changes, and for the user's own settings puts the plugin in place or takes it away.
    /// Gives the backups' paths.
    pub fn set_installed(
        &self,
        changes: &[Change],
        reach: Reach,
        wanted: bool,
    ) -> Result<Vec<PathBuf>> {
        if wanted && reach == Reach::User {
            self.copy_program(false)?;
        }
        let backups = self.apply(changes)?;
        for (folder, files) in if reach == Reach::User {
            self.plugin_placement(wanted)?
        } else {
            Vec::new()
        } {
            place(&folder, if wanted { &files } else { &[] })
                .with_context(|| format!("cannot change {}", folder.display()))?;
        }
        Ok(backups)
    }

    /// The folders that hold the plugin once it is installed, and whether each is there and up to date.
    pub fn plugin_folders(&self) -> Result<Vec<(PathBuf, bool)>> {
        let wanted = self
            .plugin_placement(true)?
            .into_iter()
            .filter(|(_, files)| !files.is_empty());
        Ok(wanted
            .map(|(folder, files)| (is_placed(&folder, &files), folder))
            .map(|(placed, folder)| (folder, placed))
            .collect())
    }

    /// The settings that keep a plugin which is in place from doing all that it could.
    pub(crate) fn plugin_limits(&self) -> Vec<String> {
        let system = system_root(&self.context);
        self.installable_folders()
            .iter()
            .filter_map(|(agent, root)| agent.limits_plugin(root, &system))
            .collect()
    }

    /// The changes to the files in which agents list their plugins. One that cannot be changed stops nothing else.
    pub(super) fn plan_plugin(&self, wanted: bool) -> impl Iterator<Item = Change> {
        self.registry_plans(wanted).flatten()
    }

    /// Why each of those that are left out is.
    pub fn left_alone(&self, wanted: bool) -> Vec<anyhow::Error> {
        self.registry_plans(wanted)
            .filter_map(Result::err)
            .collect()
    }

    fn registry_plans(&self, wanted: bool) -> impl Iterator<Item = Result<Change>> {
        let plan = move |(agent, root): (Agent, PathBuf)| {
            let path = root.join(agent.profile().plugin_registry?);
            let change = Change::plan(&path, |text| {
                agent
                    .register_plugin(text, &root, wanted)
                    .map_err(|cause| anyhow!(cause))
            });
            Some(change.with_context(|| {
                format!(
                    "{} was left alone; correct it and run this again",
                    path.display()
                )
            }))
        };
        self.installable_folders().into_iter().filter_map(plan)
    }

    fn plugin_placement(&self, wanted: bool) -> Result<Placement> {
        let program = wanted.then(|| self.lasting_program()).transpose()?;
        let location = program
            .as_ref()
            .map_or(Location::Anywhere, |program| Location::At {
                program,
                home: &self.context.home,
            });
        let placements = self
            .installable_folders()
            .into_iter()
            .map(|(agent, root)| agent.plugin_placement(&root, location));
        Ok(placements
            .collect::<Result<Vec<_>, _>>()
            .map_err(|cause| anyhow!(cause))?
            .concat())
    }
}

fn is_placed(folder: &Path, files: &[(String, String)]) -> bool {
    files
        .iter()
        .all(|(path, text)| fs::read(folder.join(path)).is_ok_and(|held| held == text.as_bytes()))
}

/// With no files, the folder goes, and so do the two above it if that leaves them empty. The mark is written first and
/// removed last, so that a copy that was cut short is still known for Freeboard's.
fn place(folder: &Path, files: &[(String, String)]) -> Result<()> {
    let mark = folder.join(PLACED_MARK);
    if mark.exists() {
        if !files.is_empty() && is_placed(folder, files) {
            return Ok(());
        }
        for entry in fs::read_dir(folder)?
            .flatten()
            .filter(|entry| entry.path() != mark)
        {
            if entry.file_type()?.is_dir() {
                fs::remove_dir_all(entry.path())
            } else {
                fs::remove_file(entry.path())
            }?;
        }
        fs::remove_file(&mark)?;
    }
    if files.is_empty() {
        folder.ancestors().take(3).try_for_each(fs::remove_dir).ok();
        return Ok(());
    }
    private_folder(folder)?;
    let empty = fs::read_dir(folder)?.next().is_none();
    ensure!(
        empty,
        "it holds files that Freeboard did not write; move it away and install again"
    );
    fs::write(mark, "")?;
    files
        .iter()
        .try_for_each(|(path, text)| write_private(&folder.join(path), text.as_bytes()))
}
