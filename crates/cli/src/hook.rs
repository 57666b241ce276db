//! `freeboard hook`. Whatever happens, it exits 0 in time, with valid output or none.

use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::{Command, Stdio};
use std::sync::Mutex;
use std::thread::{Builder, sleep};
use std::time::Duration;

use anyhow::{Result, anyhow};
use freeboard_engine::{Agent, Context, Engine, HookArgs, Hooks};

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
    let answer = || -> Result<()> {
        if let Some(arguments) = hooks.answer(args, std::io::stdin().lock(), &print)? {
            print(
                &args
                    .protocol()
                    .command_output(&run_command(arguments)?, None),
            );
        }
        Ok(())
    };
    // A panic has been logged already.
    if let Ok(Err(fault)) = catch_unwind(AssertUnwindSafe(answer)) {
        hooks.log_fault(&fault);
    }
}

fn print(answer: &str) {
    let _printing = PRINTING.lock();
    writeln!(std::io::stdout(), "{answer}").ok();
}

/// Ends the process if the work overruns. The work itself stays on the main thread, where it starts
/// sooner.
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

/// Runs `freeboard` for a slash command, and gives its output.
fn run_command(arguments: Vec<String>) -> Result<String> {
    let mut command = Command::new(std::env::current_exe()?);
    // The user typed it, so it must not pass for a command from the agent's shell.
    for name in Agent::ALL
        .iter()
        .flat_map(|agent| agent.profile().own_variables())
    {
        command.env_remove(name);
    }
    let output = command.args(arguments).stdin(Stdio::null()).output()?;
    let printed = [output.stdout, output.stderr].concat();
    Ok(String::from_utf8_lossy(&printed).trim().into())
}
