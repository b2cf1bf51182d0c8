//! Chooses the version of a kernel that answers a request, and the passes for its tier.
//!
//! The runtime knows how large a launch is, and this knows how long the kernel is and whether its
//! work is bounded. A tier is raised where the lower one would save little or might lose much.

use super::strategy::Strategy;
use crate::llvm::{Function, Module};
use crate::portable::arguments::blocks_in_loops;
use crate::portable::builtins;
use crate::portable::references::References;
use device_image::version::{Key, Tier, Version};

/// Up to this many instructions, full optimisation takes only some tens of milliseconds more than
/// light.
const SHORT: usize = 250;

const QUICK: &str = "globaldce,function(sroa,early-cse,simplifycfg)";
/// The vectoriser has done what matters most. This leaves out the passes that copy loops, each of
/// which multiplies the work of all that follow it.
const LIGHT: &str = "globaldce,function(sroa,early-cse<memssa>,simplifycfg,\
    instcombine<no-verify-fixpoint>,tailcallelim,loop-mssa(licm),simplifycfg)";
/// For code that the vectoriser has left scalar.
const VECTORISE: &str = "function(loop(loop-rotate,indvars),loop-vectorize,\
    instcombine<no-verify-fixpoint>,simplifycfg)";

/// The version of a kernel whose rounding cannot be settled. One version cannot differ from itself.
pub fn only_version(asked: &Version, strategy: &Strategy) -> Version {
    let is_one_row = strategy.depends_on_rows.then_some(asked.key.is_one_row == Some(true));
    Version::new(Tier::Full, Key { is_one_row, ..Key::default() })
}

/// `item` is the simplified code of one work-item, with its maths inlined.
pub fn choose(asked: &Version, module: &Module, item: Function, strategy: &Strategy) -> Version {
    let is_one_row = asked.key.is_one_row.or(strategy.depends_on_rows.then_some(false));
    let any_size = Key::default();
    let length: usize = module.definitions().map(|function| function.instructions().count()).sum();
    let is_bounded = || {
        module.definitions().all(|function| blocks_in_loops(function).is_empty())
            && References::of(module).bottom_up().1.is_empty()
    };
    let has_collectives = || builtins::calls(item).iter().any(|(builtin, _)| builtin.waits());
    // Groups of one need no vector code.
    let is_single = asked.key.group_size == Some([1; 3]);
    let quick_key = |gains| if is_single || gains { &asked.key } else { &any_size };
    let (tier, key) = match asked.tier {
        Tier::Quick if strategy.has_forced_lanes() || !is_bounded() => {
            (Tier::Light, quick_key(has_collectives()))
        }
        Tier::Quick => (Tier::Quick, quick_key(false)),
        Tier::Light if length <= SHORT => (Tier::Full, &asked.key),
        // Without collectives, code for any size is as fast, and saves compiling it again.
        Tier::Light if !has_collectives() => (Tier::Light, &any_size),
        tier => (tier, &asked.key),
    };
    Version { tier, key: Key { is_one_row, ..key.clone() }, variant: asked.variant }
}

pub fn passes(tier: Tier, has_scalar_regions: bool) -> String {
    match tier {
        Tier::Quick => QUICK.into(),
        Tier::Light if has_scalar_regions => format!("{LIGHT},{VECTORISE}"),
        Tier::Light => LIGHT.into(),
        Tier::Full => "default<O3>".into(),
    }
}
