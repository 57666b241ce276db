use std::fs;

use serde_json::json;
use tempfile::TempDir;

use super::*;

fn with_file(text: impl AsRef<[u8]>) -> (ConfigFiles, TempDir) {
    let folder = TempDir::new().unwrap();
    let files = ConfigFiles::new(&Context::scratch(folder.path()));
    crate::files::write_private(&files.path, text.as_ref()).unwrap();
    (files, folder)
}

fn saved(files: &ConfigFiles) -> String {
    fs::read_to_string(&files.path).unwrap()
}

#[test]
fn a_typo_costs_only_its_own_setting() {
    let (files, _folder) =
        with_file("roots = [\"~/work\"]\nparked_minuts = 5\n[notifications]\nenabled = false\n");
    let Reading {
        config, problem, ..
    } = files.last_good();
    assert_eq!(
        (config.roots.len(), config.notifications.enabled),
        (1, false)
    );
    let cause = "line 2, `parked_minuts`: there is no such setting. It is ignored, and the other \
                 settings apply.";
    assert_eq!(problem.unwrap().cause, cause);
    files.set("thresholds.warning", &json!(70)).unwrap();
    assert_eq!(files.in_force().thresholds.warning, 70.0);
}

#[test]
fn a_file_that_is_not_toml_says_what_is_in_force() {
    let (files, _folder) = with_file("[notifications\nenabled = false\n");
    assert!(
        files
            .last_good()
            .problem
            .unwrap()
            .cause
            .ends_with("The defaults are in force until this is mended.")
    );
    fs::write(&files.path, "wsl = false\n").unwrap();
    assert!(files.last_good().problem.is_none());
    fs::write(&files.path, "wsl =\n").unwrap();
    let Reading {
        config, problem, ..
    } = files.last_good();
    assert!(
        !config.wsl
            && problem
                .unwrap()
                .cause
                .contains("The earlier settings are in force")
    );
}

#[test]
fn a_file_caught_in_the_middle_of_a_save_loses_no_setting() {
    let begin_saves: [fn(&Path); 2] = [
        |path| fs::write(path, "").unwrap(),
        |path| fs::remove_file(path).unwrap(),
    ];
    for begin_save in begin_saves {
        let (files, _folder) = with_file("wsl = false\n");
        assert!(!files.in_force().wsl);
        begin_save(&files.path);
        assert!(!files.in_force().wsl);
        fs::write(&files.path, "wsl =\n").unwrap();
        let Reading {
            config, problem, ..
        } = files.last_good();
        assert!(
            !config.wsl
                && problem
                    .unwrap()
                    .cause
                    .contains("The earlier settings are in force")
        );

        begin_save(&files.path);
        assert!(!files.in_force().wsl);
        files.loaded().emptied = Some(Instant::now() - LONGEST_SAVE);
        let Reading {
            config, problem, ..
        } = files.last_good();
        assert!(*config == Config::default() && problem.is_none());
    }
}

/// Root reads any file, so bytes that are not text stand in for a lack of permission.
#[test]
fn a_file_that_could_not_be_read_is_tried_again_though_its_stamp_is_the_same() {
    let (files, _folder) = with_file(b"wsl = fals\xff\n");
    let written = fs::metadata(&files.path).unwrap().modified().unwrap();
    assert!(files.user().is_err());
    fs::write(&files.path, "wsl = false\n").unwrap();
    fs::File::options()
        .write(true)
        .open(&files.path)
        .unwrap()
        .set_modified(written)
        .unwrap();
    assert!(!files.user().unwrap().wsl);
}

#[test]
fn a_refused_value_is_explained_in_the_users_words_and_nothing_is_written() {
    let text = "[thresholds]\nwarning = 50\ncritical = 55\n";
    let (files, _folder) = with_file(text);
    for (key, value, words) in [
        (
            "notifications.seconds",
            json!(-1),
            "expected a whole number that is not negative, not -1",
        ),
        (
            "notifications.seconds",
            json!(99_999_999_999_u64),
            "expected a smaller number, not 99999999999",
        ),
        (
            "advice.reminder.tools",
            json!("Edit, Write"),
            "expected tool names between bars, such as Edit|Write",
        ),
        (
            "health.failed_warning_percent",
            json!(40),
            "it is above the critical level, 25",
        ),
        (
            "health.failed_critical_percent",
            json!(5),
            "it is below the warning level, 10",
        ),
        (
            "thresholds.warning",
            json!(85),
            "it is above the critical level, 55",
        ),
        (
            "thresholds.critical",
            json!(45),
            "it is below the warning level, 50",
        ),
    ] {
        assert_eq!(format!("{:#}", files.set(key, &value).unwrap_err()), words);
    }
    assert_eq!(saved(&files), text);
}

#[test]
fn a_threshold_is_held_against_the_one_in_force_where_the_file_has_them_crossed() {
    let text = "[thresholds]\nwarning = 95\ncritical = 50\n";
    let (files, _folder) = with_file(text);
    let refusal = files
        .set("thresholds.warning", &json!(92))
        .unwrap_err()
        .to_string();
    assert_eq!(
        (refusal.as_str(), saved(&files).as_str()),
        ("it is above the critical level, 90", text)
    );
    files.set("thresholds.warning", &json!(70)).unwrap();
    assert_eq!(saved(&files), "[thresholds]\nwarning = 70\ncritical = 90\n");
}

#[test]
fn a_list_keeps_its_comments() {
    let (files, _folder) =
        with_file("roots = [\n  # at work\n  \"~/a\", # first\n  \"~/b\" # second\n]\n");
    files.set("roots", &json!(["~/a", "~/b", "~/c"])).unwrap();
    assert_eq!(
        saved(&files),
        "roots = [\n  # at work\n  \"~/a\", # first\n  \"~/b\", # second\n  \"~/c\"\n]\n"
    );
    for left in [&["~/b", "~/c"][..], &["~/b"], &[]] {
        files.set("roots", &json!(left)).unwrap();
        assert_eq!(files.user().unwrap().roots, left);
        assert!(
            ["# at work", "# first", "# second"]
                .iter()
                .all(|comment| saved(&files).contains(comment))
        );
    }
}

#[test]
fn remotes_come_and_go_and_leave_the_file_as_it_was() {
    for text in [include_str!("config.toml"), "remotes = [] # none\n"] {
        let (files, _folder) = with_file(text);
        files
            .add_remote("build", "ssh build '/opt/my tools/freeboard'")
            .unwrap();
        files
            .add_remote("box", "docker exec -i box freeboard")
            .unwrap();
        assert_eq!(
            files.user().unwrap().remotes[0].command,
            ["ssh", "build", "/opt/my tools/freeboard"]
        );
        let refusal = |name, command| files.add_remote(name, command).unwrap_err().to_string();
        assert_eq!(
            refusal("box", "wsl freeboard"),
            "expected a different name for each remote"
        );
        assert!(refusal("a:b", "wsl freeboard").starts_with("expected a name"));
        assert!(refusal("other", " ").starts_with("expected a command"));
        files.remove_remote("build").unwrap();
        assert_eq!(files.user().unwrap().remotes[0].name, "box");
        files.remove_remote("box").unwrap();
        assert_eq!(saved(&files), text);
    }
}

#[test]
fn a_choice_may_have_a_capital_and_another_encoding_is_named() {
    let (files, _folder) = with_file("[validation]\nseverity = \"Blocker\"\n");
    assert_eq!(files.user().unwrap().validation.severity, Severity::Blocker);
    let (files, _folder) = with_file(b"\xff\xfew\0s\0l\0");
    assert!(
        files
            .user()
            .unwrap_err()
            .to_string()
            .contains("save it as UTF-8")
    );
}

#[test]
fn a_typo_in_one_remote_costs_only_that_one_and_its_own_line_is_blamed() {
    let sound = "[[remotes]]\nname = \"build\"\ncommand = [\"ssh\"]\n\n[[remotes]]\nname = \
                 \"box\"\ncommand = [\"docker\"]\n";
    let typo = sound.replace("command = [\"docker", "comand = [\"docker");
    let names = |files: &ConfigFiles| -> Vec<String> {
        files
            .in_force()
            .remotes
            .iter()
            .map(|remote| remote.name.clone())
            .collect()
    };
    let (files, _folder) = with_file(&typo);
    assert_eq!(names(&files), ["build"]);
    let cause = files.last_good().problem.unwrap().cause;
    assert!(
        cause.starts_with("line 7, `remotes`: unknown field `comand`"),
        "{cause}"
    );
    files.add_remote("third", "wsl freeboard").unwrap();
    assert!(files.add_remote("third", "wsl freeboard").is_err());
    assert_eq!(names(&files), ["build", "third"]);

    // A remote that was in use stays so.
    let (files, _folder) = with_file(sound);
    files.user().unwrap();
    fs::write(&files.path, typo).unwrap();
    assert_eq!(names(&files), ["build", "box"]);

    let (files, _folder) = with_file("roots = [\n  \"~/a\",\n  5,\n]\n");
    assert_eq!(files.in_force().roots, ["~/a"]);
    assert!(
        files
            .last_good()
            .problem
            .unwrap()
            .cause
            .starts_with("line 3")
    );
}
