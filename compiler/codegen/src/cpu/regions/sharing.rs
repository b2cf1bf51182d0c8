//! Lets the values of one variable share an array, where they pass different barriers.
//!
//! A work-item that leaves the variable alone then has nothing to store.

use crate::llvm::{Opcode, Value};
use std::collections::{HashMap, HashSet};

/// For each value that is `kept` for each work-item, the one whose array it uses. `inputs` are what
/// each region needs.
pub fn owners(kept: &[Value], inputs: &[Vec<Value>]) -> HashMap<Value, Value> {
    let all: HashSet<Value> = kept.iter().copied().collect();
    let is_kept = |value: &Value| all.contains(value);
    let mut owners: HashMap<_, _> = kept.iter().map(|value| (*value, *value)).collect();
    // The regions that need each array. No two of its values are needed by one.
    let mut needs: HashMap<Value, HashSet<usize>> = HashMap::new();
    for (region, inputs) in inputs.iter().enumerate() {
        inputs
            .iter()
            .filter(|it| is_kept(it))
            .for_each(|it| _ = needs.entry(*it).or_default().insert(region));
    }
    let owner_of = |owners: &HashMap<Value, Value>, mut value: Value| {
        while owners[&value] != value {
            value = owners[&value];
        }
        value
    };
    for &phi in kept.iter().filter(|value| value.is(Opcode::Phi)) {
        for source in sources(phi, &is_kept) {
            let [mut large, mut small] = [source, phi].map(|it| owner_of(&owners, it));
            if large != small && needs[&large].is_disjoint(&needs[&small]) {
                if needs[&large].len() < needs[&small].len() {
                    std::mem::swap(&mut large, &mut small);
                }
                let regions = needs.remove(&small).unwrap_or_default();
                needs.entry(large).or_default().extend(regions);
                owners.insert(small, large);
            }
        }
    }
    kept.iter().map(|value| (*value, owner_of(&owners, *value))).collect()
}

/// The kept values that `phi` may be, directly or through one more phi.
fn sources(phi: Value, is_kept: &impl Fn(&Value) -> bool) -> Vec<Value> {
    let through = |value: Value| match value.is(Opcode::Phi) && !is_kept(&value) {
        true => value.operands().collect(),
        false => vec![value],
    };
    phi.operands().flat_map(through).filter(is_kept).collect()
}
