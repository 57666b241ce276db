//! Which sessions a command's flags choose.

use anyhow::Result;
use freeboard_engine::{Engine, Intent, Scope};

/// Every session with `all`, this repository's with `project`, and otherwise one.
pub fn chosen(engine: &Engine, all: bool, project: bool, session: Option<&str>) -> Result<Scope> {
    if all {
        Ok(Scope::All)
    } else if project {
        Ok(Scope::Repository(engine.context.cwd.clone()))
    } else {
        let transcript = engine.sessions.locate(session, Intent::Read)?;
        Ok(Scope::Session(transcript))
    }
}
