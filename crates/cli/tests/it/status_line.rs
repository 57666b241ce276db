//! `freeboard statusline`.

use serde_json::json;

use crate::sandbox::Sandbox;

#[test]
fn it_gives_fullness_forecast_and_advice_for_the_session_on_stdin() {
    let mut sandbox = Sandbox::new();
    let mut sketch = sandbox.sketch("one");
    let input = json!({"session_id": "one", "transcript_path": sketch.path(&sandbox.root)}).to_string();
    assert_eq!(sandbox.run_with(&["statusline"], &input).exits(0).out, "0%\n");

    (2..27).for_each(|turn| _ = sketch.prompt("Go on").reply("Done.", turn * 10_000));
    sketch.prompt("Add codes").at_tokens(270_000).edit("src/codes.rs").run("cargo test", "test result: ok. 3 passed");
    sandbox.save(sketch.reply("Done.", 272_000));
    let line = sandbox.run_with(&["statusline"], &input).exits(0).out;
    assert!(line.starts_with("74% · 272k of 367k · "), "{line}");
    assert!(line.ends_with(" prompts left · Tests just passed: a good moment.\n"), "{line}");
    assert_eq!(sandbox.run(&["statusline"]).exits(0).out, line);

    sandbox.variables.push(("CLAUDE_CODE_AUTO_COMPACT_WINDOW", "320000".into()));
    sandbox.run_with(&["statusline"], &input).exits(0).says("272k of 287k").says("Compact now");
    sandbox.run_with(&["statusline"], "{").exits(2).says("not JSON");
}

#[test]
fn it_installs_only_where_the_user_has_no_status_line() {
    let sandbox = Sandbox::new();
    let plain = "{\n  \"model\": \"opus\"\n}\n";
    let settings = sandbox.write(".claude/settings.json", plain);
    sandbox.run(&["statusline", "--install"]).exits(0).says(" statusline");
    sandbox.run(&["statusline", "--install"]).exits(0).says("No change");
    sandbox.run(&["uninstall"]).exits(0);
    assert_eq!(sandbox.read(&settings), plain);

    let own = r#"{"statusLine": {"type": "command", "command": "mine | freeboard statusline"}}"#;
    sandbox.write(&settings, own);
    sandbox.run(&["statusline", "--install"]).exits(2).says("you have a status line");
    sandbox.run(&["install"]).exits(0);
    sandbox.run(&["uninstall"]).exits(0);
    assert!(sandbox.read(&settings).contains("mine | freeboard statusline"));
}
