//! One thing worth doing before compacting.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::text::{counted, one_line};

const NAMED: usize = 5;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Chore {
    /// `3 open tasks`.
    pub title: String,
    /// The first few of them.
    pub examples: Vec<String>,
    pub count: usize,
}

impl Chore {
    /// `None` where there are none. The title is the count, the noun and `rest`.
    pub fn new(texts: &[String], count: usize, noun: &str, rest: &str) -> Option<Self> {
        let examples = texts
            .iter()
            .take(NAMED)
            .map(|text| one_line(text, 160))
            .collect();
        (count > 0).then(|| Self {
            title: counted(count, noun) + rest,
            examples,
            count,
        })
    }
}
