//! Agents' folders inside WSL, as Windows sees them.

use std::path::PathBuf;
use std::process::Command;
use std::sync::mpsc;
use std::time::Duration;

use freeboard_agents::Agent;

use crate::child;

const PATIENCE: Duration = Duration::from_secs(2);

/// In running distributions only: looking into a stopped one would start it.
pub fn roots() -> Vec<PathBuf> {
    let mut list = Command::new("wsl.exe");
    let running = child::output(list.args(["--list", "--running", "--quiet"]).env("WSL_UTF8", "1"), "", PATIENCE);
    let Ok(running) = running else { return Vec::new() };
    let (sender, found) = mpsc::channel();
    std::thread::spawn(move || sender.send(within(r"\\wsl$\", &running)).ok());
    found.recv_timeout(PATIENCE).unwrap_or_default()
}

fn within(share: &str, distributions: &str) -> Vec<PathBuf> {
    let names = distributions.lines().map(str::trim).filter(|name| !name.is_empty());
    let homes = names.map(|name| PathBuf::from(format!("{share}{name}"))).flat_map(|top| {
        let users = top.join("home").read_dir().into_iter().flatten().flatten();
        users.map(|user| user.path()).chain([top.join("root")])
    });
    let folders = homes.flat_map(|home| Agent::ALL.map(|agent| home.join(agent.profile().root_folder)));
    folders.filter(|folder| folder.is_dir()).collect()
}

#[test]
fn each_running_distributions_homes_are_searched() {
    let share = tempfile::tempdir().unwrap();
    let folders = ["Ubuntu/home/dev/.claude", "Debian/root/.codex", "Stopped/root/.claude", "Ubuntu/home/guest"];
    let folders = folders.map(|folder| share.path().join(folder));
    folders.iter().for_each(|folder| std::fs::create_dir_all(folder).unwrap());
    assert_eq!(within(&format!("{}/", share.path().display()), "Ubuntu\r\nDebian\r\n\r\n"), folders[..2]);
}
