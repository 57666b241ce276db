//! Adds and removes the hooks.

use std::fs;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context as _, Result, bail, ensure};
use freeboard_agents::{Agent, HookFile, HookSource, Location};

use super::{HookState, HookStatus, Setup};
use crate::context::{Context, past_homebrew_upgrades};
use crate::files::{Change, read_text, write_private};
use crate::roots::own_root;

/// Whose settings get the hooks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// The user's own, for every project.
    User,
    /// The worktree that the command runs in.
    Project,
}

impl Setup {
    /// The statuses of the files that `install` and `uninstall` change.
    fn installable(&self, reach: Reach) -> impl Iterator<Item = HookStatus> {
        let statuses = self.statuses_of_files(reach).into_iter();
        statuses.filter(|status| status.state != HookState::Elsewhere)
    }

    /// The user's folders that `install` and `uninstall` change.
    pub(super) fn installable_folders(&self) -> Vec<(Agent, PathBuf)> {
        self.installable(Reach::User)
            .map(|status| (status.agent, status.root))
            .collect()
    }

    /// Where the hooks find the `freeboard` command for good. `copy_program` puts it there if it is
    /// not.
    pub(super) fn lasting_program(&self) -> Result<PathBuf> {
        let program = &self.context.program;
        ensure!(
            program.is_file(),
            "the `freeboard` command is missing from {}",
            program.display()
        );
        if is_in_appimage(program) {
            return Ok(copied_program(&self.context));
        }
        if let Some(reason) = fleeting(program) {
            bail!("nothing was installed: {reason}");
        }
        // A link and its target must give the same command, since a changed one voids an approval
        // in Codex.
        let real = if cfg!(unix) {
            program.canonicalize()?
        } else {
            program.clone()
        };
        Ok(past_homebrew_upgrades(&real)
            .filter(|link| link.is_file())
            .unwrap_or(real))
    }

    /// How a hook of this user's names the program.
    pub(super) fn location<'a>(&'a self, program: &'a Path) -> Location<'a> {
        Location::At {
            program,
            home: &self.context.home,
        }
    }

    /// An AppImage has a new path at each start, so its hooks run a copy. The app renews one that
    /// exists at each start.
    pub fn copy_program(&self, only_renew: bool) -> Result<()> {
        let program = &self.context.program;
        let copy = copied_program(&self.context);
        if !is_in_appimage(program) || (only_renew && !copy.exists()) {
            return Ok(());
        }
        let bytes = fs::read(program)?;
        if fs::read(&copy).ok().as_ref() != Some(&bytes) {
            let draft = copy.with_extension("new");
            write_private(&draft, &bytes)?;
            fs::set_permissions(&draft, fs::metadata(program)?.permissions())?;
            fs::rename(draft, copy)?;
        }
        Ok(())
    }

    /// The changes that add the hooks. A project's name no path, so that its file is safe to
    /// commit.
    pub(super) fn plan_install(&self, reach: Reach) -> Result<Vec<Change>> {
        let program = (reach == Reach::User)
            .then(|| self.lasting_program())
            .transpose()?;
        let (location, source) = match &program {
            Some(program) => (self.location(program), HookSource::User),
            None => (Location::Anywhere, HookSource::Project),
        };
        let add = |HookStatus { agent, path, .. }| {
            plan(&path, |text| agent.with_hooks(text, location, source))
        };
        self.installable(reach).map(add).collect()
    }

    /// Changes none of the user's files; `apply` does.
    pub fn plan_status_line(&self) -> Result<Change> {
        self.copy_program(false)?;
        let agent = Agent::DEFAULT;
        let program = self.lasting_program()?;
        let location = self.location(&program);
        plan(
            &own_root(&self.context, agent).join(agent.profile().hook_file),
            |text| HookFile::parse(text)?.with_status_line(location),
        )
    }

    /// The changes that take the hooks out.
    pub(super) fn plan_uninstall(&self, reach: Reach) -> Result<Vec<Change>> {
        let has_text = |status: &HookStatus| {
            read_text(&status.path).map_or(true, |text| !text.trim().is_empty())
        };
        let remove = |HookStatus { agent, path, .. }| plan(&path, |text| agent.without_hooks(text));
        self.installable(reach)
            .filter(has_text)
            .map(remove)
            .collect()
    }

    /// The folder that holds the user's files as they were before each change.
    pub(super) fn backups(&self) -> PathBuf {
        self.context.data.join("backups")
    }

    /// Makes planned changes to hook files, each after a backup. Gives the backups' paths.
    pub fn apply(&self, changes: &[Change]) -> Result<Vec<PathBuf>> {
        let mut backups = Vec::new();
        for change in changes {
            backups.extend(change.back_up(&self.backups())?);
            change.apply()?;
        }
        Ok(backups)
    }
}

fn plan(path: &Path, edit: impl FnOnce(&str) -> Result<String>) -> Result<Change> {
    Change::plan(path, edit)
        .with_context(|| format!("nothing was changed, and {} was left alone", path.display()))
}

/// Where the copy of an AppImage's command lies.
fn copied_program(context: &Context) -> PathBuf {
    context.data.join("bin/freeboard")
}

fn is_in_appimage(program: &Path) -> bool {
    program.iter().any(|name| {
        [".mount_", "appimage_extracted_"]
            .iter()
            .any(|start| name.to_string_lossy().starts_with(start))
    })
}

/// Why a hook or a link that names this program would soon point at nothing.
pub fn fleeting(program: &Path) -> Option<&'static str> {
    let names = program
        .components()
        .filter(|part| matches!(part, Component::Normal(_)));
    let names: Vec<_> = names
        .map(|part| part.as_os_str().to_string_lossy())
        .collect();
    match names.as_slice() {
        _ if names.iter().any(|name| name == "AppTranslocation") => Some(
            "macOS is running Freeboard from a temporary copy. Move it to Applications and open it \
             again",
        ),
        [volumes, _, bundle, ..] if volumes == "Volumes" && bundle.ends_with(".app") => Some(
            "Freeboard is running from its disk image. Drag it to Applications and open it from \
             there",
        ),
        _ if names.iter().any(|name| name.starts_with(".mount_")) => Some(
            "an AppImage has a new path at each start. Unpack it with `--appimage-extract` and run \
             that copy, or install the .deb",
        ),
        _ => None,
    }
}

#[test]
fn a_program_that_is_about_to_vanish_is_known() {
    let is_fleeting = |path: &str| fleeting(Path::new(path)).is_some();
    assert!(is_fleeting(
        "/Volumes/Freeboard/Freeboard.app/Contents/MacOS/freeboard"
    ));
    assert!(is_fleeting(
        "/private/var/folders/x/T/AppTranslocation/1F/d/Freeboard.app/Contents/MacOS/freeboard"
    ));
    assert!(is_fleeting("/tmp/.mount_FreeboX1/usr/bin/freeboard"));
    assert!(!is_fleeting(
        "/Volumes/Disk/Applications/Freeboard.app/Contents/MacOS/freeboard"
    ));
    assert!(!is_fleeting("/usr/bin/freeboard"));
}
