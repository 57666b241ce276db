//! Changes the file from which a client loads a project's rules.

use anyhow::{Result, bail};
use freeboard_agents::InstructionFile;
use freeboard_core::text::grouped;

use crate::files::Change;

/// Plans `edit`, and refuses it where the client would not load the result whole.
pub(crate) fn plan(
    file: &InstructionFile,
    edit: impl FnOnce(&str) -> Result<String>,
) -> Result<Change> {
    let change = Change::plan(&file.path, |text| {
        edit(if text.is_empty() { &file.opening } else { text })
    })?;
    if let Some((limit, setting)) = file.limit
        && change.size_after() > limit
    {
        bail!(
            "the agent loads only the first {} bytes of {}, and with this it would have {}; \
             shorten it, or raise `{setting}`",
            grouped(limit),
            file.name(),
            grouped(change.size_after())
        );
    }
    Ok(change)
}
