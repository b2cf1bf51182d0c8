//! Tells the checker how a queue's commands are ordered. Nothing here runs unless it is on.

use super::{Queue, Ticket};
use crate::check::{self, BufferUse, CheckedCommand, Follows};
use crate::executor::{Command, QueueState};
use crate::{Result, Scope};
use kernel_check::order::{self, Point};
use std::sync::Arc;

fn number(queue: &Arc<QueueState>) -> usize {
    Arc::as_ptr(queue).addr()
}

/// Notes that the host knows a queue's commands up to `ticket` to be done.
#[cold]
pub(super) fn observe(queue: &Arc<QueueState>, ticket: u64) {
    order::observe(Point::Through(number(queue), ticket));
}

impl Queue {
    /// Has the checker take all that `submit` gives this queue as one command, whose kernel uses
    /// `buffers`.
    #[cold]
    pub fn as_one_command<T>(
        &self,
        follows: Follows,
        buffers: Vec<BufferUse>,
        submit: impl FnOnce() -> T,
    ) -> T {
        let (own, before) = (number(&self.state), self.last());
        let is_in_order = follows != Follows::Dependencies || !self.state.runner.is_blocking;
        let mut after = check::take_awaited();
        after.extend(is_in_order.then_some(Point::Through(own, u64::MAX)));
        if follows == Follows::Unknown {
            order::observe_all();
        }
        let order = kernel_check::Command::new(&after);
        let command = CheckedCommand { order: Arc::clone(&order), buffers };
        let result = check::within(Some(Arc::new(command)), submit);
        if !is_in_order && self.last() == before {
            // Other commands name this one by its ticket. If it gets none, they follow too much.
            if self.defer(Command::Prefetch { address: 0, size: 0 }, &[]).is_err() {
                order::observe_all();
            }
        }
        if follows != Follows::Unknown {
            order.enter(own, self.last().0, is_in_order);
        }
        result
    }

    /// Adds a launch or a transfer to the backlog, with what the checker knows of it.
    #[cold]
    pub(super) fn defer_checked(&self, command: Command, payload: &[u8]) -> Result<Ticket> {
        let defer = || match check::current() {
            Some(checked) => self.defer(Command::Checked(checked, Box::new(command)), payload),
            None => self.defer(command, payload),
        };
        match check::current() {
            Some(_) => defer(),
            None => self.as_one_command(Follows::Queue, Vec::new(), defer),
        }
    }

    /// Precedes a wait of this queue for `other`.
    #[cold]
    pub(super) fn note_dependency(&self, other: &Self, ticket: u64) {
        let (own, point) = (number(&self.state), Point::At(number(&other.state), ticket));
        check::await_point(point);
        // Any thread may submit the next command. A command of no effect carries the order to it.
        if !Arc::ptr_eq(&self.state, &other.state) {
            kernel_check::Command::new(&[point]).enter(own, self.last().0, true);
        }
    }

    #[cold]
    pub(super) fn observe_wait(&self, scope: Scope, ticket: u64) {
        let point = if scope == Scope::Queue { Point::Through } else { Point::At };
        order::observe(point(number(&self.state), ticket));
    }
}
