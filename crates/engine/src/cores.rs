//! Spreads work on many sessions over the processor's cores.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use anyhow::{Context as _, Result};

/// Each thread holds its longest line, and the disk is the limit long before this.
const MOST_THREADS: usize = 12;

/// Runs `work` once on each core, and gives what each run gave.
pub fn on_all_cores<T: Send>(work: impl Fn() -> T + Sync) -> Result<Vec<T>> {
    let threads = thread::available_parallelism()
        .map_or(1, usize::from)
        .min(MOST_THREADS);
    let outcomes: Vec<_> = thread::scope(|scope| {
        let workers: Vec<_> = (0..threads).map(|_| scope.spawn(&work)).collect();
        workers
            .into_iter()
            .map(|worker| worker.join().ok())
            .collect()
    });
    outcomes
        .into_iter()
        .collect::<Option<_>>()
        .context("reading the sessions met an internal error")
}

/// Gives each item to `add` on some core. Each core has a total of its own, and all are returned.
pub fn fold<I: Sync, T: Default + Send>(
    items: &[I],
    add: impl Fn(&mut T, &I) + Sync,
) -> Result<Vec<T>> {
    let next = AtomicUsize::new(0);
    on_all_cores(|| {
        let mut total = T::default();
        while let Some(item) = items.get(next.fetch_add(1, Ordering::Relaxed)) {
            add(&mut total, item);
        }
        total
    })
}

/// What `work` gives for each item, in no fixed order.
pub fn map<I: Sync, T: Send>(items: &[I], work: impl Fn(&I) -> T + Sync) -> Result<Vec<T>> {
    let lists = fold(items, |list: &mut Vec<T>, item| list.push(work(item)))?;
    Ok(lists.into_iter().flatten().collect())
}
