//! What Linux and the processor say about this machine.

use crate::thread::affinity::unpinned;
use crate::{DeviceInfo, DeviceKind, FloatSupport};
use device_image::cpu_abi::MAX_GROUP_SIZE;
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::sync::{LazyLock, OnceLock};

/// Any heap could give more, but programs size their tiles by this, and it should fit a cache.
pub(super) const LOCAL_MEMORY_BYTES: u64 = 256 << 10;
pub(super) const MAX_ARGUMENT_BYTES: usize = 64 << 10;
/// For a system that does not say.
const USUAL_CACHE_BYTES: [u64; 2] = [512 << 10, 32 << 20];

/// The size of one second-level cache, and of one last-level cache. The C library's figure for the
/// last may be that of a whole socket, of which a processor can use only its own part.
pub(super) static CACHE_BYTES: LazyLock<[u64; 2]> = LazyLock::new(|| {
    let listed = |index| {
        let path = format!("/sys/devices/system/cpu/cpu0/cache/index{index}/size");
        let size = fs::read_to_string(path).ok()?;
        Some(size.trim().strip_suffix('K')?.parse::<u64>().ok()? << 10)
    };
    let levels = [(2, libc::_SC_LEVEL2_CACHE_SIZE), (3, libc::_SC_LEVEL3_CACHE_SIZE)];
    match levels.map(|(index, name)| listed(index).unwrap_or_else(|| configured(name))) {
        [0, _] => USUAL_CACHE_BYTES,
        [second, third] => [second, third.max(second)],
    }
});

/// The threads that run a kernel: `OLSYCL_NUM_THREADS`, or what the process's processors, the
/// cgroup quota and the node's other ranks allow.
pub(super) fn thread_count() -> usize {
    static COUNT: OnceLock<usize> = OnceLock::new();
    *COUNT.get_or_init(|| {
        crate::settings::requested_threads()
            .or_else(super::ranks::share)
            .unwrap_or_else(|| unpinned(std::thread::available_parallelism).map_or(1, usize::from))
    })
}

/// The LLVM processor names whose code runs here, the least demanding first.
#[cfg(target_arch = "x86_64")]
pub(super) fn levels() -> &'static [&'static str] {
    macro_rules! has {
        ($($feature:tt),+) => { $(is_x86_feature_detected!($feature))&&+ };
    }
    let steps = [
        has!("cmpxchg16b", "popcnt", "sse3", "ssse3", "sse4.1", "sse4.2"),
        has!("avx", "avx2", "bmi1", "bmi2", "f16c", "fma", "lzcnt", "movbe", "xsave"),
        has!("avx512f", "avx512bw", "avx512cd", "avx512dq", "avx512vl"),
    ];
    let reached = steps.iter().take_while(|step| **step).count();
    &["x86-64", "x86-64-v2", "x86-64-v3", "x86-64-v4"][..=reached]
}

#[cfg(not(target_arch = "x86_64"))]
pub(super) fn levels() -> &'static [&'static str] {
    &["generic"]
}

pub(super) fn cpu_info() -> DeviceInfo {
    let first_processor = fields("/proc/cpuinfo");
    let field = |name| first_processor.iter().find(|(key, _)| key == name).map(|(_, v)| v.as_str());
    let (vendor, vendor_id) = match field("vendor_id").or(field("CPU implementer")) {
        Some("GenuineIntel") => ("Intel", 0x8086),
        Some("AuthenticAMD") => ("AMD", 0x1022),
        Some("0x41") => ("Arm", 0x13b5),
        other => (other.unwrap_or("unknown"), 0),
    };
    let clock_mhz = number("/sys/devices/system/cpu/cpu0/cpufreq/cpuinfo_max_freq")
        .map(|khz| (khz / 1000) as u32)
        .or_else(|| Some(field("cpu MHz")?.parse::<f32>().ok()? as u32));
    let part = |name| field(name)?.parse::<u32>().ok();
    let level = levels()[levels().len() - 1];
    let memory = memory_bytes();
    DeviceInfo {
        kind: DeviceKind::Cpu,
        name: field("model name").unwrap_or(std::env::consts::ARCH).into(),
        selector: "cpu".into(),
        uid: "CPU".into(),
        uuid: None,
        pci_address: None,
        processor_model: part("cpu family").zip(part("model")).map(|(high, low)| high << 8 | low),
        vendor: vendor.into(),
        vendor_id,
        architecture: level.into(),
        driver_version: env!("CARGO_PKG_VERSION").into(),
        compute_units: thread_count() as u32,
        clock_mhz: clock_mhz.unwrap_or(0),
        memory_clock_mhz: 0,
        memory_bus_bits: 0,
        address_bits: usize::BITS,
        max_group_size: MAX_GROUP_SIZE,
        max_group_extent: [MAX_GROUP_SIZE; 3],
        max_group_count: [u64::MAX; 3],
        sub_group_sizes: vec![1, 2, 4, 8, 16, 32],
        max_argument_bytes: MAX_ARGUMENT_BYTES,
        global_memory_bytes: memory,
        max_allocation_bytes: memory,
        local_memory_bytes: LOCAL_MEMORY_BYTES,
        cache_bytes: CACHE_BYTES[1],
        cache_line_bytes: configured(libc::_SC_LEVEL1_DCACHE_LINESIZE) as u32,
        allocation_align: 128,
        has_error_correction: false,
        reaches_host_memory: true,
        has_concurrent_managed_access: true,
        has_host_atomics: true,
        vector_bytes: match level {
            "x86-64-v4" => 64,
            "x86-64-v3" => 32,
            _ => 16,
        },
        timer_resolution_ns: 1,
        half: FloatSupport { in_software: true, ..FloatSupport::IEEE },
        single: FloatSupport::IEEE,
        double: FloatSupport::IEEE,
    }
}

/// The host device runs nothing, so it has a name and memory and little else.
pub(crate) fn host_info() -> DeviceInfo {
    DeviceInfo {
        kind: DeviceKind::Host,
        name: "Virtual Host Device".into(),
        selector: "host".into(),
        uid: "HOST".into(),
        vendor: "olsycl".into(),
        driver_version: env!("CARGO_PKG_VERSION").into(),
        address_bits: usize::BITS,
        max_group_size: 1,
        max_group_extent: [1; 3],
        max_group_count: [1; 3],
        compute_units: 1,
        global_memory_bytes: memory_bytes(),
        reaches_host_memory: true,
        ..DeviceInfo::default()
    }
}

/// The machine's memory, or the container's share of it.
fn memory_bytes() -> u64 {
    let physical = configured(libc::_SC_PHYS_PAGES) * configured(libc::_SC_PAGESIZE);
    let limits = ["/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"];
    limits.into_iter().filter_map(number).fold(physical, u64::min)
}

/// The memory that could be allocated without swapping, or passing the container's limit.
pub(super) fn free_memory_bytes() -> u64 {
    let available = fields("/proc/meminfo").into_iter().find(|(key, _)| key == "MemAvailable");
    let available = available
        .and_then(|(_, value)| Some(value.strip_suffix(" kB")?.parse::<u64>().ok()? << 10))
        .unwrap_or_else(|| configured(libc::_SC_AVPHYS_PAGES) * configured(libc::_SC_PAGESIZE));
    // The container's cached files do not count, since Linux drops them to make room.
    let usage = ["/sys/fs/cgroup/memory.stat", "/sys/fs/cgroup/memory/memory.stat"];
    let anonymous = usage.into_iter().find_map(|path| {
        let text = fs::read_to_string(path).ok()?;
        let mut values = text.lines().filter_map(|line| line.split_once(' '));
        values.find(|(key, _)| matches!(*key, "anon" | "total_rss"))?.1.parse::<u64>().ok()
    });
    available.min(memory_bytes().saturating_sub(anonymous.unwrap_or(0)))
}

fn configured(name: libc::c_int) -> u64 {
    // SAFETY: `sysconf` takes any number.
    unsafe { libc::sysconf(name) }.try_into().unwrap_or(0)
}

fn number(path: &str) -> Option<u64> {
    fs::read_to_string(path).ok()?.trim().parse().ok()
}

/// The `key: value` lines of a file's first paragraph. Linux is slow to write the later ones.
fn fields(path: &str) -> Vec<(String, String)> {
    let lines = File::open(path).into_iter().flat_map(|file| BufReader::new(file).lines());
    let field =
        |line: String| line.split_once(':').map(|(k, v)| (k.trim().into(), v.trim().into()));
    lines.map_while(|line| field(line.ok()?)).collect()
}
