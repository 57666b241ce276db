//! Properties of reading, over the recordings of both agents.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use freeboard_agents::{Agent, Home, HookArgs, HookFile, HookSource, Location};
use freeboard_memory::{Assessment, Ledger, Room, Texts, UserEdits};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use super::*;
use crate::sessions::SessionFold;
use crate::{Context, Engine, Flags};

/// Each transcript's file name and bytes.
static RECORDED: LazyLock<Vec<(PathBuf, Vec<u8>)>> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/recordings");
    let roots = |name: &str| {
        fs::read_dir(folder.join(name))
            .unwrap()
            .map(|entry| entry.unwrap().path())
    };
    let claude =
        roots("claude-code").flat_map(|root| Agent::ClaudeCode.list(&root.join("config")).found);
    let all = claude.chain(roots("codex").flat_map(|root| Agent::Codex.list(&root).found));
    let mut all: Vec<_> = all
        .map(|(t, _)| {
            (
                t.path.file_name().unwrap().into(),
                fs::read(t.path).unwrap(),
            )
        })
        .collect();
    all.sort();
    assert!(all.len() > 25);
    all
});

fn config(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

/// An engine in a scratch home, and the place for a transcript there.
fn scratch(name: &Path) -> (tempfile::TempDir, Engine, Transcript) {
    let home = tempfile::tempdir().unwrap();
    let engine = Engine::new(Context::scratch(home.path()));
    let transcript = Agent::transcript_at(home.path().join(name));
    (home, engine, transcript)
}

proptest! {
    #![proptest_config(config(48))]

    #[test]
    fn any_split_with_restarts_between_gives_the_same_session(
        which: Index,
        cuts in prop::collection::vec(any::<Index>(), 1..6),
    ) {
        let (name, bytes) = which.get(&RECORDED);
        let (_home, engine, transcript) = scratch(name);
        // Half of the cuts fall just before a newline, where a record is whole but its line is not.
        let line_end = |at: usize| at + memchr::memchr(b'\n', &bytes[at..]).unwrap_or(0);
        let mut ends: Vec<_> = cuts
            .iter()
            .map(|cut| cut.index(bytes.len()))
            .map(|at| if at % 2 == 0 { at } else { line_end(at) })
            .collect();
        let cache = &engine.sessions.cache;
        ends.sort_unstable();
        for end in ends.into_iter().chain([bytes.len()]) {
            fs::write(&transcript.path, &bytes[..end]).unwrap();
            // Each call starts from the cursor on disk, as a new process would.
            prop_assert_eq!(cache.fold::<SessionFold>(&transcript).unwrap().skipped, None);
            cache.fold::<Ledger>(&transcript).unwrap();
        }
        let whole = Cursor::read(&transcript, SessionFold::default()).unwrap();
        prop_assert_eq!(cache.fold::<SessionFold>(&transcript).unwrap().fold, whole);

        let texts = Texts { room: Room::of(33_000), earlier: &[] };
        let edits = UserEdits::default();
        let told = |ledger: Ledger| {
            let state = Assessment::of_ledger(&ledger, &edits).state("Title", texts.room);
            (state, ledger.latest_audit(&edits, texts))
        };
        let whole = Cursor::read(&transcript, Ledger::default()).unwrap();
        prop_assert_eq!(told(cache.fold(&transcript).unwrap().fold), told(whole));
    }

    #[test]
    fn no_damage_to_a_transcript_panics(
        which: Index,
        edits in prop::collection::vec((any::<Index>(), SCRAPS), 1..200),
    ) {
        let (name, bytes) = which.get(&RECORDED);
        let mut bytes = bytes.clone();
        for (place, scrap) in edits {
            // After a colon is where a value of the wrong kind or size does the most.
            let at = place.index(bytes.len());
            let at = at + memchr::memmem::find(&bytes[at..], b"\":").map_or(0, |colon| colon + 2);
            bytes.splice(at..at, format!("{scrap},\"_\":").into_bytes());
        }
        let (_home, engine, transcript) = scratch(name);
        fs::write(&transcript.path, bytes).unwrap();
        let explanation = engine.sessions.explain(&transcript, Flags::default()).unwrap();
        prop_assert!(explanation.session.trigger > 0);
        prop_assert!(engine.sessions.timeline(&transcript).is_ok());
        prop_assert!(!engine.memory.review(&transcript).is_ok_and(|review| review.crashed));
    }
}

#[test]
fn a_saved_cursor_stops_growing_and_still_knows_an_old_repeat_and_a_far_rewind() {
    let (_home, engine, transcript) = scratch(Path::new("s1.jsonl"));
    let prompt = |number: i64, parent: i64| {
        let message = serde_json::json!({"role": "user", "content": format!("Step {number}.")});
        let at = jiff::Timestamp::from_second(1_800_000_000 + number).unwrap();
        let uuid = format!("u{number}");
        let parent = format!("u{parent}");
        serde_json::json!({
            "type": "user",
            "uuid": uuid,
            "parentUuid": parent,
            "timestamp": at,
            "message": message,
        })
    };
    let filler = |number: i64| {
        let mut record = prompt(number, number - 1);
        record["type"] = "system".into();
        record
    };
    let add = |records: Vec<serde_json::Value>| {
        let mut file = File::options()
            .append(true)
            .create(true)
            .open(&transcript.path)
            .unwrap();
        io::Write::write_all(
            &mut file,
            records
                .iter()
                .map(|record| format!("{record}\n"))
                .collect::<String>()
                .as_bytes(),
        )
        .unwrap();
        let ledger = engine
            .sessions
            .cache
            .fold::<Ledger>(&transcript)
            .unwrap()
            .fold;
        ledger
            .messages()
            .iter()
            .map(|message| &*message.text)
            .collect::<Vec<_>>()
            .join(" ")
    };
    add([prompt(1, 0), prompt(2, 1)]
        .into_iter()
        .chain((3..9_000).map(filler))
        .collect());
    assert!(
        fs::metadata(engine.sessions.cache.path::<Ledger>(&transcript))
            .unwrap()
            .len()
            < 70_000
    );
    assert_eq!(
        add(vec![prompt(9_000, 8_999)]),
        "Step 1. Step 2. Step 9000."
    );
    assert_eq!(add(vec![prompt(2, 1)]), "Step 1. Step 2. Step 9000.");
    assert_eq!(add(vec![prompt(9_001, 1)]), "Step 1. Step 9001.");
}

const SCRAPS: &str = r#"null|true|0|-1|1e999|99999999999999999999999|\[\]|\{\}|\[\{\}\]|""|"\\ud83d"|"é.{0,9}"|[\[\]{}"\\\n]"#;

proptest! {
    #![proptest_config(config(512))]

    #[test]
    fn no_hook_input_panics(
        name in "Stop|PreCompact|SubagentStop|PostCompact|SessionStart",
        key in "hooks|agent_id|transcript_path|compact_summary|last_assistant_message",
        scrap in SCRAPS,
    ) {
        let text = format!(r#"{{"{key}":{scrap},"hook_event_name":"{name}","session_id":"s"}}"#);
        let is_json = serde_json::from_str::<serde_json::Value>(&text).is_ok();
        let args = HookArgs::default();
        let call = args.protocol().parse(text.as_bytes(), args, &Home::default());
        prop_assert!(call.is_some() || !is_json);
        let installed = HookFile::parse(&text).and_then(|file| {
            file.with_hooks(Agent::ClaudeCode, Location::Anywhere, HookSource::User)
        });
        prop_assert!(installed.is_err() || is_json);
    }
}
