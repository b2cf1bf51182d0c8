//! Turns a compare-and-swap loop that only adds to memory, or takes a minimum or a maximum, into one
//! update. Programs from GPUs that lacked such instructions are full of those.

use crate::cpu::polling::{is_retry, tested_swap};
use crate::llvm::{Block, Builder, Compare, Function, Opcode, Ordering, Type, Update, Value};

pub fn replace(item: Function) {
    let swaps = item.instructions().filter(|each| each.is(Opcode::CmpXchg) && !each.is_volatile());
    if swaps.filter_map(replace_loop).count() == 0 {
        return;
    }
    item.run_passes("early-cse,instcombine<no-verify-fixpoint>,simplifycfg,adce", None);
    // LLVM keeps the loads that started the loops, if they are atomic.
    let is_spare = |each: &Value| is_relaxed_load(*each) && !each.is_used();
    item.instructions().filter(is_spare).for_each(Value::discard);
}

fn is_relaxed_load(instruction: Value) -> bool {
    instruction.is(Opcode::Load)
        && !instruction.is_volatile()
        && instruction.ordering() == Ordering::Relaxed
}

fn without_casts(value: Value) -> Value {
    if value.is(Opcode::BitCast) { without_casts(value.operand(0)) } else { value }
}

/// Whether `block` repeats itself until `swap` succeeds.
fn retries(block: Block, swap: Value) -> bool {
    block.terminator().condition().is_some_and(|test| {
        let on_success = usize::from(test.is_comparison(Compare::NotEqual));
        let ways = block.successors();
        test.ty() == Type::int(1)
            && tested_swap(test) == Some(swap)
            && is_retry(test)
            && ways[on_success] != block
            && ways[1 - on_success] == block
    })
}

/// The update that gives `new` from `old`, and its operand.
fn update_between(old: Value, new: Value) -> Option<(Update, Value)> {
    let update = match new.opcode()? {
        Opcode::Add => Update::Add,
        Opcode::FAdd => Update::FloatAdd,
        Opcode::FSub if without_casts(new.operand(0)) == old => Update::FloatSubtract,
        Opcode::Call if new.calls("llvm.maxnum.") => Update::FloatMax,
        Opcode::Call if new.calls("llvm.minnum.") => Update::FloatMin,
        _ => return None,
    };
    let side = (0..2).find(|side| without_casts(new.operand(*side)) == old)?;
    Some((update, new.operand(1 - side)))
}

fn replace_loop(swap: Value) -> Option<()> {
    let (block, address) = (swap.block(), swap.operand(0));
    let [old, new] = [1, 2].map(|index| without_casts(swap.operand(index)));
    let (update, operand) = update_between(old, new)?;
    let is_inside = |value: Value| value.is_instruction() && value.block() == block;
    let is_expected = |each: Value| {
        [swap, block.terminator()].contains(&each)
            || (each == old && (old.is(Opcode::Phi) || is_relaxed_load(old)))
            || each.opcode().is_some_and(Opcode::is_pure)
            || each.callee().is_some_and(|callee| callee.is_pure())
    };
    let is_simple = retries(block, swap)
        && super::Operation::suits(new.ty())
        && [old, operand, address].map(is_inside) == [true, false, false]
        && block.instructions().into_iter().all(is_expected);
    is_simple.then_some(())?;

    // The first attempt now succeeds.
    let b = Builder::before(block.start());
    let seen = b.update_like(swap, update, operand);
    let as_type = |ty| b.cast(Opcode::BitCast, seen, ty);
    let outcome = b.with_member(swap.ty().poison(), 0, as_type(swap.operand(1).ty()));
    let outcome = b.with_member(outcome, 1, Type::int(1).all_ones());
    old.replace(as_type(old.ty()));
    swap.replace(outcome);
    Some(())
}
