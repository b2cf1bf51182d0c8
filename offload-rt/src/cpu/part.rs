//! Parts of the CPU device, each with a thread pool of its own.
//!
//! The device's compute units are numbered so that those which share a NUMA node or a cache are
//! neighbours, and a part is a range of them. If each unit is one of the process's processors, a
//! part's threads are bound to those. Otherwise only their number is limited.

use super::machine::thread_count;
use super::numa::parse_list;
use super::thread_pool::ThreadPool;
use super::workers::{self, start_pool};
use crate::sync::{Mutex, lock};
use crate::thread::affinity;
use rustix::thread::{CpuSet, sched_getaffinity, sched_setaffinity};
use std::fs;
use std::ops::Range;
use std::path::Path;
use std::sync::{LazyLock, OnceLock};

/// What compute units may share, the widest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it all")]
pub enum AffinityDomain {
    Numa,
    L4Cache,
    L3Cache,
    L2Cache,
    L1Cache,
}

impl AffinityDomain {
    /// In their own order.
    pub const ALL: [Self; 5] =
        [Self::Numa, Self::L4Cache, Self::L3Cache, Self::L2Cache, Self::L1Cache];
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Processor {
    /// For each [`AffinityDomain`], a number that only the processors sharing it have.
    domains: [Option<usize>; 5],
    number: usize,
}

impl Processor {
    fn read(folder: &Path, number: usize) -> Self {
        let own = folder.join(format!("cpu{number}"));
        let entries = |path: &Path| fs::read_dir(path).into_iter().flatten().flatten();
        let node = |name: &str| name.strip_prefix("node")?.parse().ok();
        let mut domains = [None; 5];
        domains[0] = entries(&own).find_map(|entry| node(entry.file_name().to_str()?));
        for cache in entries(&own.join("cache")) {
            let field = |name| fs::read_to_string(cache.path().join(name)).unwrap_or_default();
            if let Ok(level @ 1..=4) = field("level").trim().parse::<usize>()
                && field("type").trim() != "Instruction"
            {
                domains[5 - level] =
                    parse_list(&field("shared_cpu_list")).and_then(|all| all.first().copied());
            }
        }
        Self { domains, number }
    }
}

/// The processor of each compute unit. It is empty if units are not processors.
static PROCESSORS: LazyLock<Vec<Processor>> = LazyLock::new(|| {
    let mask = affinity::process().filter(|mask| mask.count() as usize == thread_count());
    read_all(Path::new("/sys/devices/system/cpu"), mask.into_iter().flat_map(affinity::members))
});

fn read_all(folder: &Path, numbers: impl Iterator<Item = usize>) -> Vec<Processor> {
    let mut all: Vec<_> = numbers.map(|number| Processor::read(folder, number)).collect();
    all.sort();
    all
}

/// The sizes of the runs of `processors` that share `domain`.
fn runs(processors: &[Processor], domain: AffinityDomain) -> Vec<usize> {
    let shared = |each: &Processor| each.domains[domain as usize];
    processors.chunk_by(|a, b| shared(a) == shared(b)).map(<[_]>::len).collect()
}

/// Some of the CPU device's compute units.
pub struct CpuPart {
    units: Range<usize>,
    processors: Option<CpuSet>,
    pool: OnceLock<&'static ThreadPool>,
}

impl CpuPart {
    /// The part with these units, of which there is at least one.
    pub fn of(units: Range<usize>) -> &'static Self {
        static MADE: Mutex<Vec<&CpuPart>> = Mutex::new(Vec::new());
        let processors = PROCESSORS.get(units.clone()).map(|own| {
            let mut set = CpuSet::new();
            own.iter().for_each(|each| set.set(each.number));
            set
        });
        let mut made = lock(&MADE);
        made.iter().copied().find(|part| part.units == units).unwrap_or_else(|| {
            let part = &*Box::leak(Box::new(Self { units, processors, pool: OnceLock::new() }));
            made.push(part);
            part
        })
    }

    /// Its compute units.
    pub fn units(&self) -> Range<usize> {
        self.units.clone()
    }

    /// How many of `units` are in each instance of `domain`, in order. It is empty if that is unknown.
    pub fn sizes_by(domain: AffinityDomain, units: Range<usize>) -> Vec<usize> {
        runs(PROCESSORS.get(units).unwrap_or_default(), domain)
    }

    /// Has the calling thread run `command` as one of the part's own.
    #[cold]
    pub(super) fn run<T>(&'static self, command: impl FnOnce() -> T) -> T {
        let before = self.processors.and_then(|_| sched_getaffinity(None).ok());
        self.bind();
        let start = || start_pool(vec![self.units.len()], move |_| self.bind());
        let result = workers::with_pool(self.pool.get_or_init(start), command);
        before.inspect(|mask| _ = sched_setaffinity(None, mask));
        result
    }

    fn bind(&self) {
        // If the cgroup has lost these processors, the thread keeps its own.
        self.processors.inspect(|own| _ = sched_setaffinity(None, own));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Two nodes of two cores, whose second threads are numbered after all the first.
    #[test]
    fn units_that_share_a_domain_are_neighbours() {
        let folder = test_support::tempdir().unwrap();
        for number in 0..8 {
            let (own, core) = (folder.path().join(format!("cpu{number}")), number % 4);
            let node = core / 2;
            fs::create_dir_all(own.join(format!("node{node}"))).unwrap();
            let caches = [
                (1, "Data", format!("{core},{}", core + 4)),
                (1, "Instruction", "0-7".into()),
                (3, "Unified", ["0-1,4-5", "2-3,6-7"][node].into()),
            ];
            for (index, (level, kind, sharers)) in caches.into_iter().enumerate() {
                let cache = own.join(format!("cache/index{index}"));
                fs::create_dir_all(&cache).unwrap();
                fs::write(cache.join("level"), format!("{level}\n")).unwrap();
                fs::write(cache.join("type"), format!("{kind}\n")).unwrap();
                fs::write(cache.join("shared_cpu_list"), sharers + "\n").unwrap();
            }
        }
        let all = read_all(folder.path(), 0..7);
        assert_eq!(Vec::from_iter(all.iter().map(|each| each.number)), [0, 4, 1, 5, 2, 6, 3]);
        let sizes = AffinityDomain::ALL.map(|domain| runs(&all, domain));
        assert_eq!(sizes, [&[4, 3][..], &[7], &[4, 3], &[7], &[2, 2, 2, 1]]);
    }
}
