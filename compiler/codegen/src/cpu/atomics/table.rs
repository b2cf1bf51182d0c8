//! Sends deferred updates to the thread's table, which is in `library/updates.c`.

use super::{Operation, is_deferred};
use crate::cpu::regions::entry::GroupFunction;
use crate::error::Error;
use crate::llvm::{Builder, Module, Opcode, Type, Value};
use crate::portable::library;

const LIBRARY: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/updates.bc"));
pub const TABLE_BYTES: u64 = 640 << 10;

/// Stands for a call of `olsycl_reserve_`, in code that does not know the table.
const RESERVE: &str = "olsycl_reserve.";

/// The place in the table for `count` operands, or null. `library/updates.c` says how it is used.
pub fn reserve(b: &Builder, operation: Operation, address: Value, count: u32) -> Value {
    let (address, bytes) = (b.convert(address, Type::pointer()), operation.ty.size());
    let arguments = [address, Value::i64(bytes * u64::from(count)), Value::i64(count.into())];
    b.call_named(&format!("{RESERVE}{}", operation.suffix()), Type::pointer(), &arguments)
}

/// Runs once the loops are built. A launch without a table makes each update at once.
pub fn lower(module: &Module, run: &GroupFunction) -> Result<(), Error> {
    let (table, start) = (run.updates, Builder::at_start(run.function));
    let counter = start.local(Type::int(64));
    start.store(Value::i64(0), counter);
    let mut calls = Vec::new();
    for instruction in run.function.instructions() {
        let name = instruction.callee().map(|callee| callee.name()).unwrap_or_default();
        let reserved = name.strip_prefix(RESERVE);
        let deferred = Operation::of(instruction).filter(|_| is_deferred(instruction));
        if reserved.is_none() && deferred.is_none() && !instruction.is(Opcode::Ret) {
            continue;
        }
        let block = instruction.block();
        let rest = instruction.split_block();
        let b = Builder::reopening(block);
        b.take_position_of(instruction);
        let has_table = b.is_nonzero(table);
        let mut call = |name: &str, result, arguments: [Value; 2]| {
            calls.push(b.call_named(name, result, &[table, arguments[0], arguments[1]]));
            calls[calls.len() - 1]
        };
        let count = |more| b.store(b.add(b.read(counter), more), counter);
        if let Some(suffix) = reserved {
            let [address, bytes, lanes] = [0, 1, 2].map(|index| instruction.operand(index));
            let ask = || {
                let place =
                    call(&format!("olsycl_reserve_{suffix}"), address.ty(), [address, bytes]);
                count(b.select(b.is_nonzero(place), lanes, Value::i64(0)));
                place
            };
            instruction.replace(b.either(has_table, ask, || address.ty().zero()));
        } else if let Some(operation) = deferred {
            let address = b.convert(instruction.operand(0), Type::pointer());
            let defer = || {
                count(Value::i64(1));
                let name = format!("olsycl_defer_{}", operation.suffix());
                call(&name, Type::void(), [address, instruction.operand(1)])
            };
            b.either(has_table, defer, || b.copy(instruction));
            instruction.discard();
        } else {
            let units = b.binary(Opcode::Sub, run.end, run.begin);
            b.when(has_table, || {
                call("olsycl_end_updates", Type::void(), [b.read(counter), units]);
            });
        }
        b.jump(rest);
    }
    // Only the `full` tier inlines anything by itself.
    library::link_hidden(module, LIBRARY)?;
    calls.into_iter().for_each(Value::inline);
    Ok(())
}
