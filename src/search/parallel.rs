//! Tries several inputs at once, with results that do not depend on the number of threads.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::util::IsCancelled;

/// Works on several items at once, with a thread for each of `workers`. Returns what one thread
/// would: the results in order, up to the first for which `is_last` holds.
pub fn map_until<W: Send, T: Sync, R: Send + Sync>(
    workers: &mut [W],
    items: &[T],
    work: impl Fn(&mut W, &T, IsCancelled<'_>) -> R + Sync,
    is_last: impl Fn(&R) -> bool + Sync,
) -> Vec<R> {
    let results: Vec<OnceLock<R>> = items.iter().map(|_| OnceLock::new()).collect();
    let (next, end) = (AtomicUsize::new(0), AtomicUsize::new(items.len()));
    let take_items = |worker: &mut W| loop {
        let index = next.fetch_add(1, Ordering::Relaxed);
        let is_needless = || index >= end.load(Ordering::Relaxed);
        if is_needless() {
            return;
        }
        if is_last(results[index].get_or_init(|| work(worker, &items[index], &is_needless))) {
            end.fetch_min(index + 1, Ordering::Relaxed);
        }
    };
    std::thread::scope(|scope| {
        let mut workers = workers.iter_mut().take(items.len());
        let own = workers.next();
        for worker in workers {
            // With fewer threads than asked for, the work only takes longer.
            let _ = std::thread::Builder::new().spawn_scoped(scope, || take_items(worker));
        }
        own.map(take_items);
    });
    results.into_iter().take(end.into_inner()).map_while(OnceLock::into_inner).collect()
}
