//! The monitor, following a Codex thread into a new file in a new day's folder.

use std::fs;
use std::path::Path;
use std::sync::mpsc;
use std::time::Duration;

use freeboard_engine::{Context, Engine, Flags, Monitor};

#[test]
fn a_reverted_thread_stays_one_row() {
    let recorded = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../../tests/recordings/codex/fork-revert/sessions/2026/12/25");
    let mut files: Vec<_> = fs::read_dir(recorded)
        .unwrap()
        .map(|file| file.unwrap().path())
        .collect();
    files.sort();
    let home = tempfile::tempdir().unwrap();
    let write = |file: &Path, day: &str| {
        let folder = home.path().join(".codex/sessions").join(day);
        fs::create_dir_all(&folder).unwrap();
        fs::write(
            folder.join(file.file_name().unwrap()),
            fs::read(file).unwrap(),
        )
        .unwrap();
    };
    write(&files[0], "2026/12/31");
    let (sender, shown) = mpsc::channel();
    let _monitor = Monitor::start(
        Engine::new(Context::scratch(home.path())).scanner,
        Flags::default(),
        move |snapshot| {
            sender
                .send(
                    snapshot
                        .sessions
                        .iter()
                        .map(|session| (session.tokens, session.messages))
                        .collect::<Vec<_>>(),
                )
                .ok();
        },
    );
    let shows = |rows| {
        std::iter::from_fn(|| shown.recv_timeout(Duration::from_secs(30)).ok())
            .any(|now| now == rows)
    };
    assert!(shows([(20_000, 4)]));
    write(&files[1], "2027/01/01");
    assert!(shows([(15_000, 4)]));
}
