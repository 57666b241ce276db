//! Compacting a session from outside, through a socket of its client's.
//!
//! A client that runs a plugin of Freeboard's needs none of this: the plugin reports, and is told
//! when to compact.

use anyhow::Result;

/// A connection to a running client.
pub trait Control {
    /// `None` where the client does not have the session open.
    fn is_idle(&mut self, session: &str) -> Result<Option<bool>>;

    /// This ends a turn that is under way, so it is only for an idle session.
    fn start_compaction(&mut self, session: &str) -> Result<()>;
}
