//! Suggests other variants of a kernel's code, for the runtime to time against this one.
//!
//! Each differs from it in one choice. A winner makes suggestions of its own, so the runtime goes on
//! in a direction for as long as that pays.

use super::strategy::{Strategy, Vectorisation};
use device_image::version::Variant;

/// `outcomes` say how the regions of the variant `own` run. The most promising comes first.
pub fn alternatives(own: Variant, strategy: &Strategy, outcomes: &[Vectorisation]) -> Vec<Variant> {
    let Some(widths) = strategy.free_widths() else { return Vec::new() };
    let mut all = Vec::new();
    let is_estimated =
        |each: &Vectorisation| matches!(each, Vectorisation::Scalar(why) if why.is_estimated());
    if outcomes.iter().any(is_estimated) {
        all.push(Variant { is_eager: true, ..own });
    }
    let vectors = outcomes.iter().filter_map(|each| match each {
        Vectorisation::Vector { lanes, is_close, .. } => Some((*lanes, *is_close)),
        Vectorisation::Scalar(_) => None,
    });
    if let Some(lanes) = vectors.clone().map(|(lanes, _)| lanes).max() {
        let is_provisional =
            |each| matches!(each, &Vectorisation::Vector { is_provisional: true, .. });
        let again = outcomes.iter().any(is_provisional).then_some(lanes);
        let neighbours = [2 * lanes, lanes / 2].into_iter().filter(|it| widths.contains(it));
        // Scalar code is often many times slower, which even a short trial would show.
        let is_narrowest = own.lanes.is_some() && lanes <= *widths.start();
        let may_lose = is_narrowest || vectors.clone().any(|(_, is_close)| is_close);
        let scalar = (may_lose && !own.is_eager).then_some(1);
        all.extend(
            again
                .into_iter()
                .chain(neighbours)
                .chain(scalar)
                .map(|lanes| Variant { lanes: Some(lanes), ..own }),
        );
    }
    all
}
