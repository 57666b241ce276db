//! How Freeboard's hooks and plugin are put in place for an agent. Nothing here writes a file.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::plugin::{Files, Placement};
use crate::{Ban, Consent, Home, HookFile, HookSource, InstalledHook, Location};

/// Reads and makes the texts that install Freeboard in one agent.
pub trait Installer {
    /// The folder of the agent's settings, for the agent whose sessions lie in `root`.
    fn config_folder(&self, root: &Path, _home: &Home) -> PathBuf {
        root.into()
    }

    /// Freeboard's hooks in the text of the profile's `hook_file`. An error says why the client
    /// would run none.
    fn installed_hooks(&self, text: &str) -> Result<Vec<InstalledHook>> {
        Ok(HookFile::parse(text)?.installed())
    }

    /// That text with all of Freeboard's hooks in it.
    fn with_hooks(&self, text: &str, location: Location, source: HookSource) -> Result<String>;

    /// That text without them.
    fn without_hooks(&self, text: &str) -> Result<String> {
        HookFile::parse(text)?.without_hooks()
    }

    /// Whether the agent will run the hooks in `text`, which is that of the file at `path`.
    fn consent(&self, _text: &str, _path: &Path, _root: &Path) -> Result<Consent> {
        Ok(Consent::Given)
    }

    /// The setting, in any layer of the agent's, that keeps hooks from running in `project`.
    fn forbids_hooks(&self, _root: &Path, _system_root: &Path, _project: &Path) -> Option<Ban> {
        None
    }

    /// Why the agent runs no hooks in `folder` and how to mend that, where it runs them only in
    /// folders that it trusts.
    fn distrusts(&self, _root: &Path, _system_root: &Path, _folder: &Path) -> Option<String> {
        None
    }

    /// Whether the user has the plugin from a marketplace and switched on. That copy has all the
    /// hooks.
    fn has_plugin_with_hooks(&self, _root: &Path) -> bool {
        false
    }

    /// Why the plugin does less than it could where it is in place, if some setting has that
    /// effect.
    fn limits_plugin(&self, _root: &Path, _system_root: &Path) -> Option<String> {
        None
    }

    /// The agent's part of the plugin that a marketplace offers, by paths inside the plugin's
    /// folder.
    fn plugin_files(&self, _location: Location) -> Result<Files> {
        Ok(Files::new())
    }

    /// The folders under `root` that put the plugin in place. One with no files is not wanted
    /// there.
    fn plugin_placement(&self, _root: &Path, _location: Location) -> Result<Placement> {
        Ok(Placement::new())
    }

    /// The text of the file `name`, one of the profile's `plugin_entries`, with the plugin entered.
    /// With no `location` it is taken out.
    fn plugin_entry(
        &self,
        _name: &str,
        text: &str,
        _root: &Path,
        _location: Option<Location>,
    ) -> Result<String> {
        Ok(text.into())
    }
}
