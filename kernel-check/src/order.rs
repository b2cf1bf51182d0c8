//! Which commands the program has ordered, whatever order they happen to run in.
//!
//! The *window* holds the latest commands that the host has not seen to be done. A new command
//! follows all others, and those in the window that it depends on. So to leave a command out of the
//! window can only hide a mistake, and never invents one.

use crate::lock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Mutex};

const WINDOW_LENGTH: usize = 64;

/// One command's place among the others.
pub struct Command {
    pub(crate) number: u64,
    /// The earlier commands that it does not follow, in rising order.
    unordered: Vec<u64>,
    /// Whether a later one does not follow it.
    is_overtaken: AtomicBool,
    /// Whether it has been in the window.
    is_entered: AtomicBool,
}

/// A ticket of a queue, which is known by any number of its own.
#[derive(Clone, Copy)]
pub enum Point {
    /// The command that ends with this ticket.
    At(usize, u64),
    /// All commands up to this ticket.
    Through(usize, u64),
}

struct Entry {
    queue: usize,
    ticket: u64,
    is_in_order: bool,
    command: Arc<Command>,
}

#[derive(Default)]
struct Window(Vec<Entry>);

static WINDOW: Mutex<Window> = Mutex::new(Window(Vec::new()));

pub(crate) fn next_number() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Relaxed)
}

impl Command {
    /// A command that follows `after`.
    pub fn new(after: &[Point]) -> Arc<Self> {
        lock(&WINDOW).begin(after)
    }

    fn is_or_follows(&self, other: &Self) -> bool {
        other.number <= self.number && self.unordered.binary_search(&other.number).is_err()
    }

    pub(crate) fn is_unordered_with(&self, other: &Self) -> bool {
        !self.is_or_follows(other) && !other.is_or_follows(self)
    }

    /// Whether any command is unordered with it, or yet may be.
    pub(crate) fn may_have_rivals(&self) -> bool {
        let window = lock(&WINDOW);
        let is_listed = || window.0.iter().any(|entry| entry.command.number == self.number);
        let is_open = !self.is_entered.load(Relaxed) || is_listed();
        is_open || !self.unordered.is_empty() || self.is_overtaken.load(Relaxed)
    }

    /// Notes that it ends with this ticket of a queue, and whether it follows all before it there.
    pub fn enter(self: Arc<Self>, queue: usize, ticket: u64, is_in_order: bool) {
        lock(&WINDOW).enter(Entry { queue, ticket, is_in_order, command: self });
    }
}

/// Notes that the host knows `point` to be done.
pub fn observe(point: Point) {
    lock(&WINDOW).observe(point);
}

/// Takes every later command to follow all those so far.
pub fn observe_all() {
    lock(&WINDOW).0.clear();
}

impl Window {
    fn commands_at(&self, point: Point) -> impl Iterator<Item = &Arc<Command>> {
        let (Point::At(queue, ticket) | Point::Through(queue, ticket)) = point;
        let own = move || self.0.iter().filter(move |entry| entry.queue == queue);
        let mut named = own().filter(|entry| entry.ticket == ticket).peekable();
        let is_exact = matches!(point, Point::At(..))
            && named.peek().is_some()
            && named.all(|entry| !entry.is_in_order);
        let first = if is_exact { ticket } else { 0 };
        own().filter(move |entry| (first..=ticket).contains(&entry.ticket)).map(|it| &it.command)
    }

    fn begin(&self, after: &[Point]) -> Arc<Command> {
        let before: Vec<_> = after.iter().flat_map(|point| self.commands_at(*point)).collect();
        let is_free = |it: &&Entry| !before.iter().rev().any(|c| c.is_or_follows(&it.command));
        let mut unordered = Vec::new();
        for Entry { command, .. } in self.0.iter().filter(is_free) {
            command.is_overtaken.store(true, Relaxed);
            unordered.push(command.number);
        }
        unordered.sort_unstable();
        Arc::new(Command {
            number: next_number(),
            unordered,
            is_overtaken: false.into(),
            is_entered: false.into(),
        })
    }

    fn enter(&mut self, entry: Entry) {
        if self.0.len() == WINDOW_LENGTH {
            self.0.remove(0);
        }
        entry.command.is_entered.store(true, Relaxed);
        self.0.push(entry);
    }

    fn observe(&mut self, point: Point) {
        let done: Vec<_> = self.commands_at(point).cloned().collect();
        self.0.retain(|entry| !done.iter().rev().any(|each| each.is_or_follows(&entry.command)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn submit(window: &mut Window, queue: usize, ticket: u64, after: &[Point]) -> Arc<Command> {
        let command = window.begin(after);
        window.enter(Entry { queue, ticket, is_in_order: false, command: command.clone() });
        command
    }

    #[test]
    fn dependencies_and_waits_order_just_what_they_reach() {
        let window = &mut Window::default();
        let [first, second] = [1, 2].map(|ticket| submit(window, 0, ticket, &[]));
        let third = submit(window, 1, 1, &[Point::At(0, 2)]);
        assert!(first.is_unordered_with(&second) && third.is_unordered_with(&first));
        assert!(!third.is_unordered_with(&second));

        window.observe(Point::At(1, 1));
        let fourth = submit(window, 2, 1, &[]);
        assert!(fourth.is_unordered_with(&first) && !fourth.is_unordered_with(&second));
        assert!(!submit(window, 2, 2, &[Point::Through(0, 2)]).is_unordered_with(&first));
    }

    #[test]
    fn what_leaves_the_window_counts_as_ordered() {
        let window = &mut Window::default();
        let all = Vec::from_iter((0..100).map(|ticket| submit(window, 0, ticket, &[])));
        assert!(!all[99].is_unordered_with(&all[0]) && all[99].is_unordered_with(&all[98]));
    }
}
