//! The environment variables that choose devices and threads.

use crate::{Result, failure};

/// Far above any machine, and low enough that a typing slip cannot exhaust one.
const MAX_THREADS: usize = 4096;

/// Which of a platform's devices to use.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Selection {
    All,
    /// Those with these numbers; with none, the platform is left alone.
    Only(Vec<usize>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Settings {
    pub cuda: Selection,
    pub cpu: Selection,
    pub threads: Option<usize>,
}

impl Settings {
    pub fn from_environment() -> Result<Self> {
        let read = |name| std::env::var_os(name).unwrap_or_default().to_string_lossy().into_owned();
        Self::parse(&read("OLSYCL_DEVICES"), &read("OLSYCL_NUM_THREADS"))
    }

    fn parse(devices: &str, threads: &str) -> Result<Self> {
        let threads = parse_threads(threads.trim())?;
        if devices.trim().is_empty() {
            return Ok(Self { cuda: Selection::All, cpu: Selection::All, threads });
        }
        let (mut cuda, mut cpu) = (Selection::Only(Vec::new()), Selection::Only(Vec::new()));
        for entry in devices.split(',').map(str::trim) {
            let entry = entry.to_ascii_lowercase();
            match (entry.as_str(), entry.strip_prefix("cuda:").map(str::parse)) {
                ("cpu", _) => cpu = Selection::All,
                ("cuda", _) => cuda = Selection::All,
                (_, Some(Ok(number))) => {
                    if let Selection::Only(numbers) = &mut cuda {
                        numbers.push(number);
                    }
                }
                _ => {
                    return Err(failure!(
                        InvalidValue,
                        "OLSYCL_DEVICES has the entry {entry:?}; give a comma-separated list of \
                         cpu, cuda and cuda:N, or unset it to use every device"
                    ));
                }
            }
        }
        Ok(Self { cuda, cpu, threads })
    }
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
        for (text, cuda, cpu) in [
            ("", All, All),
            ("cpu", Only(vec![]), All),
            (" CUDA:1 , cuda:0\r", Only(vec![1, 0]), Only(vec![])),
            ("cuda:1,cuda,cpu,cuda:2", All, All),
        ] {
            assert_eq!(Settings::parse(text, "").unwrap(), Settings { cuda, cpu, threads: None });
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
