//! Codex loads one instruction file from each folder, and only so many bytes of them.

use super::PROFILE;
use super::knobs::{FALLBACK_NAMES, INSTRUCTION_BYTES, Levels};
use crate::{ClientInProject, InstructionFile, Settings};

/// It takes the place of AGENTS.md.
const OVERRIDE: &str = "AGENTS.override.md";
/// What is loaded unless a setting says otherwise.
const DEFAULT_BYTES: u64 = 32 << 10;

pub fn file(client: ClientInProject, settings: &mut Settings) -> InstructionFile {
    let levels = Levels::read(client.root, &client.cwd.to_string_lossy(), settings);
    // A project's own settings can name a fallback, and must not lead a write out of its folder.
    let is_plain_name = |name: &&str| !name.contains(['/', '\\', ':']);
    let fallbacks = levels.get(FALLBACK_NAMES).map_or("", |(names, _)| names);
    let name = [OVERRIDE, PROFILE.instruction_file]
        .into_iter()
        .chain(fallbacks.lines().filter(is_plain_name))
        .find(|name| client.top.join(name).is_file())
        .unwrap_or(PROFILE.instruction_file);
    let bytes = levels
        .get(INSTRUCTION_BYTES)
        .and_then(|(bytes, _)| bytes.parse().ok());
    InstructionFile {
        limit: Some((bytes.unwrap_or(DEFAULT_BYTES), INSTRUCTION_BYTES)),
        ..InstructionFile::at(client.top.join(name))
    }
}
