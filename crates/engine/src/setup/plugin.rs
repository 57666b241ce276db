//! Puts the plugin in place for each agent, with no network and no client, and takes it away again.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use freeboard_agents::{Agent, HookSource, Location, PLACED_MARK, Placement};

use super::{HookStatus, Setup};
use crate::context::Context;
use crate::files::{Change, latest_backup, private_folder, read_text, write_private};
use crate::roots::system_root;

/// Works out and checks the plugin's files, for every folder that is set up.
pub(super) struct PluginFiles<'a> {
    setup: &'a Setup,
    context: &'a Context,
}

impl PluginFiles<'_> {
    /// The folders in which installing, or else uninstalling, would change the plugin.
    pub(super) fn plugin_changes(&self, install: bool) -> Result<Vec<PathBuf>> {
        let changes = |(folder, files): &(PathBuf, Vec<_>)| {
            if install {
                !is_placed(folder, files)
            } else {
                folder.join(PLACED_MARK).exists()
            }
        };
        let placement = self.plugin_placement(install)?.into_iter();
        Ok(placement
            .filter(changes)
            .map(|(folder, _)| folder)
            .collect())
    }

    /// Whether the plugin in this agent's folder is missing, or is not this version's for the
    /// hooks' `program`.
    pub(super) fn lacks_plugin(&self, agent: Agent, root: &Path, program: &Path) -> bool {
        let location = self.setup.location(program);
        let placement = agent.plugin_placement(root, location).unwrap_or_default();
        placement
            .iter()
            .any(|(folder, files)| !is_placed(folder, files))
    }

    /// Whether any of the files that are Freeboard's alone differs from what installing `program`
    /// would write.
    pub(super) fn has_stale_files(&self, status: &HookStatus, program: &Path) -> bool {
        let HookStatus {
            agent, root, path, ..
        } = status;
        if !agent.profile().owns_hook_file {
            return false;
        }
        let location = self.setup.location(program);
        let hooks = Change::plan(path, |text| {
            agent.with_hooks(text, location, HookSource::User)
        });
        let entries = agent.profile().plugin_entries.iter();
        let entries = entries.map(|name| self.plan_entry(*agent, root, name, Some(location)));
        entries
            .chain([hooks])
            .flatten()
            .any(|change| !change.is_empty())
    }

    /// Removes the files that uninstalling has left empty, and the folders that held nothing else.
    pub(super) fn remove_emptied(&self, folders: &[(Agent, PathBuf)], changes: &[Change]) {
        for (agent, root) in folders {
            if !agent.profile().owns_hook_file {
                continue;
            }
            let config = agent.config_folder(root, &self.context.agents_home());
            let is_emptied = |path: &&PathBuf| {
                let file = path.symlink_metadata();
                path.starts_with(&config)
                    && file.is_ok_and(|file| file.is_file() && file.len() == 0)
            };
            for path in changes.iter().map(|change| &change.path).filter(is_emptied) {
                let mut above = path
                    .ancestors()
                    .skip(1)
                    .take_while(|folder| *folder != config);
                // What cannot be removed is empty, and does nothing.
                fs::remove_file(path)
                    .and_then(|()| above.try_for_each(fs::remove_dir))
                    .ok();
            }
        }
    }

    /// The changes to the files in which agents list their plugins. One that cannot be changed
    /// stops nothing else.
    pub(super) fn plan_plugin(&self, wanted: bool) -> impl Iterator<Item = Change> + use<> {
        self.entry_plans(wanted).into_iter().flatten()
    }

    fn entry_plans(&self, wanted: bool) -> Vec<Result<Change>> {
        let program = self.setup.lasting_program();
        let location = match &program {
            _ if !wanted => None,
            Ok(program) => Some(self.setup.location(program)),
            // Planning the hooks has failed for the same reason, and says so.
            Err(_) => return Vec::new(),
        };
        let mut plans = Vec::new();
        for (agent, root) in self.setup.installable_folders() {
            for name in agent.profile().plugin_entries {
                plans.push(self.plan_entry(agent, &root, name, location));
            }
        }
        plans
    }

    fn plan_entry(
        &self,
        agent: Agent,
        root: &Path,
        name: &str,
        location: Option<Location>,
    ) -> Result<Change> {
        let folder = agent.config_folder(root, &self.context.agents_home());
        let path = folder.join(name);
        let edit =
            |text: &str, location: Option<Location>| agent.plugin_entry(name, text, root, location);
        let change = Change::plan(&path, |text| {
            let edited = edit(text, location)?;
            if location.is_some() || edited == text {
                return Ok(edited);
            }
            Ok(self.before_install(&path, text, edit).unwrap_or(edited))
        });
        change.with_context(|| {
            format!(
                "{} was left alone; correct it and run this again",
                path.display()
            )
        })
    }

    /// The file's text from before it was installed in, if the user has not changed it since. Only
    /// a backup tells whether an empty list around the entry, or the file itself, was the user's.
    fn before_install(
        &self,
        path: &Path,
        text: &str,
        edit: impl Fn(&str, Option<Location>) -> Result<String>,
    ) -> Option<String> {
        let program = self.setup.lasting_program().ok()?;
        let location = self.setup.location(&program);
        let backup = read_text(&latest_backup(&self.setup.backups(), path)?).ok()?;
        let lacks_entry = edit(&backup, None).ok()? == backup;
        let is_unchanged = edit(&backup, Some(location)).ok()? == text;
        (lacks_entry && is_unchanged).then_some(backup)
    }

    pub(super) fn plugin_placement(&self, wanted: bool) -> Result<Placement> {
        let program = wanted.then(|| self.setup.lasting_program()).transpose()?;
        let location = program
            .as_ref()
            .map_or(Location::Anywhere, |program| self.setup.location(program));
        let placements = self
            .setup
            .installable_folders()
            .into_iter()
            .map(|(agent, root)| agent.plugin_placement(&root, location));
        Ok(placements.collect::<Result<Vec<_>, _>>()?.concat())
    }
}

impl Setup {
    pub(super) fn plugin(&self) -> PluginFiles<'_> {
        PluginFiles {
            setup: self,
            context: &self.context,
        }
    }

    /// The folders that hold the plugin once it is installed, and whether each is there and up to
    /// date.
    pub fn plugin_folders(&self) -> Result<Vec<(PathBuf, bool)>> {
        let wanted = self
            .plugin()
            .plugin_placement(true)?
            .into_iter()
            .filter(|(_, files)| !files.is_empty());
        Ok(wanted
            .map(|(folder, files)| {
                let placed = is_placed(&folder, &files);
                (folder, placed)
            })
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

    /// Why each of those that are left out is.
    pub fn left_alone(&self, wanted: bool) -> Vec<anyhow::Error> {
        self.plugin()
            .entry_plans(wanted)
            .into_iter()
            .filter_map(Result::err)
            .collect()
    }
}

fn is_placed(folder: &Path, files: &[(String, String)]) -> bool {
    files
        .iter()
        .all(|(path, text)| fs::read(folder.join(path)).is_ok_and(|held| held == text.as_bytes()))
}

/// With no files, the folder goes, and so do the two above it if that leaves them empty. The mark
/// is written first and removed last, so that a copy that was cut short is still known for
/// Freeboard's.
pub(super) fn place(folder: &Path, files: &[(String, String)]) -> Result<()> {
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
