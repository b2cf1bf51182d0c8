//! What `OLSYCL_CHECK` asks for.

use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;

/// A part of the checker that can be turned off, or the choice to go on after a report.
#[derive(Clone, Copy)]
pub(crate) enum Switch {
    /// Set whenever the checker is on.
    Accesses,
    Races,
    Unwritten,
    Barriers,
    Host,
    Dependencies,
    Leaks,
    KeepGoing,
}

const OPTIONAL: [(&str, Switch); 6] = [
    ("races", Switch::Races),
    ("unwritten", Switch::Unwritten),
    ("barriers", Switch::Barriers),
    ("host", Switch::Host),
    ("dependencies", Switch::Dependencies),
    ("leaks", Switch::Leaks),
];

static CHOSEN: AtomicU8 = AtomicU8::new(0);

impl Switch {
    fn bit(self) -> u8 {
        1 << self as u8
    }

    pub fn is_on(self) -> bool {
        CHOSEN.load(Relaxed) & self.bit() != 0
    }
}

/// Whether CPU kernels are checked.
#[inline(always)]
pub fn is_on() -> bool {
    CHOSEN.load(Relaxed) != 0
}

/// A value of `OLSYCL_CHECK`. The default checks nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Settings(u8);

/// An entry of `OLSYCL_CHECK` that means nothing.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "OLSYCL_CHECK has the entry {0:?}; give all, and after commas any of keep-going, -races, \
     -unwritten, -barriers, -host, -dependencies and -leaks"
)]
pub struct BadSetting(String);

impl Settings {
    /// Reads the variable's value. One that is a single other word, such as `1`, asks only for the
    /// SYCL runtime's warnings.
    pub fn parse(text: &str) -> Result<Self, BadSetting> {
        let text = text.to_ascii_lowercase();
        let mut entries = text.split(',').map(str::trim);
        let optional = |name: &str| OPTIONAL.iter().find(|(known, _)| *known == name);
        match entries.next().unwrap_or_default() {
            "all" => {}
            first if text.contains(',') || optional(first).is_some() => {
                return Err(BadSetting(first.into()));
            }
            _ => return Ok(Self::default()),
        }
        let all = OPTIONAL.iter().fold(Switch::Accesses.bit(), |all, (_, each)| all | each.bit());
        let chosen = entries.try_fold(all, |chosen, entry| {
            match entry.strip_prefix('-').and_then(optional) {
                Some((_, left_out)) => Ok(chosen & !left_out.bit()),
                None if entry == "keep-going" => Ok(chosen | Switch::KeepGoing.bit()),
                None => Err(BadSetting(entry.into())),
            }
        });
        chosen.map(Self)
    }

    /// Makes them the process's. It must precede every allocation.
    pub fn apply(self) {
        CHOSEN.store(self.0, Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_all_turns_the_checker_on() {
        for text in ["", "0", "1", "yes"] {
            assert_eq!(Settings::parse(text), Ok(Settings(0)));
        }
        assert_eq!(Settings::parse(" ALL "), Ok(Settings(0x7f)));
        assert_eq!(Settings::parse("all, -races,keep-going"), Ok(Settings(0xfd)));
        for (text, entry) in [("all,races", "races"), ("races", "races"), ("1,all", "1")] {
            assert_eq!(Settings::parse(text), Err(BadSetting(entry.into())));
        }
    }
}
