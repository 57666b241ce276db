//! The logs of the hooks and the tray app, neither of which has a terminal. They hold no transcript
//! text.

use std::io;
use std::path::PathBuf;

use freeboard_core::text::one_line;
use jiff::Timestamp;

use crate::context::Context;
use crate::files::{append_line, read_text};

/// Past this size a log is renamed to `<name>.old` and starts again.
pub(crate) const LOG_BYTES: u64 = 256 << 10;
const LINE_CHARS: usize = 500;

/// One log file.
#[derive(Clone, Debug)]
pub struct Log {
    /// Where it lies.
    pub path: PathBuf,
}

impl Log {
    pub(crate) fn hooks(context: &Context) -> Self {
        Self {
            path: context.data.join("hooks.log"),
        }
    }

    /// The tray app's log.
    pub fn tray(context: &Context) -> Self {
        Self {
            path: context.data.join("tray.log"),
        }
    }

    /// Adds one line that starts with the time. A failure is ignored, since there is nowhere left
    /// to report it.
    pub(crate) fn append(&self, text: &str) {
        append_line(
            &self.path,
            &format!("{:.0} {}", Timestamp::now(), one_line(text, LINE_CHARS)),
            LOG_BYTES,
        )
        .ok();
    }

    /// The last line, if it was written after `since`.
    pub(crate) fn last_line(&self, since: Timestamp) -> Option<String> {
        let line = read_text(&self.path).ok()?.lines().next_back()?.to_owned();
        let time: Timestamp = line.split(' ').next()?.parse().ok()?;
        (time > since).then_some(line)
    }
}

/// Each write becomes one line, which suits `tracing`: it writes a whole event at once.
impl io::Write for &Log {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.append(&String::from_utf8_lossy(bytes));
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
