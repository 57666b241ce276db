//! Agents' folders inside WSL, as Windows sees them.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, mpsc};
use std::time::Duration;

use freeboard_agents::Agent;

use crate::child;

const FIRST_WAIT: Duration = Duration::from_secs(4);
/// Someone may be waiting for the panel, and there is an earlier answer to give.
const LATER_WAIT: Duration = Duration::from_millis(300);

/// How long `wsl.exe` has to list the distributions.
const LIST_WAIT: Duration = Duration::from_secs(30);

/// The agents' folders in running distributions only: looking into a stopped one would start it.
pub fn roots() -> Vec<PathBuf> {
    static LAST: Mutex<Option<Vec<PathBuf>>> = Mutex::new(None);
    latest(&LAST, || {
        let mut list = Command::new("wsl.exe");
        list.args(["--list", "--running", "--quiet"])
            .env("WSL_UTF8", "1");
        // It fails when no distribution is running.
        within(
            r"\\wsl$\",
            &child::output(&mut list, "", LIST_WAIT).unwrap_or_default(),
        )
    })
}

/// Whether the path is on WSL's share, where Windows reports no changes.
pub fn holds(path: &Path) -> bool {
    let path = path.to_string_lossy().replace('/', r"\").to_lowercase();
    [r"\\wsl$\", r"\\wsl.localhost\"]
        .iter()
        .any(|share| path.starts_with(share))
}

/// What `find` gives, or the last list if it is slow. A late answer is kept for the next call.
fn latest(
    last: &'static Mutex<Option<Vec<PathBuf>>>,
    find: impl FnOnce() -> Vec<PathBuf> + Send + 'static,
) -> Vec<PathBuf> {
    let wait = if last.lock().unwrap().is_some() {
        LATER_WAIT
    } else {
        FIRST_WAIT
    };
    let (done, finished) = mpsc::channel();
    std::thread::spawn(move || {
        let found = find();
        *last.lock().unwrap() = Some(found);
        done.send(()).ok();
    });
    finished.recv_timeout(wait).ok();
    last.lock().unwrap().get_or_insert_default().clone()
}

fn within(share: &str, distributions: &str) -> Vec<PathBuf> {
    let names = distributions
        .lines()
        .map(str::trim)
        .filter(|name| !name.is_empty());
    let homes = names
        .map(|name| PathBuf::from(format!("{share}{name}")))
        .flat_map(|top| {
            let users = top.join("home").read_dir().into_iter().flatten().flatten();
            users.map(|user| user.path()).chain([top.join("root")])
        });
    let folders =
        homes.flat_map(|home| Agent::ALL.map(|agent| home.join(agent.profile().root_folder)));
    folders.filter(|folder| folder.is_dir()).collect()
}

#[test]
fn each_running_distributions_homes_are_searched() {
    let share = tempfile::tempdir().unwrap();
    let folders = [
        "Ubuntu/home/dev/.claude",
        "Debian/root/.codex",
        "Stopped/root/.claude",
        "Ubuntu/home/guest",
    ];
    let folders = folders.map(|folder| share.path().join(folder));
    folders
        .iter()
        .for_each(|folder| std::fs::create_dir_all(folder).unwrap());
    assert_eq!(
        within(
            &format!("{}/", share.path().display()),
            "Ubuntu\r\nDebian\r\n\r\n"
        ),
        folders[..2]
    );
}

#[test]
fn a_slow_search_keeps_the_last_roots() {
    static LAST: Mutex<Option<Vec<PathBuf>>> = Mutex::new(None);
    let (_never, stuck) = mpsc::channel::<Vec<PathBuf>>();
    assert_eq!(
        latest(&LAST, || vec!["ubuntu".into()]),
        [Path::new("ubuntu")]
    );
    assert_eq!(
        latest(&LAST, move || stuck.recv().unwrap_or_default()),
        [Path::new("ubuntu")]
    );
}

#[test]
fn the_share_is_known_by_both_its_names() {
    let held = [
        r"\\wsl$\Ubuntu\root\.claude",
        "//WSL.localhost/Debian/root/.codex",
        r"\\wslab\home",
        r"C:\wsl$\x",
    ];
    assert_eq!(
        held.map(|path| holds(Path::new(path))),
        [true, true, false, false]
    );
}
