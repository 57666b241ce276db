//! Remotes whose command is a local program. tests/desktop/test_remote.py goes through a real sshd.
#![cfg(unix)]

use serde_json::json;

use crate::sandbox::{PROGRAM, Sandbox};

fn remote(name: &str, command: &[&str]) -> String {
    format!(
        "[[remotes]]\nname = \"{name}\"\ncommand = {}\n",
        json!(command)
    )
}

/// The real program in another sandbox, after a login script that prints.
fn reaching(there: &Sandbox) -> String {
    let script = r#"printf 'Welcome\nno line end'; HOME=$1 FREEBOARD_HOME=$2 exec "$0" "$3""#;
    remote(
        "build",
        &[
            "sh",
            "-c",
            script,
            PROGRAM,
            there.home.to_str().unwrap(),
            there.own.to_str().unwrap(),
        ],
    )
}

fn greeting(protocol: u32, now: &str) -> String {
    format!(
        "echo '{}'",
        json!({"freeboard": "9.0.0", "protocol": protocol, "now": now})
    )
}

#[test]
fn a_remotes_sessions_are_listed_by_host_and_commands_run_there() {
    let here = Sandbox::new();
    let there = Sandbox::new();
    here.save(
        here.builder("near")
            .prompt("Tidy up.")
            .reply("Done.", 30_000),
    );
    let mut far = there.builder("far");
    far.prompt("Add discount codes.")
        .reply("Looking.", 21_000)
        .prompt("Never write to the payments table.")
        .reply("Understood.", 345_000);
    there.save(&mut far);
    here.configure(&reaching(&there));
    // A machine that lists the first in turn is not followed back.
    there.configure(&reaching(&here));

    here.run(&["check"])
        .exits(1)
        .says("build:far")
        .says("shop (main) on build");
    assert_eq!(
        [&here.session("far")["host"], &here.session("near")["host"]],
        [&json!("build"), &json!(null)]
    );
    here.run(&["statusline", "--all"])
        .says("build:shop 94%!! · shop 8%");
    here.run(&["check", "--local"]).exits(0);
    here.run(&["check", "--context", "2000"]).exits(0);
    here.run(&["compact", "build:far"])
        .exits(2)
        .says("/compact")
        .says("cannot compact it from here");

    there.save(far.compact("auto", "The user asked to add discount codes."));
    let audit = here.run(&["audit", "build:fa", "--json"]).exits(1);
    assert_eq!(audit.json(), there.run(&["audit", "far", "--json"]).json());
    here.run(&[
        "pin",
        "Keep $(this) 'as' typed; build:far",
        "--session=build:far",
    ])
    .exits(0)
    .says("your rule");
    there
        .run(&["state", "far"])
        .says("Keep $(this) 'as' typed; build:far");
    here.run(&["audit", "build:nothing"])
        .exits(2)
        .says("no session's id starts with `nothing`");

    let mut as_agent = here;
    as_agent
        .variables
        .push(("CLAUDE_CODE_SESSION_ID", "near".into()));
    as_agent
        .run(&["pin", "Use tabs.", "--session", "build:far"])
        .exits(0)
        .says("the agent's");
}

#[test]
fn each_remote_that_fails_is_one_problem_and_the_rest_are_listed() {
    let here = Sandbox::new();
    here.save(
        here.builder("near")
            .prompt("Tidy up.")
            .reply("Done.", 30_000),
    );
    let now = jiff::Timestamp::now().to_string();
    let odd = format!(
        "{}; read line; echo '{{\"id\":0,\"answer\":{{\"Ok\":[]}}}}'; read line",
        greeting(1, &now)
    );
    // What release 1 prints.
    let old = r#"printf "error: unrecognized subcommand 'serve'\n\nUsage: freeboard [OPTIONS]\n" >&2; exit 2"#;
    let no_stdin = format!("exec '{PROGRAM}' serve </dev/null");
    let scripts = [
        ("closed", no_stdin.as_str(), "`docker exec -i`"),
        ("newer", &greeting(2, &now), "9.0.0, is too new"),
        ("odd", &odd, "cannot read"),
        ("older", old, "too old"),
        (
            "prompt",
            "echo 'Password:' >&2; read line",
            "wants a password",
        ),
        ("slow", "read line", "did not answer within 5 seconds"),
    ];
    let config: String = scripts
        .iter()
        .map(|(name, script, _)| remote(name, &["sh", "-c", script]))
        .collect();
    here.configure(&(config + &remote("typo", &["no-such-program"])));

    let report = here.run(&["check", "--json"]).exits(0).json();
    assert_eq!(report["sessions"][0]["id"], "near");
    let expected = scripts
        .iter()
        .map(|(name, _, cause)| (*name, *cause))
        .chain([("typo", "cannot be started")]);
    assert_eq!(
        report["problems"].as_array().unwrap().len(),
        7,
        "{report:#}"
    );
    for (problem, (name, cause)) in report["problems"].as_array().unwrap().iter().zip(expected) {
        assert_eq!([&problem["kind"], &problem["path"]], ["remote", name]);
        assert!(
            problem["cause"].as_str().unwrap().contains(cause),
            "{problem}"
        );
    }
}

#[test]
fn a_later_release_with_more_fields_and_another_clock_is_understood() {
    let here = Sandbox::new();
    let then = "2020-01-01T12:00:00Z";
    let session =
        json!({"id": "far", "project": "api", "last_active": "2020-01-01T11:55:00Z", "novel": 1});
    let snapshot = json!({
        "sessions": [session],
        "problems": [],
        "roots": [],
        "blind": false,
        "checked_at": then,
    });
    let script = format!(
        "{}; read line; echo '{}'; read line",
        greeting(1, then),
        json!({"id": 0, "answer": {"Ok": snapshot}})
    );
    here.configure(&remote("build", &["sh", "-c", &script]));
    here.run(&["check"])
        .exits(0)
        .says("5 min ago")
        .says("api on build");
}

#[test]
fn a_refused_login_is_not_tried_again_by_each_command() {
    let here = Sandbox::new();
    here.configure(&remote(
        "build",
        &[
            "sh",
            "-c",
            "echo try >>~/tries; echo 'Permission denied (password).' >&2",
        ],
    ));
    here.run(&["statusline", "--all"]);
    here.run(&["check"]).says("wants a password");
    assert_eq!(here.read("tries"), "try\n");
    here.run(&["doctor"]).exits(1).says("wants a password");
    assert_eq!(here.read("tries"), "try\ntry\n");
}

/// The causes of the problems that `check` lists, in the order of the remotes' names.
fn causes(here: &Sandbox) -> Vec<String> {
    let report = here.run(&["check", "--json"]).json();
    let problems = report["problems"].as_array().unwrap().iter();
    problems
        .map(|problem| problem["cause"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn docker_is_found_off_the_path_and_its_report_on_stdout_is_understood() {
    use std::os::unix::fs::PermissionsExt;

    let mut here = Sandbox::new();
    let script = r#"#!/bin/sh
printf 'OCI runtime exec failed: exec: "freeboard": executable file not found in $PATH: unknown\r\n'
exit 126"#;
    let docker = here.write(".docker/bin/docker", script);
    std::fs::set_permissions(docker, PermissionsExt::from_mode(0o755)).unwrap();
    here.variables
        .push(("PATH", here.project.to_str().unwrap().into()));
    here.configure(&remote(
        "box",
        &["docker", "exec", "-i", "box", "freeboard"],
    ));
    assert!(causes(&here)[0].starts_with("`freeboard` was not found there"));
}

#[test]
fn endless_stderr_neither_holds_up_the_check_nor_hides_the_cause() {
    let here = Sandbox::new();
    let chatty = "while echo 'still working' >&2; do sleep 0.1; done";
    let late = "yes 'a long notice' | head -n 5000 >&2; echo 'disk full' >&2";
    here.configure(
        &(remote("chatty", &["sh", "-c", chatty]) + &remote("late", &["sh", "-c", late])),
    );
    assert_eq!(
        causes(&here),
        [
            "It did not answer within 5 seconds.",
            "It cannot be reached: disk full"
        ]
    );
}

#[test]
fn a_huge_answer_is_refused() {
    let here = Sandbox::new();
    let script = format!(
        r#"{}; read line; printf '{{"id":0,"answer":{{"Ok":['; yes 0, | head -n 30000000 | tr -d '\n'; echo '0]}}}}'"#,
        greeting(1, &jiff::Timestamp::now().to_string())
    );
    here.configure(&remote("huge", &["sh", "-c", &script]));
    assert!(causes(&here)[0].starts_with("It sent a line of over 8 MiB"));
}
