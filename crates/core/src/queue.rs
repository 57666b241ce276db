//! Queues that keep only their latest items.

use std::collections::VecDeque;

/// Adds an item, and drops the oldest if the queue already holds `most`.
pub fn push_bounded<T>(queue: &mut VecDeque<T>, item: T, most: usize) {
    if queue.len() >= most {
        queue.pop_front();
    }
    queue.push_back(item);
}
