//! The edges of a graph, and those that buffers imply.

use crate::buffer::Requirement;
use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap, HashSet};

/// The edges among nodes that are numbered from 0. Each list is in the order of its edges' making.
#[derive(Clone, Default)]
pub struct Edges {
    pub predecessors: Vec<Vec<usize>>,
    pub successors: Vec<Vec<usize>>,
}

impl Edges {
    /// Adds a node that follows `after`, and returns its number.
    pub fn add_node(&mut self, after: impl IntoIterator<Item = usize>) -> usize {
        let (node, mut seen) = (self.predecessors.len(), HashSet::new());
        let after: Vec<_> = after.into_iter().filter(|earlier| seen.insert(*earlier)).collect();
        after.iter().for_each(|&earlier| self.successors[earlier].push(node));
        self.predecessors.push(after);
        self.successors.push(Vec::new());
        node
    }

    pub fn add(&mut self, from: usize, to: usize) {
        if !self.predecessors[to].contains(&from) {
            self.predecessors[to].push(from);
            self.successors[from].push(to);
        }
    }

    /// Makes each of `nodes` follow the one before it.
    pub fn chain(&mut self, nodes: impl IntoIterator<Item = usize>) {
        nodes.into_iter().reduce(|from, to| {
            self.add(from, to);
            to
        });
    }

    pub fn roots(&self) -> impl Iterator<Item = usize> {
        (0..self.predecessors.len()).filter(|&node| self.predecessors[node].is_empty())
    }

    pub fn leaves(&self) -> impl Iterator<Item = usize> {
        (0..self.successors.len()).filter(|&node| self.successors[node].is_empty())
    }

    /// Whether `to` is `from`, or follows it by any path.
    pub fn reaches(&self, from: usize, to: usize) -> bool {
        let (mut pending, mut seen) = (vec![from], HashSet::from([from]));
        while let Some(node) = pending.pop() {
            pending.extend(self.successors[node].iter().filter(|&&next| seen.insert(next)));
        }
        seen.contains(&to)
    }

    /// The nodes, each after its predecessors. Where there is a choice, those that are not
    /// `is_put_off` come first, and then lower numbers. Nodes in or behind a cycle are left out.
    pub fn sorted(&self, is_put_off: impl Fn(usize) -> bool) -> Vec<usize> {
        let key = |node| Reverse((is_put_off(node), node));
        let mut unmet: Vec<_> = self.predecessors.iter().map(Vec::len).collect();
        let mut ready: BinaryHeap<_> = self.roots().map(key).collect();
        let mut order = Vec::with_capacity(unmet.len());
        while let Some(Reverse((_, node))) = ready.pop() {
            order.push(node);
            for &next in &self.successors[node] {
                unmet[next] -= 1;
                ready.extend((unmet[next] == 0).then(|| key(next)));
            }
        }
        order
    }
}

/// For each buffer, the nodes that a later use of it may have to follow: its readers, and its
/// writers.
#[derive(Default)]
pub struct BufferUsers(HashMap<usize, [Vec<(Requirement, usize)>; 2]>);

impl BufferUsers {
    /// The nodes that a command with these requirements must follow, in order.
    pub fn conflicts(&self, requirements: &[Requirement]) -> Vec<usize> {
        let mut nodes = Vec::new();
        for new in requirements {
            let Some(users) = self.0.get(&new.storage_id()) else { continue };
            let rivals = users[usize::from(!new.writes())..].iter().flatten();
            nodes.extend(rivals.filter(|(old, _)| old.overlaps(new)).map(|(_, node)| node));
        }
        nodes.sort_unstable();
        nodes.dedup();
        nodes
    }

    pub fn add(&mut self, requirements: &[Requirement], node: usize) {
        for new in requirements {
            let users = self.0.entry(new.storage_id()).or_default();
            if new.writes() {
                users.iter_mut().for_each(|users| users.retain(|(old, _)| !new.covers(old)));
            }
            users[usize::from(new.writes())].push((new.clone(), node));
        }
    }
}
