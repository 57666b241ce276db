//! Tools and conventions of which a project uses one, so that choosing another replaces the first without naming it.

use super::words::{Cues, NEGATIONS, Stem, Word};

static FAMILIES: [Cues; 8] = [
    Cues::new("npm|pnpm|yarn|bun"),
    Cues::new("pip|uv|poetry|pipenv"),
    Cues::new("maven|gradle"),
    Cues::new("jest|vitest|mocha"),
    Cues::new("pytest|unittest"),
    Cues::new("docker|podman"),
    Cues::new("tabs|spaces"),
    Cues::new("single quotes|double quotes"),
];

/// The member of a family that a sentence speaks for.
pub(super) struct Pick {
    family: usize,
    member: Stem,
    /// The sentence's words without any of that family.
    pub rest: Vec<Word>,
}

impl Pick {
    /// `favoured` is the start of `words`, before anything that the sentence turns down.
    pub fn among(words: &[Word], favoured: &[Word]) -> Option<Self> {
        let mut named = (0..favoured.len()).take_while(|at| !NEGATIONS.open(&favoured[*at..])).filter_map(|at| {
            FAMILIES.iter().position(|family| family.open(&favoured[at..])).map(|family| (family, favoured[at].stem))
        });
        let (family, member) = named.next().filter(|_| named.next().is_none())?;
        Some(Self { family, member, rest: FAMILIES[family].without(words) })
    }

    pub fn rivals(&self, other: &Self) -> bool {
        self.family == other.family && self.member != other.member
    }
}
