//! One thing worth doing before compacting.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::text::{counted, one_line};

/// How many examples a chore gives.
const NAMED: usize = 5;
/// The most characters that an example takes.
const EXAMPLE_CHARS: usize = 160;

/// Things of one kind that are worth seeing to before a compaction, such as open tasks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Chore {
    /// How many there are, and of what: `3 open tasks`.
    pub title: String,
    /// The first few of them.
    pub examples: Vec<String>,
    /// How many there are.
    pub count: usize,
}

impl Chore {
    /// A chore for `count` things, or `None` for none. Its title is the count, the noun and `rest`.
    pub fn new(texts: &[String], count: usize, noun: &str, rest: &str) -> Option<Self> {
        let examples = texts
            .iter()
            .take(NAMED)
            .map(|text| one_line(text, EXAMPLE_CHARS))
            .collect();
        (count > 0).then(|| Self {
            title: counted(count, noun) + rest,
            examples,
            count,
        })
    }
}
