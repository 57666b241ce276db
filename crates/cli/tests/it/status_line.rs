//! `freeboard statusline`.

use serde_json::json;

use crate::sandbox::Sandbox;

#[test]
fn it_gives_fullness_forecast_and_advice_for_the_session_on_stdin() {
    let mut sandbox = Sandbox::new();
    let mut builder = sandbox.builder("one");
    let input =
        json!({"session_id": "one", "transcript_path": builder.path(&sandbox.root)}).to_string();
    assert_eq!(
        sandbox.run_with(&["statusline"], &input).exits(0).out,
        "0%\n"
    );

    (2..27).for_each(|turn| _ = builder.prompt("Go on").reply("Done.", turn * 10_000));
    builder
        .prompt("Add codes")
        .at_tokens(270_000)
        .edit("src/codes.rs")
        .run("cargo test", "test result: ok. 3 passed");
    sandbox.save(builder.reply("Done.", 272_000));
    let line = sandbox.run_with(&["statusline"], &input).exits(0).out;
    assert!(line.starts_with("74% · 272k of 367k · "), "{line}");
    assert!(
        line.ends_with(" prompts left · Tests just passed: a good moment.\n"),
        "{line}"
    );
    assert_eq!(sandbox.run(&["statusline"]).exits(0).out, line);

    sandbox
        .variables
        .push(("CLAUDE_CODE_AUTO_COMPACT_WINDOW", "320000".into()));
    sandbox
        .run_with(&["statusline"], &input)
        .exits(0)
        .says("272k of 287k")
        .says("Compact now");
    sandbox
        .run_with(&["statusline"], "{")
        .exits(2)
        .says("not JSON");
}

#[test]
fn it_is_installed_once_and_uninstalled_whole() {
    let sandbox = Sandbox::new();
    let plain = "{\n  \"model\": \"opus\"\n}\n";
    let settings = sandbox.write(".claude/settings.json", plain);
    sandbox
        .run(&["statusline", "--install"])
        .exits(0)
        .says(" statusline");
    sandbox
        .run(&["statusline", "--install"])
        .exits(0)
        .says("No change");
    sandbox.run(&["uninstall"]).exits(0);
    assert_eq!(sandbox.read(&settings), plain);

    sandbox.write(
        &settings,
        r#"{"statusLine": {"type": "command", "command": "freeboard statusline --all"}}"#,
    );
    sandbox.run(&["statusline", "--install"]).exits(0);
    assert!(sandbox.read(&settings).contains("statusline --all"));

    let own = r#"{"statusLine": {"type": "command", "command": "mine | freeboard statusline"}}"#;
    sandbox.write(&settings, own);
    sandbox
        .run(&["statusline", "--install"])
        .exits(0)
        .says("No change");
    sandbox.run(&["install"]).exits(0);
    sandbox.run(&["uninstall"]).exits(0);
    assert!(
        sandbox
            .read(&settings)
            .contains("mine | freeboard statusline")
    );
}

#[cfg(unix)]
#[test]
fn it_goes_under_the_users_own_status_line_which_comes_back_as_it_was() {
    let sandbox = Sandbox::new();
    let mut builder = sandbox.builder("one");
    let input =
        json!({"transcript_path": sandbox.save(builder.prompt("Go on").reply("Done.", 30_000))})
            .to_string();
    sandbox.write("line.sh", "grep -o transcript_path");
    for (own, first) in [
        ("sh ~/line.sh", "transcript_path\n"),
        (
            r#"input=$(cat); printf "it's %s" "${input%%:*}" # mine"#,
            "it's {\"transcript_path\"\n",
        ),
        ("echo one\necho 'two $HOME'; exit 3", "one\ntwo $HOME\n"),
        ("true", ""),
    ] {
        let before = format!(
            "{:#}\n",
            json!({"statusLine": {"type": "command", "command": own, "padding": 2}})
        );
        let settings = sandbox.write(".claude/settings.json", &before);
        sandbox.run(&["statusline", "--install"]).exits(0);
        sandbox
            .run(&["statusline", "--install"])
            .exits(0)
            .says("No change");
        let line = serde_json::from_str::<serde_json::Value>(&sandbox.read(&settings)).unwrap()["statusLine"].take();
        assert_eq!(line["padding"], 2);
        let show = |command: &str| {
            crate::sandbox::finish(sandbox.command("sh", &["-c", command]), input.as_bytes())
        };
        let command = line["command"].as_str().unwrap();
        let shown = show(command).exits(0).out;
        assert!(
            shown.starts_with(&format!("{first}8% · 30k of 367k")),
            "{shown}"
        );
        assert_eq!(
            show(&command.replace("-v freeboard", "-v gone"))
                .exits(0)
                .out,
            first
        );
        sandbox.run(&["uninstall"]).exits(0);
        assert_eq!(sandbox.read(&settings), before);
    }
}
