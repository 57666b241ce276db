//! The plugin's files. The repository's `plugin/` folder is the copy for a marketplace, and a test
//! keeps it in step.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::{Value, json};

use crate::Agent;
use crate::hook_args::HookSource;
use crate::hook_command::{self, Location};

pub(crate) const NAME: &str = "freeboard";
pub(crate) const VERSION: &str = env!("CARGO_PKG_VERSION");
/// The tools that `freeboard mcp` serves.
pub const TOOLS: [&str; 5] = ["search", "read", "state", "note", "context"];
/// A placed copy has this file, so that only such a folder is ever removed.
pub const PLACED_MARK: &str = "placed-by-freeboard";

const MISSING: &str = "Freeboard: its plugin is installed, but the freeboard program is not. \
                       docs/installing.md in the plugin repository says how to get it.";

macro_rules! shipped {
    ($($path:literal),*) => { [$(($path, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/../../plugin/", $path)))),*] };
}
pub(crate) use shipped;

/// Folders of files that put the plugin in place for one agent.
pub type Placement = Vec<(PathBuf, Files)>;
/// The path of each file inside a folder, and its text.
pub type Files = Vec<(String, String)>;

pub(crate) fn file(path: &str, value: &Value) -> (String, String) {
    (path.into(), format!("{value:#}\n"))
}

pub(crate) fn manifest() -> Value {
    json!({
        "name": NAME,
        "version": VERSION,
        "description": "Gives back what a compaction drops, and compacts at a good moment",
        "author": {"name": "Freeboard maintainers"},
        "license": "MIT",
    })
}

/// The marketplace's copy has all the hooks. A placed copy comes with hooks in the settings, and
/// running each twice would only cost time.
pub(crate) fn hooks(agent: Agent, location: Location, events: &[&str]) -> Result<Value> {
    let mut hooks = json!({});
    for event in events {
        let mut handlers =
            hook_command::handlers(agent, event, location, HookSource::Plugin, cfg!(windows))?;
        match location {
            Location::Anywhere if *event == "SessionStart" => {
                handlers.push(hook_command::notice_once(agent, MISSING))
            }
            Location::Anywhere => {}
            Location::At { .. } => handlers.truncate(1),
        }
        hooks[event] = json!([{"hooks": handlers}]);
    }
    Ok(hooks)
}

pub(crate) fn server(location: Location) -> Result<Value> {
    let mut words = hook_command::launcher(location, cfg!(windows))?;
    words.push("mcp".into());
    Ok(json!({"command": words[0], "args": words[1..]}))
}

/// Whether `server` gives this for some location of the program.
pub(crate) fn is_server(server: &Value) -> bool {
    let arguments = server["args"].as_array().into_iter().flatten();
    let words = [&server["command"]].into_iter().chain(arguments);
    let words: Vec<_> = words.filter_map(Value::as_str).collect();
    matches!(&words[..], [launcher @ .., "mcp"] if hook_command::is_launcher(launcher))
}

pub(crate) fn placed(folder: &Path, mut files: Files) -> (PathBuf, Files) {
    files.push((
        PLACED_MARK.into(),
        "`freeboard install` wrote this folder, and `freeboard uninstall` removes it.\n".into(),
    ));
    (folder.into(), files)
}

#[cfg(unix)]
#[test]
fn the_repositorys_copy_is_up_to_date() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../plugin");
    for (path, text) in Agent::ALL
        .into_iter()
        .flat_map(|agent| agent.plugin_files(Location::Anywhere).unwrap())
    {
        let path = folder.join(path);
        if std::env::var_os("UPDATE_PLUGIN").is_some()
            && std::fs::read_to_string(&path).ok().as_ref() != Some(&text)
        {
            std::fs::create_dir_all(path.parent().unwrap())
                .and_then(|()| std::fs::write(&path, &text))
                .unwrap();
        }
        assert_eq!(
            std::fs::read_to_string(&path).ok(),
            Some(text),
            "run this test with UPDATE_PLUGIN=1"
        );
    }
}
