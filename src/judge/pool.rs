//! The worker threads. A job is one program on one problem. It is prepared once, and then its cases
//! run on any worker.

use std::collections::VecDeque;
use std::sync::OnceLock;

use parking_lot::{Condvar, Mutex};

use crate::sandbox::{Session, Worker};
use crate::util::Interrupted;

enum Task {
    Prepare { job: usize },
    Case { job: usize, case: usize },
}

struct Queue {
    next_job: usize,
    preparing: usize,
    /// Prepared jobs, each with the cases that no worker has taken yet.
    ready: VecDeque<(usize, std::ops::Range<usize>)>,
}

struct SharedQueue<'a> {
    case_counts: &'a [usize],
    queue: Mutex<Queue>,
    changed: Condvar,
}

impl SharedQueue<'_> {
    /// Cases come before new builds, so that results arrive in about the order of the jobs.
    fn take(&self) -> Option<Task> {
        let mut queue = self.queue.lock();
        loop {
            if let Some((job, cases)) = queue.ready.front_mut() {
                match cases.next() {
                    Some(case) => return Some(Task::Case { job: *job, case }),
                    None => drop(queue.ready.pop_front()),
                }
            } else if queue.next_job < self.case_counts.len() {
                queue.next_job += 1;
                queue.preparing += 1;
                return Some(Task::Prepare { job: queue.next_job - 1 });
            } else if queue.preparing > 0 {
                self.changed.wait(&mut queue);
            } else {
                return None;
            }
        }
    }
}

/// Queues a job's cases when dropped, so that even a panic leaves no worker waiting for ever.
struct Preparing<'a>(&'a SharedQueue<'a>, usize);

impl Drop for Preparing<'_> {
    fn drop(&mut self) {
        let Self(shared, job) = *self;
        let mut queue = shared.queue.lock();
        queue.preparing -= 1;
        queue.ready.push_back((job, 0..shared.case_counts[job]));
        shared.changed.notify_all();
    }
}

pub fn distribute<P: Send + Sync, O: Send + Sync>(
    session: &Session,
    threads: usize,
    case_counts: &[usize],
    prepare: impl Fn(&mut Worker<'_>, usize) -> P + Sync,
    run_case: impl Fn(&mut Worker<'_>, usize, &P, usize) -> O + Sync,
) -> Result<Vec<(P, Vec<O>)>, Interrupted> {
    let empty_slots = |&count| (OnceLock::new(), (0..count).map(|_| OnceLock::new()).collect());
    let slots: Vec<(OnceLock<P>, Vec<OnceLock<O>>)> = case_counts.iter().map(empty_slots).collect();
    let queue = Mutex::new(Queue { next_job: 0, preparing: 0, ready: VecDeque::new() });
    let shared = SharedQueue { case_counts, queue, changed: Condvar::new() };
    let work = || {
        let mut worker = session.worker();
        while !session.is_interrupted()
            && let Some(task) = shared.take()
        {
            match task {
                Task::Prepare { job } => {
                    let _guard = Preparing(&shared, job);
                    slots[job].0.get_or_init(|| prepare(&mut worker, job));
                }
                Task::Case { job, case } => {
                    let (prepared, outcomes) = &slots[job];
                    let Some(prepared) = prepared.get() else { return };
                    outcomes[case].get_or_init(|| run_case(&mut worker, job, prepared, case));
                }
            }
        }
    };
    std::thread::scope(|scope| {
        for _ in 1..threads.min(case_counts.iter().sum()) {
            // With fewer threads than asked for, the work only takes longer.
            let _ = std::thread::Builder::new().spawn_scoped(scope, work);
        }
        work();
    });
    if session.is_interrupted() {
        return Err(Interrupted);
    }
    let unpack = |(prepared, outcomes): (OnceLock<P>, Vec<OnceLock<O>>)| {
        let outcomes = outcomes.into_iter().map(OnceLock::into_inner).collect::<Option<_>>();
        prepared.into_inner().zip(outcomes)
    };
    slots.into_iter().map(unpack).collect::<Option<_>>().ok_or(Interrupted)
}
