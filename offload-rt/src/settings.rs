//! The environment variables that choose devices, threads and tiers.

use crate::{Error, Result, failure};
use device_image::version::Tier;
use std::sync::LazyLock;

/// Far above any machine, and low enough that a typing slip cannot exhaust one.
const MAX_THREADS: usize = 4096;

/// Which of a platform's devices to use.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Selection {
    All,
    /// Those with these numbers; with none, the platform is left alone.
    Only(Vec<usize>),
}

impl Selection {
    /// The selected numbers of a back end's `count` GPUs, of which it has at least one.
    pub fn among(&self, backend: &str, count: usize) -> Result<Vec<usize>> {
        let Self::Only(numbers) = self else { return Ok((0..count).collect()) };
        match numbers.iter().find(|number| **number >= count) {
            Some(number) => Err(failure!(
                InvalidValue,
                "OLSYCL_DEVICES names {backend}:{number}, but the last GPU is {backend}:{}",
                count - 1
            )),
            None => Ok((0..count).filter(|ordinal| numbers.contains(ordinal)).collect()),
        }
    }

    fn add(&mut self, number: usize) {
        if let Self::Only(numbers) = self {
            numbers.push(number);
        }
    }
}

/// The back end that the CPU's platform reports to `ol*` clients, which choose their images by it.
/// LLVM's list has none for a CPU, and clients skip `HOST`, `UNKNOWN` and values past the list.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum CpuBackend {
    /// Clients choose SPIR-V.
    #[default]
    LevelZero,
    /// Clients choose nvptx64 images, of which the CPU runs bitcode.
    Cuda,
    Unknown,
}

impl CpuBackend {
    fn parse(text: &str) -> Result<Self> {
        match text.trim().to_ascii_lowercase().as_str() {
            "" | "level_zero" => Ok(Self::LevelZero),
            "cuda" => Ok(Self::Cuda),
            "unknown" => Ok(Self::Unknown),
            _ => Err(failure!(
                InvalidValue,
                "OLSYCL_CPU_BACKEND is {text:?}; give level_zero for SPIR-V images, cuda for \
                 nvptx64 bitcode, or unknown"
            )),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Settings {
    pub cuda: Selection,
    pub hip: Selection,
    pub cpu: Selection,
    /// Whether the user chose, rather than leaving every device in.
    pub names_devices: bool,
    pub threads: Option<usize>,
    pub cpu_backend: CpuBackend,
    pub policy: Policy,
}

impl Settings {
    /// The process's settings. The environment is read once, at the first call.
    pub fn get() -> Result<&'static Self> {
        static SETTINGS: LazyLock<Result<Settings>> = LazyLock::new(Settings::from_environment);
        SETTINGS.as_ref().map_err(Error::clone)
    }

    fn from_environment() -> Result<Self> {
        let read = |name| std::env::var_os(name).unwrap_or_default().to_string_lossy().into_owned();
        let check = kernel_check::Settings::parse(&read("OLSYCL_CHECK"));
        check.map_err(|error| failure!(InvalidValue, "{error}"))?.apply();
        Ok(Self {
            cpu_backend: CpuBackend::parse(&read("OLSYCL_CPU_BACKEND"))?,
            policy: parse_policy(read("OLSYCL_TIER").trim())?,
            ..Self::parse(&read("OLSYCL_DEVICES"), &read("OLSYCL_NUM_THREADS"))?
        })
    }

    fn parse(devices: &str, threads: &str) -> Result<Self> {
        let threads = parse_threads(threads.trim())?;
        let names_devices = !devices.trim().is_empty();
        let start = || if names_devices { Selection::Only(Vec::new()) } else { Selection::All };
        let (mut cuda, mut hip, mut cpu) = (start(), start(), start());
        for entry in devices.split(',').map(str::trim).filter(|_| names_devices) {
            let entry = entry.to_ascii_lowercase();
            let numbered = entry.split_once(':').map(|(name, number)| (name, number.parse()));
            match (entry.as_str(), numbered) {
                ("cpu", _) => cpu = Selection::All,
                ("cuda", _) => cuda = Selection::All,
                ("hip", _) => hip = Selection::All,
                (_, Some(("cuda", Ok(number)))) => cuda.add(number),
                (_, Some(("hip", Ok(number)))) => hip.add(number),
                _ => {
                    return Err(failure!(
                        InvalidValue,
                        "OLSYCL_DEVICES has the entry {entry:?}; give a comma-separated list of \
                         cpu, cuda, cuda:N, hip and hip:N, or unset it to use every device"
                    ));
                }
            }
        }
        let (cpu_backend, policy) = (CpuBackend::default(), Policy::Adaptive);
        Ok(Self { cuda, hip, cpu, names_devices, threads, cpu_backend, policy })
    }
}

/// What `OLSYCL_TIER` asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Policy {
    /// A first version by the launch's size, and better ones in the background.
    Adaptive,
    /// Versions of this tier alone, made as first versions are.
    Fixed(Tier),
    /// Each launch waits for the version with all that could be in its key.
    Specialised,
}

fn parse_policy(text: &str) -> Result<Policy> {
    Ok(match text {
        "" => Policy::Adaptive,
        "quick" => Policy::Fixed(Tier::Quick),
        "light" => Policy::Fixed(Tier::Light),
        "full" => Policy::Fixed(Tier::Full),
        "specialised" => Policy::Specialised,
        _ => {
            return Err(failure!(
                InvalidValue,
                "OLSYCL_TIER is {text:?}; give quick, light, full or specialised, or unset it to \
                 let each kernel's run time choose"
            ));
        }
    })
}

/// The number of threads that `OLSYCL_NUM_THREADS` asks for.
pub(crate) fn requested_threads() -> Option<usize> {
    Settings::get().ok()?.threads
}

fn parse_threads(text: &str) -> Result<Option<usize>> {
    match text.parse() {
        Ok(count @ 1..=MAX_THREADS) => Ok(Some(count)),
        _ if text.is_empty() => Ok(None),
        _ => Err(failure!(
            InvalidValue,
            "OLSYCL_NUM_THREADS is {text:?}; give a number from 1 to {MAX_THREADS}, or unset it to \
             use every processor"
        )),
    }
}

#[cfg(test)]
mod tests {
    use super::Selection::{All, Only};
    use super::*;

    #[test]
    fn lists_select_devices() {
        for (text, wanted) in [
            ("", [All, All, All]),
            ("cpu", [Only(vec![]), Only(vec![]), All]),
            (" CUDA:1 , cuda:0,hip:2\r", [Only(vec![1, 0]), Only(vec![2]), Only(vec![])]),
            ("cuda:1,cuda,cpu,hip,cuda:2", [All, All, All]),
        ] {
            let Settings { cuda, hip, cpu, .. } = Settings::parse(text, "").unwrap();
            assert_eq!([cuda, hip, cpu], wanted);
        }
        assert_eq!(Settings::parse("", " 3 ").unwrap().threads, Some(3));
    }

    #[test]
    fn bad_values_are_named() {
        for text in ["gpu", "cpu,", "cuda:", "cuda:-1", "cpu:0", "cuda:99999999999999999999999"] {
            assert!(Settings::parse(text, "").unwrap_err().to_string().contains("OLSYCL_DEVICES"));
        }
        for text in ["0", "-2", "many", "4097"] {
            assert!(Settings::parse("", text).unwrap_err().to_string().contains(text));
        }
    }
}
