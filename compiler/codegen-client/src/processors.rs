//! How many compiles may run at once.

use std::io::Write;
use std::sync::LazyLock;

/// Each compile takes a process, of 50 MiB or more.
const MOST_BY_DEFAULT: usize = 16;
const VARIABLE: &str = "OLSYCL_COMPILE_THREADS";

/// The processors that compiles may use.
#[derive(Clone, Copy, Debug)]
pub struct Processors {
    /// The most compiles that run at once, unless more threads than this each wait for one.
    pub count: usize,
    /// Whether the user chose the number, which then holds however busy the machine is.
    is_chosen: bool,
}

impl Processors {
    /// The first call counts those of the calling thread.
    pub fn get() -> Self {
        static OWN: LazyLock<Processors> = LazyLock::new(|| {
            let chosen =
                std::env::var_os(VARIABLE).filter(|text| !text.is_empty()).and_then(|text| {
                    let count =
                        text.to_string_lossy().trim().parse().ok().filter(|count| *count > 0);
                    if count.is_none() {
                        let advice =
                            "give a number from 1 up, or unset it to use the idle processors";
                        let _ = writeln!(
                            std::io::stderr(),
                            "olsycl: warning: {VARIABLE} is {text:?}; {advice}"
                        );
                    }
                    count
                });
            let available = || std::thread::available_parallelism().map_or(1, usize::from);
            let count = chosen.unwrap_or_else(|| available().min(MOST_BY_DEFAULT));
            Processors { count, is_chosen: chosen.is_some() }
        });
        *OWN
    }

    /// Whether the calling thread could start a compile now without slowing anybody down.
    pub fn has_idle_one(self) -> bool {
        let running = || {
            let load = std::fs::read_to_string("/proc/loadavg").ok()?;
            load.split(' ').nth(3)?.split_once('/')?.0.parse::<libc::c_long>().ok()
        };
        // SAFETY: `sysconf` takes any number.
        static ONLINE: LazyLock<libc::c_long> =
            LazyLock::new(|| unsafe { libc::sysconf(libc::_SC_NPROCESSORS_ONLN) });
        // The calling thread is among those that run.
        self.is_chosen || running().is_none_or(|running| running <= *ONLINE)
    }
}
