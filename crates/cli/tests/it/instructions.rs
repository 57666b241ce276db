//! `init` and `promote` write to the file that the client loads, and only the user brings back what
//! was dismissed.

use crate::sandbox::Sandbox;

const RULE: &str = "Never touch the payments table.";
const THEIRS: &str = "# Shop\n\nUse tabs.\n";

/// The id of a rule in a session of this version of the client.
fn rule(sandbox: &Sandbox, version: &str) -> String {
    let mut session = sandbox.builder("s1");
    session.version = version.into();
    session
        .prompt("Add discount codes.")
        .reply("Begun.", 20_000);
    sandbox.save(session.prompt(RULE).reply("Understood.", 21_000));
    let state = sandbox.run(&["state", "--json"]).json();
    let items = state["items"].as_array().unwrap();
    let found = items.iter().find(|item| item["text"] == RULE);
    found.unwrap()["id"].as_str().unwrap().into()
}

#[test]
fn the_teams_rules_stay_loaded() {
    // The client, the files that are there, the one that is written, and how that begins.
    let table = [
        ("2.1.358", vec![], "CLAUDE.md", "## "),
        ("2.1.358", vec!["AGENTS.md"], "AGENTS.md", THEIRS),
        (
            "2.1.358",
            vec!["AGENTS.md", "CLAUDE.md"],
            "CLAUDE.md",
            THEIRS,
        ),
        (
            "2.1.358",
            vec!["AGENTS.md", ".claude/CLAUDE.md"],
            ".claude/CLAUDE.md",
            THEIRS,
        ),
        (
            "2.1.358",
            vec!["AGENTS.md", "../.claude/CLAUDE.md"],
            "AGENTS.md",
            THEIRS,
        ),
        (
            "2.1.358",
            vec!["AGENTS.md", "CLAUDE.local.md"],
            "CLAUDE.md",
            "@AGENTS.md\n\n",
        ),
        ("2.1.235", vec!["AGENTS.md"], "CLAUDE.md", "@AGENTS.md\n\n"),
    ];
    for (version, present, written, opening) in table {
        let sandbox = Sandbox::new();
        for name in &present {
            sandbox.write(sandbox.project.join(name), THEIRS);
        }
        sandbox.run(&["promote", &rule(&sandbox, version)]).exits(0);
        sandbox.run(&["init"]).exits(0);
        let text = sandbox.read(sandbox.project.join(written));
        assert!(text.starts_with(opening), "{present:?}: {text}");
        assert!(
            text.contains(RULE) && text.contains("Compact instructions"),
            "{present:?}: {text}"
        );
        assert_eq!(
            sandbox.project.join("CLAUDE.md").exists(),
            written == "CLAUDE.md"
        );
    }
}

#[test]
fn the_agent_cannot_bring_back_what_the_user_dismissed() {
    let mut sandbox = Sandbox::new();
    let id = rule(&sandbox, "2.1.358");
    sandbox.run(&["dismiss", &id]).exits(0);
    sandbox
        .variables
        .push(("CLAUDE_CODE_SESSION_ID", "s1".into()));
    for words in [
        &["pin", &id][..],
        &["dismiss", "--undo", &id],
        &["promote", &id],
    ] {
        sandbox
            .run(words)
            .exits(2)
            .says("only the user can bring it back");
    }
    sandbox.run(&["pin", RULE]);
    assert!(!sandbox.project.join("CLAUDE.md").exists());
    sandbox.variables.clear();
    sandbox.run(&["dismiss", "--undo", &id]).exits(0);
}
