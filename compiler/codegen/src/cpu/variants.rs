//! Suggests other variants of a kernel's code, for the runtime to time against this one.
//!
//! Each differs from it in one choice. A winner makes suggestions of its own, so the runtime goes on
//! in a direction for as long as that pays.

use super::order::{Copies, Order};
use super::strategy::{Strategy, Vectorisation};
use device_image::version::{Tuning, Variant};

/// Adds to the `tuning` of a fully optimised version, whose regions run as `outcomes` say.
pub fn suggest(
    tuning: &mut Tuning,
    strategy: &Strategy,
    order: &Order,
    outcomes: &[Vectorisation],
) {
    let is_provisional = |each| matches!(each, &Vectorisation::Vector { is_provisional: true, .. });
    tuning.is_provisional = order.copies == Copies::PutOff || outcomes.iter().any(is_provisional);
    if !tuning.is_provisional {
        let own = tuning.version.variant;
        tuning.alternatives = alternatives(own, strategy, outcomes);
        let is_tried = order.copies == Copies::Made && strategy.free_widths().is_some();
        tuning.alternatives.extend(is_tried.then_some(Variant { keeps_loops: true, ..own }));
    }
}

/// The most promising comes first.
fn alternatives(own: Variant, strategy: &Strategy, outcomes: &[Vectorisation]) -> Vec<Variant> {
    let Some(widths) = strategy.free_widths() else { return Vec::new() };
    let is_estimated =
        |each: &Vectorisation| matches!(each, Vectorisation::Scalar(why) if why.is_estimated());
    let vectors = outcomes.iter().filter_map(|each| match each {
        Vectorisation::Vector { lanes, is_close, .. } => Some((*lanes, *is_close)),
        Vectorisation::Scalar(_) => None,
    });
    let can_have =
        |scaled: fn(u32) -> u32| vectors.clone().any(|it| widths.contains(&scaled(it.0)));
    let [can_double, can_halve] = [can_have(|lanes| 2 * lanes), can_have(|lanes| lanes / 2)];
    // Scalar code is often many times slower, which even a short trial would show.
    let may_lose =
        vectors.clone().any(|(_, is_close)| is_close || (own.doublings < 0 && !can_halve));
    [
        (outcomes.iter().any(is_estimated), Variant { is_eager: true, ..own }),
        (may_lose && !own.is_eager, Variant { is_scalar: true, ..Variant::default() }),
        (can_double && own.doublings >= 0, Variant { doublings: own.doublings + 1, ..own }),
        (can_halve && own.doublings <= 0, Variant { doublings: own.doublings - 1, ..own }),
    ]
    .into_iter()
    .filter_map(|(is_promising, variant)| is_promising.then_some(variant))
    .collect()
}
