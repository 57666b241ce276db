//! The two validation keys that a project may already have in amplihack's list of considerations.

use anyhow::{Context as _, Result};
use serde::Deserialize;
use serde_norway::Value;

use super::Validation;

/// Where a project keeps that list.
pub const FILE: &str = ".claude/tools/amplihack/considerations.yaml";

/// One entry of the list. Most are another tool's business, so their values may be anything.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Entry {
    id: Value,
    enabled: Value,
    severity: Value,
}

/// Lays the list's entry on compactions, if it has one, over `validation`.
pub fn apply(text: &str, validation: &mut Validation) -> Result<()> {
    let entries: Option<Vec<Entry>> = serde_norway::from_str(text)?;
    let Some(entry) = entries
        .into_iter()
        .flatten()
        .find(|entry| entry.id == "compaction_handling")
    else {
        return Ok(());
    };
    let enabled = match entry.enabled.as_str().map(str::to_lowercase).as_deref() {
        // Python, which that tool is written in, reads these as booleans.
        Some("yes" | "on") => Some(true),
        Some("no" | "off") => Some(false),
        _ => serde_norway::from_value(entry.enabled)
            .ok()
            .context("`enabled` of compaction_handling must be true or false")?,
    };
    let lower_case = entry.severity.as_str().map(str::to_lowercase);
    let severity: Option<_> =
        serde_norway::from_value(lower_case.map_or(entry.severity, Into::into))
            .ok()
            .context("`severity` of compaction_handling must be warning or blocker")?;
    *validation = Validation {
        enabled: enabled.unwrap_or(validation.enabled),
        severity: severity.unwrap_or(validation.severity),
    };
    Ok(())
}
