//! What a search ranks first, what comes with a hit, and how a search is narrowed.

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

fn hits(sandbox: &Sandbox, args: &[&str]) -> Vec<Value> {
    let found = sandbox
        .run(&[&["recall", "--json"], args].concat())
        .exits(0)
        .json();
    found["excerpts"].as_array().unwrap().clone()
}

fn each(hits: &[Value], key: &str) -> Vec<String> {
    hits.iter()
        .map(|hit| hit[key].as_str().unwrap_or_default().into())
        .collect()
}

#[test]
fn a_question_comes_with_how_its_turn_ended_and_what_follows_can_be_read() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.builder("s1");
    session
        .prompt("Why is the quokka slow?")
        .say("Let me look.")
        .run("top", "99% in gzip")
        .reply("It packs each page twice.", 20_000);
    sandbox.save(session.prompt("Thanks.").reply("Any time.", 21_000));
    let hit = &hits(&sandbox, &["quokka", "--all"])[0];
    assert_eq!(hit["answer"]["text"], "It packs each page twice.");
    assert!(
        hit["resume"]
            .as_str()
            .unwrap()
            .ends_with("claude --resume s1")
    );
    assert!(
        hits(&sandbox, &["packs", "--all"])[0]
            .get("answer")
            .is_none()
    );

    let following = |line: &Value| {
        sandbox
            .run(&["show", "s1", "--line", &line.to_string(), "--following"])
            .exits(0)
    };
    let turn = following(&hit["line"])
        .says("Let me look.")
        .says("99% in gzip")
        .says("twice")
        .out;
    assert!(!turn.contains("Thanks."), "{turn}");
    following(&hit["answer"]["line"])
        .says("Thanks.")
        .says("Any time.");
}

#[test]
fn a_rare_word_outweighs_two_common_ones() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.builder("s1");
    session
        .prompt("Что с очередью?")
        .reply("Дело в quokka.", 20_000);
    for number in 0..30 {
        session
            .prompt(&format!("Run build {number} of the service."))
            .reply(&format!("Build {number} of the service ran."), 20_000);
    }
    sandbox.save(&mut session);
    assert_eq!(
        hits(&sandbox, &["service quokka build", "--all"])[0]["text"],
        "Дело в quokka."
    );
}

#[test]
fn signs_count_in_quotes_and_come_first_without_them() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.builder("s1");
    session
        .prompt("Look.")
        .run(
            "make",
            "\u{1b}[31merror\u{1b}[0m[E0308]: expected `u8`, found `&str`",
        )
        .run("ls", "\u{1b}[34mvendor");
    session.say("Check err == nil, load .env, and 型アサーション失敗時にpanicする.");
    sandbox.save(
        session
            .prompt("Write err != nil in the env.")
            .reply("Done.", 20_000),
    );
    for query in ["\"err == nil\"", "\"型アサーション失敗時に\"", "\".env\""] {
        assert_eq!(
            each(&hits(&sandbox, &[query, "--all"]), "origin"),
            ["agent"],
            "{query}"
        );
    }
    for query in ["err == nil", ".env"] {
        assert_eq!(
            each(&hits(&sandbox, &[query, "--all"]), "origin")[..2],
            ["agent", "user"],
            "{query}"
        );
    }
    let error = "error[E0308]: expected `u8`, found `&str`";
    assert_eq!(
        each(&hits(&sandbox, &[&format!("\"{error}\""), "--all"]), "text"),
        [error]
    );
    assert_eq!(
        each(&hits(&sandbox, &["vendor", "--all"]), "text"),
        ["vendor"]
    );
    assert!(hits(&sandbox, &["31m", "--all"]).is_empty());
}

#[test]
fn other_speakers_are_found_and_shown_under_their_own_names() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.builder("s1");
    session.prompt("Ask around.").reply("Asking.", 20_000);
    session.prompt(
        "<teammate-message teammate_id=\"scout\">The quokka is in the cache.</teammate-message>",
    );
    session
        .prompt("<bash-input>ls</bash-input>")
        .prompt("<bash-stdout>quokka.txt</bash-stdout><bash-stderr></bash-stderr>");
    sandbox.save(session.api_error("API Error: the quokka is overloaded"));
    let found = hits(&sandbox, &["quokka", "--all"]);
    let mut speakers = each(&found, "speaker");
    speakers.sort();
    assert_eq!(
        speakers,
        ["API error", "Another agent, scout", "Shell output"]
    );
    assert_eq!(each(&found, "origin"), ["tool"; 3]);
    for speaker in speakers {
        sandbox.run(&["show", "s1"]).says(&format!("### {speaker}"));
    }
}

#[test]
fn the_same_rule_in_two_projects_is_two_hits() {
    let sandbox = Sandbox::new();
    for (id, folder) in [("a", "shop"), ("b", "shop"), ("c", "bank")] {
        let mut session = sandbox.builder(id);
        session.cwd = sandbox.home.join(folder).to_str().unwrap().into();
        sandbox.save(session.prompt("Never push to main.").reply("OK.", 20_000));
    }
    let mut projects = each(&hits(&sandbox, &["push", "--all"]), "project");
    projects.sort();
    assert_eq!(projects, ["bank", "shop"]);
}

#[test]
fn a_search_is_narrowed_by_file_period_and_speaker() {
    let sandbox = Sandbox::new();
    let cart = sandbox.write(sandbox.project.join("src/cart.py"), "");
    let cart = cart.to_str().unwrap();
    let mut changed = sandbox.builder("changed");
    changed
        .wait(-30 * 86_400)
        .prompt("Round the totals.")
        .edit("src/cart.py")
        .run("pytest", "totals: 3 passed");
    sandbox.save(changed.reply("The totals are rounded.", 20_000));
    let mut other = sandbox.builder("other");
    other
        .prompt("Read about totals.")
        .read("src/cart.py", "total = 0")
        .edit("old/src/cart.py");
    other
        .call("Edit", json!({"file_path": cart}))
        .result("String not found", true, json!(null));
    sandbox.save(other.reply("Done.", 20_000));

    let by_file = hits(&sandbox, &["--file", "src/cart.py"]);
    assert_eq!(each(&by_file, "session"), ["changed"]);
    assert_eq!(by_file[0]["answer"]["text"], "The totals are rounded.");
    assert_eq!(hits(&sandbox, &["--file", cart, "--all"]).len(), 1);
    assert_eq!(
        each(&hits(&sandbox, &["--file", "cart.py"]), "session"),
        ["other", "changed"]
    );
    assert_eq!(
        each(
            &hits(
                &sandbox,
                &["totals", "--file", "./src/cart.py", "--from", "agent"]
            ),
            "text"
        ),
        ["The totals are rounded."]
    );
    assert_eq!(
        each(
            &hits(
                &sandbox,
                &["totals", "--all", "--from", "user", "--since", "7d"]
            ),
            "session"
        ),
        ["other"]
    );
    assert_eq!(
        each(
            &hits(&sandbox, &["passed", "--all", "--from", "tool"]),
            "origin"
        ),
        ["tool"]
    );
    sandbox
        .run(&["recall", "--file", "tax.py"])
        .exits(0)
        .says("changed that file");
    sandbox
        .run(&["recall", "--file", "src"])
        .exits(2)
        .says("is a folder");
    sandbox
        .run(&["recall", "x", "--from", "bob"])
        .exits(2)
        .says("user, agent or tool");
}

#[test]
fn an_export_has_each_calls_input_and_the_ends_of_its_result() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.builder("s1");
    let log = format!("first line\n{}last line", "building\n".repeat(200));
    session
        .prompt("Build it.")
        .run("make \\\n  all", &log)
        .tool("mcp__db__query", json!({"sql": "select 7"}), "seven");
    sandbox.save(session.reply("Built.", 20_000));
    let text = sandbox
        .run(&["show"])
        .says("  all\n")
        .says("first line")
        .says("last line")
        .says("select 7")
        .says("seven")
        .out;
    assert!(text.matches("building").count() < 60, "{text}");
}

#[test]
fn a_question_finds_its_answer_in_a_language_without_spaces_or_with_endings() {
    let cases = [
        ("为什么使用消息队列？", "我们决定使用消息队列来处理订单"),
        (
            "決済のリトライは何回",
            "決済のリトライは三回までにしましょう",
        ),
        ("очереди", "Очередь не нужна."),
        ("Warteschlangen", "Die Warteschlange bleibt."),
        ("\"err == nil\" return", "So if err == nil we return."),
    ];
    let sandbox = Sandbox::new();
    let mut session = sandbox.builder("s1");
    for (_, said) in cases {
        session
            .prompt("Go on, if err != nil return.")
            .reply(said, 20_000);
    }
    sandbox.save(&mut session);
    for (query, said) in cases {
        assert_eq!(each(&hits(&sandbox, &[query, "--all"]), "text"), [said]);
    }
}
