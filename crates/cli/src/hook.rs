//! `freeboard hook`. Whatever happens, it exits 0 in time, with valid output or none.

use std::io::Write;
use std::sync::mpsc;
use std::time::Duration;

use anyhow::anyhow;
use freeboard_engine::{Context, Engine};

/// With a fifth of a second for the log, this keeps the promise of two.
const TIME_LIMIT: Duration = Duration::from_millis(1_600);
const LOG_LIMIT: Duration = Duration::from_millis(200);

pub fn run() {
    let Ok(engine) = Context::from_process().map(Engine::new) else { return };
    let logger = engine.clone();
    // The message could quote a transcript, so only the place is logged.
    std::panic::set_hook(Box::new(move |panic| {
        logger.log_hook_fault(&anyhow!(
            "it crashed at {}",
            panic.location().map(ToString::to_string).unwrap_or_default()
        ));
    }));
    let worker = engine.clone();
    let fault = match within(TIME_LIMIT, move || worker.hook(std::io::stdin().lock())) {
        Ok(Ok(output)) => return output.into_iter().for_each(|text| _ = writeln!(std::io::stdout(), "{text}")),
        Ok(Err(error)) => error,
        Err(mpsc::RecvTimeoutError::Timeout) => {
            anyhow!("it ran out of time, waiting for its input, a lock or the disk")
        }
        Err(mpsc::RecvTimeoutError::Disconnected) => return,
    };
    within(LOG_LIMIT, move || engine.log_hook_fault(&fault)).ok();
}

/// Work that overruns is left behind, and ends with the process.
fn within<T: Send + 'static>(
    limit: Duration,
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T, mpsc::RecvTimeoutError> {
    let (sender, receiver) = mpsc::channel();
    std::thread::Builder::new().spawn(move || sender.send(work()).ok()).ok();
    receiver.recv_timeout(limit)
}
