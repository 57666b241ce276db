//! Sessions of the real Claude Code, held against what the client itself reported.

use serde_json::Value;

use crate::sandbox::{Sandbox, copy_tree, recordings};

#[test]
fn every_recording_gives_its_tokens_and_trigger() {
    let all = recordings("claude-code");
    assert!(all.len() >= 20);
    for recording in all {
        let name = recording.file_name().unwrap().to_str().unwrap();
        let sandbox = Sandbox::new();
        let cwd = serde_json::to_string(&sandbox.project).unwrap();
        let move_here = |text: String| text.replace(r#""/tmp/demo/shop""#, &cwd);
        copy_tree(&recording.join("config"), &sandbox.root, &move_here);
        copy_tree(&recording.join("project"), &sandbox.project, &move_here);
        let expected: Value =
            serde_json::from_str(&sandbox.read(recording.join("expected.json"))).unwrap();
        let expected = expected["sessions"].as_array().unwrap();

        let report = sandbox.run(&["check", "--json"]).json();
        assert_eq!(report["problems"], serde_json::json!([]), "{name}");
        assert_eq!(
            report["sessions"].as_array().unwrap().len(),
            expected.len(),
            "{name}"
        );
        for want in expected {
            let got = sandbox.session(want["session_id"].as_str().unwrap());
            match &want["context_tokens"] {
                Value::Null => assert_eq!(got["estimated"], true, "{name}"),
                tokens => assert_eq!(got["tokens"], *tokens, "{name}"),
            }
            // A transcript cannot settle these two.
            let slack = if ["knob-shell-env", "raised-window"].contains(&name) {
                0.05
            } else {
                0.0
            };
            for figure in ["trigger", "window"] {
                let got = got[figure].as_f64().unwrap();
                let want = want[figure].as_f64().unwrap();
                assert!(
                    (got - want).abs() <= want * slack,
                    "{name}: {figure} is {got}, not {want}"
                );
            }
            assert_eq!(got["fires_at_trigger"], want["fires_at_trigger"], "{name}");
            assert_eq!(
                got["compactions"],
                want["compactions"].as_array().unwrap().len(),
                "{name}"
            );
        }
    }
}
