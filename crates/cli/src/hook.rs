//! `freeboard hook`. Whatever happens, it exits 0 in time, with valid output or none.

use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::{Command, Stdio};
use std::sync::Mutex;
use std::thread::{Builder, sleep};
use std::time::Duration;

use anyhow::{Result, anyhow};
use freeboard_engine::{Agent, Answer, Context, Engine, HookArgs, HookCall, Hooks};

/// With a tenth of a second for the log, this keeps the promise of two.
const TIME_LIMIT: Duration = Duration::from_millis(1_750);
const LOG_LIMIT: Duration = Duration::from_millis(100);

/// Held while the answer is printed, so that the time limit never cuts it short.
static PRINTING: Mutex<()> = Mutex::new(());

pub fn run(args: HookArgs) {
    let Ok(hooks) = Context::from_process().map(Engine::for_hook) else {
        return;
    };
    let logger = hooks.clone();
    // The message could quote a transcript, so only the place is logged.
    std::panic::set_hook(Box::new(move |panic| {
        logger.log_fault(&anyhow!(
            "it crashed at {}",
            panic
                .location()
                .map(ToString::to_string)
                .unwrap_or_default()
        ));
    }));
    watch_the_time(hooks.clone());
    match catch_unwind(AssertUnwindSafe(|| {
        hooks
            .answer(args, std::io::stdin().lock())
            .and_then(carry_out)
    })) {
        Ok(Ok(output)) => {
            let _printing = PRINTING.lock();
            output
                .into_iter()
                .for_each(|text| _ = writeln!(std::io::stdout(), "{text}"));
        }
        Ok(Err(fault)) => hooks.log_fault(&fault),
        Err(_) => {}
    }
}

/// Ends the process if the work overruns. The work itself stays on the main thread, where it starts sooner.
fn watch_the_time(hooks: Hooks) {
    let watch = move || {
        sleep(TIME_LIMIT);
        let _printing = PRINTING.lock();
        let fault = anyhow!("it ran out of time, waiting for its input, a lock or the disk");
        // The disk may be what hangs.
        Builder::new().spawn(move || hooks.log_fault(&fault)).ok();
        sleep(LOG_LIMIT);
        std::process::exit(0)
    };
    Builder::new().spawn(watch).ok();
}

fn carry_out(answer: Answer) -> Result<Option<String>> {
    let arguments = match answer {
        Answer::Print(text) => return Ok(text),
        Answer::Run(arguments) => arguments,
    };
    let mut command = Command::new(std::env::current_exe()?);
    // The user typed it, so it must not pass for a command from the agent's shell.
    Agent::ALL
        .iter()
        .for_each(|agent| _ = command.env_remove(agent.profile().session_variable));
    let output = command.args(arguments).stdin(Stdio::null()).output()?;
    Ok(Some(HookCall::command_output(
        String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).trim(),
    )))
}
