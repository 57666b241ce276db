//! Both ends of a remote: `freeboard serve`, and a command whose session is on another machine.

use std::io::{BufRead, Write};
use std::process::{Command, ExitCode, Stdio};
use std::sync::{Arc, OnceLock};

use anyhow::{Context as _, Result, ensure};
use freeboard_core::snapshot::Snapshot;
use freeboard_engine::api::{Api, SessionRequest};
use freeboard_engine::remote::{Greeting, LinkRequest, Printed, Question, Reply};
use freeboard_engine::{Agent, Engine, Flags, Monitor};
use freeboard_memory::Speaker;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::FAILED;
use crate::style;

/// Runs the command on the remote that `session` names, if it names one, and prints what it printed
/// there.
pub fn run_there(engine: &Engine, session: &str, words: &[String]) -> Result<Option<ExitCode>> {
    let Some((host, there)) = engine.remotes.split(session) else {
        return Ok(None);
    };
    ensure!(
        !there.is_empty(),
        "name a session after `{host}:`; `freeboard check` lists them"
    );
    let swap = |word: &String| match word.strip_suffix(session) {
        Some(flag @ ("" | "--session=")) => format!("{flag}{there}"),
        _ => word.clone(),
    };
    let ask = LinkRequest::Run {
        words: words.iter().map(swap).collect(),
        by_agent: engine.memory.caller() != Speaker::User,
    };
    let Printed { out, err, code } = engine.remotes.ask(host, &ask)?;
    let plain = |text: &str| text.replace(|c: char| c.is_control() && !"\n\t".contains(c), "");
    out.lines().try_for_each(|line| style::say(plain(line)))?;
    eprint!("{}", plain(&err));
    if code == 0
        && words
            .iter()
            .any(|word| word == "--to" || word.starts_with("--to="))
    {
        style::warn(format_args!(
            "that folder is on {host}: a handoff stays on its own machine"
        ));
    }
    Ok(Some(code.into()))
}

/// Answers another machine's Freeboard until stdin closes. Each question has a thread, so a long
/// audit delays nothing.
pub fn serve(engine: &Engine) -> Result<()> {
    // A login script may have left a line unfinished.
    style::say("")?;
    send(&json!(Greeting::now()).to_string());
    let server = Arc::new(Server {
        engine: engine.clone(),
        monitor: OnceLock::new(),
    });
    for line in std::io::stdin().lock().lines() {
        let question =
            serde_json::from_str(&line?).context("`serve` is for another Freeboard to run")?;
        let server = server.clone();
        std::thread::spawn(move || server.reply_to(question));
    }
    Ok(())
}

/// The end of a link that has the sessions.
struct Server {
    engine: Engine,
    /// It starts when the other machine asks to watch.
    monitor: OnceLock<Monitor>,
}

impl Server {
    fn reply_to(&self, Question { id, ask }: Question) {
        let scanner = &self.engine.scanner;
        let answer = match LinkRequest::deserialize(&ask) {
            Ok(LinkRequest::Ping) => Ok(Value::Null),
            Ok(LinkRequest::Survey(flags)) => Ok(json!(scanner.survey(without_remotes(flags)))),
            Ok(LinkRequest::Watch(flags)) => {
                let tell = move |snapshot: &Snapshot| send(&Reply::line(id, Ok(json!(snapshot))));
                self.monitor
                    .get_or_init(|| Monitor::start(scanner.clone(), without_remotes(flags), tell));
                return;
            }
            Ok(LinkRequest::Run { words, by_agent }) => {
                run_here(&self.engine, &words, by_agent).map(|printed| json!(printed))
            }
            Err(_) => self.answer_about_session(&ask),
        };
        send(&Reply::line(id, answer));
    }

    fn answer_about_session(&self, ask: &Value) -> Result<Value> {
        let request = SessionRequest::deserialize(ask)
            .ok()
            .context("this cannot be done from another machine")?;
        let api = Api {
            engine: &self.engine,
            monitor: self.monitor.get(),
        };
        request.answer(api, &self.engine)
    }
}

/// A remote does not follow its own remotes, since one of them may be the machine that is asking.
fn without_remotes(flags: Flags) -> Flags {
    Flags {
        local: true,
        ..flags
    }
}

/// Writes one line to the other machine, and ends the program once that has gone.
fn send(line: &str) {
    if writeln!(std::io::stdout().lock(), "{line}").is_err() {
        std::process::exit(0);
    }
}

fn run_here(engine: &Engine, words: &[String], by_agent: bool) -> Result<Printed> {
    let mut command = Command::new(&engine.context.program);
    // An agent's pin is its own note on any machine.
    command.envs(by_agent.then_some((Agent::DEFAULT.profile().session_variable, "remote")));
    let output = command.args(words).stdin(Stdio::null()).output()?;
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    let code = output
        .status
        .code()
        .and_then(|code| code.try_into().ok())
        .unwrap_or(FAILED);
    Ok(Printed {
        out: text(&output.stdout),
        err: text(&output.stderr),
        code,
    })
}
