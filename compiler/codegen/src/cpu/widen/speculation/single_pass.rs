//! Takes for granted that a grid-stride loop runs once, as it does if the grid covers the data.
//!
//! Nothing in a loop that stores can be guarded, since a later iteration could not start again.

use super::super::flow::TOP;
use super::super::{Body, Widening};
use super::Marker;
use super::assumptions::is_within_group;
use super::restart::Restart;
use crate::llvm::{Block, Builder, Compare, Opcode, Type, Value};
use std::collections::HashMap;

/// A copy of the body in which each such loop is one iteration and a guard, if there is any.
pub fn copy(general: &Widening<'_>) -> Option<Body> {
    let flow = &general.flow;
    let outermost = flow.levels[1..].iter().filter(|level| level.parent == TOP);
    let loops: Vec<_> =
        outermost.filter_map(|level| strides(general, flow.blocks[level.header])).collect();
    if loops.is_empty() || general.body.joins_sub_group() {
        return None;
    }
    let restart = Restart::of(&general.body);
    // The guard of a loop that follows a store would also fail where the loop is skipped.
    let stores_first =
        |[before, _, latch]: &[Block; 3]| !restart.is_late(*before) && restart.is_late(*latch);
    let loops: Vec<_> = loops.into_iter().filter(stores_first).collect();
    let mut body = (!loops.is_empty()).then(|| general.body.duplicate())?;
    let blocks = general.body.function.blocks().into_iter().zip(body.function.blocks());
    let copies: HashMap<_, _> = blocks.collect();
    for [_, header, latch] in loops.iter().map(|blocks| blocks.map(|block| copies[&block])) {
        let branch = latch.terminator();
        let leaves = Type::int(1).constant((latch.successors()[0] != header).into());
        let b = Builder::before(branch);
        Marker::Guard.call(&b, &[b.compare(Compare::Equal, branch.operand(0), leaves)]);
        branch.set_operand(0, leaves);
    }
    body.tidy("simplifycfg,early-cse,adce");
    Restart::of(&body).advance_guards(&body).then_some(body)
}

/// The preheader, header and latch of a loop whose counter starts at the work-item's index in the grid, and
/// whose step is only known at run time.
fn strides(general: &Widening<'_>, header: Block) -> Option<[Block; 3]> {
    let (flow, shapes) = (&general.flow, &general.shapes);
    let latch_of = |phi: Value| {
        let [first, second] = <[_; 2]>::try_from(phi.incoming()).ok()?;
        let is_inside = flow.index[&first.1] >= flow.index[&header];
        let ((start, before), (next, latch)) =
            if is_inside { (second, first) } else { (first, second) };
        let is_counter = shapes.of(start).stride().is_some_and(|stride| stride != 0)
            && !is_within_group(general, start, 5)
            && !next.operands().any(Value::is_constant);
        let is_tested = latch.terminator().condition().is_some_and(|it| it.is(Opcode::ICmp));
        (is_counter && is_tested).then_some([before, header, latch])
    };
    header.instructions().into_iter().take_while(|each| each.is(Opcode::Phi)).find_map(latch_of)
}
