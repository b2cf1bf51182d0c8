//! Keeps threads near their data on a machine with several NUMA nodes.
//!
//! The pool's threads are numbered node by node, and a large launch gives them its range in that
//! order. So each node runs one slice of every range, and should hold that slice of every array.

use super::machine::thread_count;
use crate::thread::affinity;
use rustix::thread::{CpuSet, sched_setaffinity};
use std::ops::Range;
use std::path::Path;
use std::sync::LazyLock;
use std::{fs, ptr};

/// The most nodes that Linux supports.
const MAX_NODES: usize = 1024;

struct Node {
    /// Linux's number for it.
    id: usize,
    /// Those of its processors that the process may use.
    processors: CpuSet,
    threads: Range<usize>,
}

/// The nodes over which the pool's threads are divided. There are none if the scheduler is left to
/// place them, and otherwise at least two.
#[derive(Default)]
pub(super) struct Topology {
    nodes: Vec<Node>,
}

pub(super) static TOPOLOGY: LazyLock<Topology> = LazyLock::new(|| {
    let read = |mask| Topology::read(Path::new("/sys/devices/system/node"), mask, thread_count());
    affinity::process().and_then(read).unwrap_or_default()
});

impl Topology {
    /// Divides `threads` among the nodes that `folder` describes, by their processors in `mask`.
    fn read(folder: &Path, mask: &CpuSet, threads: usize) -> Option<Self> {
        let list = |name: &str| parse_list(&fs::read_to_string(folder.join(name)).ok()?);
        let ids = list("online").filter(|ids| ids.len() > 1)?;
        let mut nodes = Vec::new();
        for id in ids {
            let mut processors = CpuSet::new();
            let listed = list(&format!("node{id}/cpulist"))?.into_iter();
            let usable = listed.filter(|cpu| *cpu < CpuSet::MAX_CPU && mask.is_set(*cpu));
            usable.for_each(|cpu| processors.set(cpu));
            nodes.push(Node { id, processors, threads: 0..0 });
        }
        let total: usize = nodes.iter().map(|node| node.processors.count() as usize).sum();
        // A process with few threads shares the machine, and the scheduler knows where there is room.
        if total == 0 || 2 * threads < total {
            return None;
        }
        let (mut counted, mut start) = (0, 0);
        for node in &mut nodes {
            counted += node.processors.count() as usize;
            node.threads = start..(counted * threads).div_ceil(total);
            start = node.threads.end;
        }
        nodes.retain(|node| !node.threads.is_empty());
        (nodes.len() > 1).then_some(Self { nodes })
    }

    /// How many threads each node has, if there are several.
    pub fn threads(&self) -> Option<Vec<usize>> {
        (!self.nodes.is_empty()).then(|| self.nodes.iter().map(|node| node.threads.len()).collect())
    }

    /// The place in [`threads`](Self::threads) of the node that the caller is running on.
    pub fn current(&self) -> usize {
        if self.nodes.is_empty() {
            return 0;
        }
        // SAFETY: it has no preconditions.
        let cpu = unsafe { libc::sched_getcpu() } as usize;
        let holds = |node: &Node| cpu < CpuSet::MAX_CPU && node.processors.is_set(cpu);
        self.nodes.iter().position(holds).unwrap_or(0)
    }

    /// Binds the caller, which is the pool's thread with this number, to its node.
    ///
    /// A node's first thread only starts there. A launch's leader may be on any node, and that
    /// thread can then move to the processor that is left free on the first node.
    pub fn bind(&self, thread: usize) {
        let Some(node) = self.nodes.iter().find(|node| node.threads.contains(&thread)) else {
            return;
        };
        // If the cgroup has lost these processors, the thread keeps its own.
        _ = sched_setaffinity(None, &node.processors);
        if thread == node.threads.start {
            affinity::process().inspect(|all| _ = sched_setaffinity(None, all));
        }
    }

    /// Each node, and the part of `array` that its threads run. The parts begin and end at
    /// multiples of `page`.
    fn slices(
        &self,
        array: Range<usize>,
        page: usize,
    ) -> impl Iterator<Item = (usize, Range<usize>)> {
        let threads = self.nodes.last().map_or(1, |last| last.threads.end);
        let (first, last) = (array.start.next_multiple_of(page), array.end / page * page);
        let boundary = move |thread: usize| {
            let exact = array.start + array.len() / threads * thread;
            ((exact + page / 2) / page * page).max(first).min(last)
        };
        (self.nodes.iter())
            .map(move |node| (node.id, boundary(node.threads.start)..boundary(node.threads.end)))
            .filter(|(_, slice)| !slice.is_empty())
    }

    /// Has each slice of `array` get its pages from its node, whichever thread touches them first,
    /// and says whether any will. A policy that the user has set, as with `numactl`, is left alone.
    pub fn place(&self, array: Range<usize>, page: usize) -> bool {
        if self.nodes.is_empty() || array.len() < self.nodes.len() * page || !has_default_policy() {
            return false;
        }
        self.slices(array, page).filter(|(id, slice)| prefer(slice, Some(*id))).count() > 0
    }

    /// Undoes [`place`](Self::place), since the heap may hand the pages out again.
    pub fn release(&self, array: Range<usize>, page: usize) {
        self.slices(array, page).for_each(|(_, slice)| _ = prefer(&slice, None));
    }
}

/// Parses a list such as `0-3,8`.
pub(super) fn parse_list(text: &str) -> Option<Vec<usize>> {
    let mut numbers = Vec::new();
    for entry in text.trim().split_terminator(',') {
        let (first, last) = entry.split_once('-').unwrap_or((entry, entry));
        numbers.extend(first.parse::<u16>().ok()?.into()..=usize::from(last.parse::<u16>().ok()?));
    }
    Some(numbers)
}

/// The policy of the page at `address`, or else of the calling thread.
fn policy(address: Option<usize>) -> Option<libc::c_int> {
    const OF_ADDRESS: usize = 2;
    let (address, flags) = address.map_or((0, 0), |address| (address, OF_ADDRESS));
    let (mut mode, no_mask) = (0, ptr::null_mut::<libc::c_ulong>());
    // SAFETY: it writes only `mode`.
    let result = unsafe {
        libc::syscall(libc::SYS_get_mempolicy, &raw mut mode, no_mask, 0usize, address, flags)
    };
    (result == 0).then_some(mode)
}

fn has_default_policy() -> bool {
    policy(None) == Some(libc::MPOL_DEFAULT)
}

/// Sets the node that `pages` come from while it has room, and says whether the system agreed.
fn prefer(pages: &Range<usize>, node: Option<usize>) -> bool {
    const BITS: usize = libc::c_ulong::BITS as usize;
    let mut mask = [0 as libc::c_ulong; MAX_NODES / BITS];
    if let Some(node) = node.filter(|node| *node < MAX_NODES) {
        mask[node / BITS] = 1 << (node % BITS);
    }
    let mode = if node.is_some() { libc::MPOL_PREFERRED } else { libc::MPOL_DEFAULT } as usize;
    let (start, length, mask) = (pages.start, pages.len(), mask.as_ptr());
    // SAFETY: it reads one bit less of the mask than it is told, and changes no memory's contents.
    unsafe { libc::syscall(libc::SYS_mbind, start, length, mode, mask, MAX_NODES + 1, 0usize) == 0 }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rustix::thread::sched_getaffinity;

    /// A machine whose nodes have these processors, of which the process may use `mask`.
    fn machine(lists: &[&str], mask: Range<usize>, threads: usize) -> Option<Topology> {
        let folder = test_support::tempdir().unwrap();
        fs::write(folder.path().join("online"), format!("0-{}\n", lists.len() - 1)).unwrap();
        for (id, list) in lists.iter().enumerate() {
            let node = folder.path().join(format!("node{id}"));
            fs::create_dir(&node).unwrap();
            fs::write(node.join("cpulist"), format!("{list}\n")).unwrap();
        }
        let mut set = CpuSet::new();
        mask.for_each(|cpu| set.set(cpu));
        Topology::read(folder.path(), &set, threads)
    }

    /// Two sockets with two threads on each core, and a node with memory alone.
    const SERVER: [&str; 3] = ["0-31,64-95", "32-63,96-127", ""];

    #[test]
    fn threads_follow_the_usable_processors() {
        let threads = |lists, mask, threads| machine(lists, mask, threads)?.threads();
        assert_eq!(threads(&SERVER, 0..128, 128), Some(vec![64, 64]));
        assert_eq!(threads(&SERVER, 0..128, 65), Some(vec![33, 32]));
        assert_eq!(threads(&SERVER, 24..64, 40), Some(vec![8, 32]));
        assert_eq!(threads(&SERVER, 0..128, 16), None);
        assert_eq!(threads(&SERVER, 32..64, 32), None);
        assert_eq!(threads(&["0-127"], 0..128, 128), None);
        assert_eq!(threads(&["0-3", "4-x"], 0..8, 8), None);
        assert!(Topology::read(Path::new("/nonexistent"), &CpuSet::new(), 2).is_none());
    }

    #[test]
    fn an_array_is_sliced_as_a_range_is() {
        let topology = machine(&SERVER, 24..64, 40).unwrap();
        let slices = Vec::from_iter(topology.slices(105..1105, 10));
        assert_eq!(slices, [(0, 110..310), (1, 310..1100)]);
    }

    #[test]
    fn threads_are_bound_to_their_nodes() {
        let all = affinity::process().unwrap();
        let cpus = Vec::from_iter(affinity::members(all));
        let [first, second, ..] = cpus[..] else {
            return eprintln!("skipped: it needs two processors");
        };
        let lists = [first, second].map(|cpu| cpu.to_string());
        let topology = machine(&[&lists[0], &lists[1]], 0..second + 1, 4).unwrap();
        let bound = |thread| {
            let bind = || {
                topology.bind(thread);
                let mask = sched_getaffinity(None).unwrap();
                (Vec::from_iter(affinity::members(&mask)), topology.current())
            };
            std::thread::scope(|scope| scope.spawn(bind).join().unwrap())
        };
        assert_eq!(bound(1), (vec![first], 0));
        assert_eq!(bound(2).0, cpus);
        assert_eq!(bound(3), (vec![second], 1));
    }

    #[test]
    fn pages_get_a_policy_and_lose_it() {
        if !has_default_policy() {
            return eprintln!("skipped: memory policies are refused, or one has been set");
        }
        const PAGE: usize = 64 << 10;
        // The second node does not exist, which must not trouble the first.
        let mut topology = machine(&["0", "1"], 0..2, 2).unwrap();
        topology.nodes[1].id = MAX_NODES - 1;
        let memory = vec![0u8; 8 * PAGE];
        let array = memory.as_ptr().addr()..memory.as_ptr().addr() + memory.len();
        let policies = || [2, 6].map(|page| policy(Some(array.start + page * PAGE)).unwrap());
        assert!(topology.place(array.clone(), PAGE));
        assert_eq!(policies(), [libc::MPOL_PREFERRED, libc::MPOL_DEFAULT]);
        topology.release(array.clone(), PAGE);
        assert_eq!(policies(), [libc::MPOL_DEFAULT; 2]);
    }
}
