//! The queues whose asynchronous errors `event::wait_and_throw` reports besides its own queue's.
//!
//! SYCL asks for at least those of the event's dependencies. A queue remembers every queue that
//! it has depended on, which costs an event nothing.

use crate::schedule::Scheduler;
use offload_rt::sync::lock;
use std::collections::HashSet;
use std::sync::{Arc, Mutex, Weak};

/// Only its queue owns it, since a handler must not be called once its queue has ended.
pub struct Upstream {
    own: Arc<Scheduler>,
    earlier: Mutex<Vec<Weak<Self>>>,
}

impl Upstream {
    pub fn of(scheduler: &Arc<Scheduler>) -> Arc<Self> {
        Arc::new(Self { own: Arc::clone(scheduler), earlier: Mutex::default() })
    }

    #[inline]
    pub fn add(&self, other: &Weak<Self>) {
        if std::ptr::eq(self, other.as_ptr()) {
            return;
        }
        let mut earlier = lock(&self.earlier);
        if !earlier.iter().any(|known| known.ptr_eq(other)) {
            earlier.retain(|known| known.strong_count() > 0);
            earlier.push(other.clone());
        }
    }

    /// The other queues that this one has depended on, directly or not.
    pub fn schedulers(self: Arc<Self>) -> Vec<Arc<Scheduler>> {
        let mut seen = HashSet::from([Arc::as_ptr(&self)]);
        let (mut found, mut next) = (vec![self], 0);
        while let Some(queue) = found.get(next) {
            let mut earlier = lock(&queue.earlier).clone();
            earlier.retain(|each| seen.insert(each.as_ptr()));
            found.extend(earlier.iter().filter_map(Weak::upgrade));
            next += 1;
        }
        found[1..].iter().map(|queue| Arc::clone(&queue.own)).collect()
    }
}
