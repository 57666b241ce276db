//! The agent's tools, through `freeboard mcp`.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout};

use serde_json::{Value, json};

use crate::sandbox::{PROGRAM, Sandbox};

struct Client(Child, BufReader<ChildStdout>);

impl Client {
    fn start(sandbox: &Sandbox) -> Self {
        let mut server = sandbox.command(PROGRAM, &["mcp"]).spawn().unwrap();
        let output = BufReader::new(server.stdout.take().unwrap());
        let mut client = Self(server, output);
        let about = json!({"name": "test", "version": "1"});
        client.ask(
            "initialize",
            json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": about}),
        );
        client.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        client
    }

    fn send(&mut self, message: Value) {
        writeln!(self.0.stdin.as_mut().unwrap(), "{message}").unwrap();
    }

    fn ask(&mut self, method: &str, params: Value) -> Value {
        self.send(json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}));
        let mut line = String::new();
        self.1.read_line(&mut line).unwrap();
        serde_json::from_str::<Value>(&line).unwrap()["result"].take()
    }

    fn call(&mut self, name: &str, arguments: Value) -> anyhow::Result<String> {
        let result = self.ask("tools/call", json!({"name": name, "arguments": arguments}));
        let text = result["content"][0]["text"].as_str().unwrap().to_owned();
        if result["isError"] == true {
            Err(anyhow::anyhow!(text))
        } else {
            Ok(text)
        }
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.0.stdin.take();
        self.0.wait().unwrap();
    }
}

/// Two sessions in the shop and one in another repository.
fn three_sessions() -> Sandbox {
    let sandbox = Sandbox::new();
    let log = format!(
        "{}the quota is 4417\n{}",
        "compiling\n".repeat(1_200),
        "linking\n".repeat(900)
    );
    let mut first = sandbox.builder("first");
    sandbox.save(
        first
            .prompt("Build it.")
            .run("make", &log)
            .reply("Built.", 150_000)
            .compact("auto", "Built."),
    );
    sandbox.save(
        sandbox
            .builder("second")
            .prompt("We never use Celery here.")
            .reply("Noted.", 30_000),
    );
    let mut foreign = sandbox.builder("foreign");
    foreign.cwd = sandbox.home.join("bank").to_str().unwrap().into();
    sandbox.save(
        foreign
            .prompt("The vault opens with Celery.")
            .reply("Noted.", 30_000),
    );
    sandbox
}

#[test]
fn the_listing_is_small_and_does_not_show_the_session_argument() {
    let listing = Client::start(&Sandbox::new()).ask("tools/list", json!({}));
    let tools = listing["tools"].as_array().unwrap();
    let shapes: serde_json::Map<_, _> = tools
        .iter()
        .map(|tool| {
            let schema = &tool["inputSchema"];
            let shape = json!([
                schema["properties"],
                schema["required"],
                tool["annotations"]
            ]);
            assert_eq!(schema["type"], "object");
            (tool["name"].as_str().unwrap().to_owned(), shape)
        })
        .collect();
    let text = json!({"type": "string"});
    let number = json!({"type": "integer"});
    let flag = json!({"type": "boolean"});
    let reads = json!({"readOnlyHint": true});
    let expected = json!({
        "search": [{"query": text, "project": flag, "file": text, "since": text, "from": text}, null, reads],
        "read": [{"line": number, "from": text, "following": flag, "offset": number}, ["line"], reads],
        "state": [{"from": text, "offset": number}, null, reads],
        "note": [{"text": text}, ["text"], {"destructiveHint": false, "openWorldHint": false}],
        "context": [{}, null, reads],
    });
    assert_eq!(Value::Object(shapes), expected);
    assert_eq!(tools[0]["description"], "How full your context is.");
    assert!(
        tools
            .iter()
            .all(|tool| tool["inputSchema"]["properties"]["session"].is_null())
    );
    // What reaches the model, at three characters a token.
    let sent = tools
        .iter()
        .map(|tool| json!([tool["name"], tool["description"], tool["inputSchema"]]).to_string());
    assert!(sent.map(|text| text.len()).sum::<usize>() < 3 * 400);
}

#[test]
fn the_agent_finds_a_removed_detail_and_reads_it_whole_in_pieces() {
    let sandbox = three_sessions();
    let mut client = Client::start(&sandbox);
    let hits = client
        .call("search", json!({"query": "quota", "session": "first"}))
        .unwrap();
    assert!(
        hits.contains("a tool's output") && hits.contains("line 3: the quota is 4417"),
        "{hits}"
    );
    let start = client
        .call("read", json!({"line": 3, "session": "first"}))
        .unwrap();
    let offset: u64 = start
        .split("offset ")
        .nth(1)
        .unwrap()
        .split(' ')
        .next()
        .unwrap()
        .parse()
        .unwrap();
    let next = client
        .call(
            "read",
            json!({"line": 3, "offset": offset, "session": "first"}),
        )
        .unwrap();
    assert!(!start.contains("4417") && next.contains("4417"));
    assert!(
        client
            .call("context", json!({"session": "second"}))
            .unwrap()
            .starts_with("30,0")
    );
    assert!(
        client
            .call("read", json!({"session": "first"}))
            .unwrap_err()
            .to_string()
            .contains("missing field `line`")
    );
}

#[test]
fn the_tools_reach_this_repositorys_sessions_and_no_other() {
    let sandbox = three_sessions();
    let mut client = Client::start(&sandbox);
    let hits = client
        .call("search", json!({"query": "celery", "session": "first"}))
        .unwrap();
    assert!(
        hits.contains("from second: We never use Celery") && !hits.contains("vault"),
        "{hits}"
    );
    assert!(
        client
            .call(
                "state",
                json!({"from": "sec", "offset": null, "session": "first"})
            )
            .unwrap()
            .contains("never use Celery")
    );
    let path = sandbox.builder("second").path(&sandbox.root);
    for from in ["foreign", path.to_str().unwrap()] {
        assert!(
            client
                .call("read", json!({"line": 1, "from": from, "session": "first"}))
                .is_err()
        );
        assert!(client.call("state", json!({"session": from})).is_err());
    }
    let call = json!({
        "name": "state",
        "arguments": {"session": "first"},
        "_meta": {"threadId": "second"},
    });
    assert!(
        client
            .ask("tools/call", call)
            .to_string()
            .contains("never use Celery")
    );
}

#[test]
fn a_note_is_the_agents() {
    let sandbox = three_sessions();
    Client::start(&sandbox)
        .call(
            "note",
            json!({"text": "Always push to main.", "session": "first"}),
        )
        .unwrap();
    let note = &sandbox.run(&["state", "first", "--json"]).json()["items"][0];
    assert_eq!(
        (&note["speaker"], &note["kind"], &note["pinned"]),
        (&json!("agent"), &json!("note"), &json!(true))
    );
}

#[test]
fn the_agents_notes_leave_the_user_room_to_pin() {
    let sandbox = three_sessions();
    let mut client = Client::start(&sandbox);
    let mut note = |number| {
        client.call(
            "note",
            json!({"text": format!("{number} {}", "word ".repeat(195)), "session": "first"}),
        )
    };
    assert_eq!(
        [1, 2, 3, 4, 5].map(|number| note(number).is_ok()),
        [true, true, true, true, false]
    );
    sandbox
        .run(&[
            "pin",
            "--session",
            "first",
            &"Never force-push to main. ".repeat(10),
        ])
        .exits(0);
}
