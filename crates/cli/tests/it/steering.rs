//! What the hook before a compaction asks of the summariser.

use serde_json::json;

use crate::hooks::working;
use crate::sandbox::Sandbox;

#[test]
fn steering_is_short_plain_text_and_can_be_switched_off() {
    let sandbox = Sandbox::new();
    let mut builder = working(&sandbox);
    (0..60).for_each(|n| {
        _ = builder
            .prompt(&format!(
                "Never rename module{n} of the warehouse{n} service."
            ))
            .reply("Noted.", 100_000)
    });
    sandbox.save(&mut builder);
    let steering = sandbox
        .hook(&builder, "PreCompact", json!({"trigger": "auto"}))
        .out;
    assert!(
        steering.contains("Never")
            && steering.chars().count() < 1_500
            && !steering.starts_with('{'),
        "{steering}"
    );
    sandbox.configure("[hooks]\nsteer = false");
    assert_eq!(
        sandbox
            .hook(&builder, "PreCompact", json!({"trigger": "auto"}))
            .out,
        ""
    );
}

#[test]
fn the_summariser_is_asked_for_what_the_record_cannot_hold_and_only_once() {
    let sandbox = Sandbox::new();
    let builder = working(&sandbox);
    sandbox
        .hook(&builder, "PreCompact", json!({"trigger": "auto"}))
        .says("hypothesis")
        .says("next step");
    let command = sandbox.run(&["prepare", "--json"]).json()["command"]
        .as_str()
        .unwrap()
        .replace("/compact ", "");
    assert!(command.contains("hypothesis"));
    let steered = json!({"trigger": "manual", "custom_instructions": command});
    assert_eq!(sandbox.hook(&builder, "PreCompact", steered).out, "");
}

#[cfg(unix)]
#[test]
fn a_git_that_hangs_does_not_cost_the_steering() {
    use std::os::unix::fs::PermissionsExt;
    let mut sandbox = Sandbox::new();
    let builder = working(&sandbox);
    sandbox.write("shop/.git/HEAD", "ref: refs/heads/main\n");
    let git = sandbox.write("bin/git", "#!/bin/sh\nexec /bin/sleep 3 >/dev/null 2>&1\n");
    std::fs::set_permissions(&git, std::fs::Permissions::from_mode(0o755)).unwrap();
    sandbox
        .variables
        .push(("PATH", git.parent().unwrap().display().to_string()));
    sandbox
        .hook(&builder, "PreCompact", json!({"trigger": "auto"}))
        .says("hypothesis");
}
