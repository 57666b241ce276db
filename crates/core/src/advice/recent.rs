//! Short memories, which keep the per-tool hook's file small.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use crate::text::stable_hash;

/// Stands for a text that is only ever compared with others.
pub type Mark = u32;

pub fn mark(text: &str) -> Mark {
    let hash = stable_hash(text.as_bytes());
    (hash ^ (hash >> 32)) as Mark
}

/// The last `N` items, oldest first.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recent<T, const N: usize>(VecDeque<T>);

impl<T, const N: usize> Default for Recent<T, N> {
    fn default() -> Self {
        Self(VecDeque::new())
    }
}

impl<T, const N: usize> std::ops::Deref for Recent<T, N> {
    type Target = VecDeque<T>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<T, const N: usize> Recent<T, N> {
    pub fn push(&mut self, item: T) {
        if self.0.len() >= N {
            self.0.pop_front();
        }
        self.0.push_back(item);
    }

    /// Removes the first item that matches.
    pub fn take(&mut self, matches: impl Fn(&T) -> bool) -> Option<T> {
        self.0.remove(self.0.iter().position(matches)?)
    }

    /// Makes `item` the newest, and says whether it was there already.
    pub fn refresh(&mut self, item: T) -> bool
    where
        T: PartialEq,
    {
        let known = self.take(|held| *held == item).is_some();
        self.push(item);
        known
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }
}
