//! Compacting on the user's terms: a checkpoint, a ready command, and what is worth doing first.

mod checkpoint;
mod git;

pub use self::checkpoint::Checkpoint;
pub use self::git::GitStatus;
