//! Both ends of a remote: `freeboard serve`, and a command whose session is on another machine.

use std::io::{BufRead, Write};
use std::process::{Command, ExitCode, Stdio};
use std::sync::{Arc, OnceLock};

use anyhow::{Context as _, Result, ensure};
use freeboard_engine::remote::{Ask, Greeting, Printed, Question, Reply};
use freeboard_engine::{Agent, Engine, Flags, Intent, Memory, Monitor, Scope};
use freeboard_memory::Speaker;
use serde::Serialize;
use serde_json::{Value, json};

use crate::style;

/// Runs the command on the remote that `session` names, if it names one, and prints what it printed there.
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
    let ask = Ask::Run {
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

/// Answers another machine's Freeboard until stdin closes. Each question has a thread, so a long audit delays nothing.
pub fn serve(engine: &Engine) -> Result<()> {
    // A login script may have left a line unfinished.
    style::say("")?;
    send(&Greeting::now());
    let monitor = Arc::new(OnceLock::new());
    for line in std::io::stdin().lock().lines() {
        let Question { id, ask } =
            serde_json::from_str(&line?).context("`serve` is for another Freeboard to run")?;
        let (engine, monitor) = (engine.clone(), monitor.clone());
        std::thread::spawn(move || {
            let answer = match serde_json::from_value(ask) {
                Ok(Ask::Watch(flags)) => {
                    let tell = move |snapshot: &_| {
                        send(&Reply {
                            id,
                            answer: Ok(json!(snapshot)),
                        })
                    };
                    monitor.get_or_init(|| {
                        Monitor::start(
                            engine.scanner,
                            Flags {
                                local: true,
                                ..flags
                            },
                            tell,
                        )
                    });
                    return;
                }
                Ok(ask) => {
                    answer(&engine, ask, monitor.get()).map_err(|error| format!("{error:#}"))
                }
                Err(_) => Err("this cannot be done from another machine".into()),
            };
            send(&Reply { id, answer });
        });
    }
    Ok(())
}

fn send(message: &impl Serialize) {
    if writeln!(std::io::stdout().lock(), "{}", json!(message)).is_err() {
        std::process::exit(0);
    }
}

fn answer(engine: &Engine, ask: Ask, monitor: Option<&Monitor>) -> Result<Value> {
    let Engine {
        sessions,
        memory,
        compactor,
        ..
    } = engine;
    let at = |session: &str| sessions.locate(Some(session), Intent::Read);
    // The effect of a change is sent before its answer.
    let changed = |answer: Value| {
        monitor.map(Monitor::check_now);
        answer
    };
    Ok(match ask {
        Ask::Ping | Ask::Watch(_) => Value::Null,
        Ask::Survey(flags) => json!(engine.scanner.survey(Flags {
            local: true,
            ..flags
        })),
        Ask::Run { words, by_agent } => json!(run_here(engine, &words, by_agent)?),
        Ask::Mute { id, muted } => changed(json!(sessions.mute(&id, muted)?)),
        Ask::SetTrigger { id, trigger } => changed(json!(sessions.set_trigger(&id, trigger)?)),
        Ask::Timeline { session } => json!(sessions.timeline(&at(&session)?)?),
        Ask::Explain { session } => json!(sessions.explain(&at(&session)?, Flags::default())?),
        Ask::RequestCompaction { session } => changed(json!(compactor.request(&at(&session)?)?)),
        Ask::Prepare { session } => json!(engine.preparer.prepare(&at(&session)?)?),
        Ask::CancelCompact { session } => changed(json!(compactor.cancel(&at(&session)?)?)),
        Ask::SetAutopilot { session, on } => {
            changed(json!(compactor.set_autopilot(&at(&session)?, Some(on))?))
        }
        Ask::Review { session } => json!(memory.review(&at(&session)?)?),
        Ask::State { session } => json!(memory.working_state(&at(&session)?)?),
        Ask::Handoff { session } => json!(memory.handoff(&at(&session)?)?.markdown),
        Ask::SaveHandoff { session } => json!(memory.save_handoff(&at(&session)?)?.path),
        Ask::Recall { session, query } => {
            json!(
                engine
                    .search
                    .find(&Scope::Session(at(&session)?), &query, Ask::EXCERPTS)?
            )
        }
        Ask::Conversation { session, anchor } => {
            json!(engine.conversations.page(&at(&session)?, anchor)?)
        }
        Ask::ConversationName { session } => {
            json!(sessions.status(&at(&session)?)?.map(|view| view.name()))
        }
        Ask::Entry { session, line } => json!(engine.conversations.entry(&at(&session)?, line)?),
        Ask::PinText {
            session,
            text,
            kind,
        } => changed(json!(memory.pin(
            &at(&session)?,
            &text,
            kind,
            Speaker::User
        )?)),
        Ask::Pin {
            session,
            item,
            pinned: true,
        } => changed(json!(memory.pin_item(&at(&session)?, &item)?)),
        Ask::Pin { session, item, .. } => {
            changed(json!(memory.unpin(&at(&session)?, &item, Speaker::User)?))
        }
        Ask::Dismiss {
            session,
            item,
            reason: Some(reason),
        } => changed(json!(memory.dismiss(
            &at(&session)?,
            &item,
            reason,
            Speaker::User
        )?)),
        Ask::Dismiss { session, item, .. } => {
            changed(json!(memory.undismiss(&at(&session)?, &item)?))
        }
        Ask::Promote {
            session,
            item,
            apply,
        } => {
            let action = if apply {
                Memory::promote
            } else {
                Memory::promotion
            };
            json!(action(memory, &at(&session)?, &item)?)
        }
    })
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
        .unwrap_or(2);
    Ok(Printed {
        out: text(&output.stdout),
        err: text(&output.stderr),
        code,
    })
}
