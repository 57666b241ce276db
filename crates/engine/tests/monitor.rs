//! The monitor, left to notice things by itself.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use freeboard_agents::claude_code::builder::TranscriptBuilder;
use freeboard_core::snapshot::{Risk, SessionView, Snapshot, State};
use freeboard_engine::{Context, Engine, Flags, Monitor};
use jiff::Timestamp;
use tempfile::TempDir;

struct Watching {
    _monitor: Monitor,
    engine: Engine,
    snapshots: Receiver<Snapshot>,
    root: PathBuf,
    home: TempDir,
}

impl Watching {
    fn new() -> Self {
        let (home, (sender, snapshots)) = (TempDir::new().unwrap(), mpsc::channel());
        let engine = Engine::new(Context::scratch(home.path()));
        let _monitor = Monitor::start(engine.scanner.clone(), Flags::default(), move |snapshot| {
            _ = sender.send(snapshot.clone())
        });
        let watching = Self {
            _monitor,
            engine,
            snapshots,
            root: home.path().join(".claude"),
            home,
        };
        watching.until(|snapshot| snapshot.sessions.is_empty());
        watching
    }

    #[track_caller]
    fn until(&self, holds: impl Fn(&Snapshot) -> bool) -> Snapshot {
        std::iter::from_fn(|| self.snapshots.recv_timeout(Duration::from_secs(30)).ok())
            .find(holds)
            .expect("it never came")
    }

    #[track_caller]
    fn until_first(&self, holds: impl Fn(&SessionView) -> bool) -> Snapshot {
        self.until(|snapshot| snapshot.sessions.first().is_some_and(&holds))
    }
}

fn begin(id: &str, project: &str, root: &Path) -> TranscriptBuilder {
    let mut builder =
        TranscriptBuilder::new(id, project, Timestamp::now() - Duration::from_secs(600));
    builder
        .prompt("Add codes.")
        .reply("Starting.", 20_000)
        .append(root)
        .unwrap();
    builder
}

#[test]
fn it_follows_a_folder_that_appears_and_a_session_from_start_to_end() {
    let watching = Watching::new();
    let root = &watching.root;
    let mut builder = begin("s1", "/work/shop", &watching.root);
    let entry = builder.register(root, std::process::id(), "idle").unwrap();
    watching.until_first(|session| session.state == State::Idle);
    builder.reply("Done.", 340_000).append(root).unwrap();
    watching.until_first(|session| session.risk == Risk::Critical);
    builder
        .compact("auto", "Adding codes.")
        .append(root)
        .unwrap();
    watching.until_first(|session| session.risk == Risk::Ok && session.audit.is_some());
    fs::remove_file(entry).unwrap();
    watching.until_first(|session| session.state == State::Ended);

    let other = begin("s2", "/work/site", root);
    watching.until(|snapshot| snapshot.sessions.len() == 2);
    fs::remove_dir_all(other.path(root).parent().unwrap()).unwrap();
    watching.until(|snapshot| snapshot.sessions.len() == 1);
    begin("s3", "/work/site", root);
    watching.until(|snapshot| snapshot.sessions.len() == 2);
    begin("s4", "/work/site", root);
    watching.until(|snapshot| snapshot.sessions.len() == 3);
}

#[test]
#[cfg_attr(windows, ignore = "a watched folder's parent cannot be renamed")]
fn a_root_that_goes_is_stale_until_it_is_back() {
    let watching = Watching::new();
    let mount = watching.home.path().join("mount");
    let away = watching.home.path().join("away");
    let mut builder = begin("s1", "/work/shop", &mount);
    watching
        .engine
        .config
        .set("roots", &serde_json::json!(["~/mount"]))
        .unwrap();
    watching.until_first(|session| !session.stale);

    fs::rename(&mount, &away).unwrap();
    let snapshot = watching.until_first(|session| session.stale && session.tokens == 20_000);
    assert!(
        snapshot.blind
            && snapshot.worst().is_none()
            && snapshot.problems[0].cause.contains("not mounted")
    );

    fs::rename(&away, &mount).unwrap();
    builder.reply("Done.", 50_000).append(&mount).unwrap();
    assert!(
        !watching
            .until_first(|session| !session.stale && session.tokens == 50_000)
            .blind
    );
}

#[test]
fn a_full_check_follows_a_sleep() {
    static SLEPT: AtomicU64 = AtomicU64::new(0);
    let clock = || Timestamp::now() + Duration::from_secs(SLEPT.load(Ordering::SeqCst));
    let (home, (sender, snapshots)) = (TempDir::new().unwrap(), mpsc::channel());
    let scanner = Engine::new(Context::scratch(home.path())).scanner;
    let _monitor = Monitor::with_clock(scanner, Flags::default(), clock, move |snapshot| {
        _ = sender.send(snapshot.checked_at)
    });
    snapshots.recv().unwrap();
    let woke = clock() + Duration::from_secs(32);
    SLEPT.store(32, Ordering::SeqCst);
    assert!(
        std::iter::from_fn(|| snapshots.recv_timeout(Duration::from_secs(30)).ok())
            .any(|checked| checked >= woke)
    );
}

#[test]
fn a_running_session_is_judged_by_its_lines_when_its_files_time_stays_put() {
    let home = TempDir::new().unwrap();
    let root = home.path().join(".claude");
    let long_ago = Timestamp::now() - Duration::from_hours(30);
    let mut idle = TranscriptBuilder::new("idle", "/work/site", long_ago);
    idle.prompt("Add a footer.")
        .reply("Done.", 20_000)
        .append(&root)
        .unwrap();
    for builder in [begin("working", "/work/shop", &root), idle] {
        builder.register(&root, std::process::id(), "idle").unwrap();
        fs::File::options()
            .write(true)
            .open(builder.path(&root))
            .unwrap()
            .set_modified(long_ago.into())
            .unwrap();
    }
    let monitor = Monitor::start(
        Engine::new(Context::scratch(home.path())).scanner,
        Flags::default(),
        |_| {},
    );
    let mut checks = std::iter::repeat_with(|| monitor.check_now().sessions).take(20);
    let sessions = checks.find(|sessions| !sessions.is_empty()).unwrap();
    assert_eq!(
        sessions
            .iter()
            .map(|view| (&*view.id, view.parked))
            .collect::<Vec<_>>(),
        [("working", false)]
    );
}
