//! Lets a launch write its outputs past the caches, which saves reading their lines first.
//!
//! The runtime chooses for each launch, so each vector store to an output tests a flag. That is
//! added after the optimiser, which would merge the two stores again.

use super::accesses::{self, Effects};
use crate::llvm::{Builder, Metadata, Module, Opcode, Type, Value};
use crate::portable::address;
use device_image::CompiledKernel;
use device_image::cpu_abi::{STREAM_ALIGN, ThreadMemory, stream_bit};
use std::mem::offset_of;

/// A kernel with more stores does too much else to be limited by memory.
const MOST_STORES: usize = 128;

/// The bits of the pointers through which a kernel only writes, at addresses that are known.
pub fn outputs(effects: &Effects) -> u64 {
    let bits = |is_output: bool| {
        let all = effects.accesses.iter();
        let chosen = all.filter(|each| is_output == (each.writes && each.span.is_some()));
        chosen.fold(0, |bits, each| bits | stream_bit(each.pointer))
    };
    // A release does not order streaming stores.
    if effects.is_ordered { 0 } else { bits(true) & !bits(false) }
}

/// Leaves `kernel` with the bits of the outputs for which it found stores.
pub fn add_stores(module: &Module, kernel: &mut CompiledKernel) {
    let outputs = std::mem::take(&mut kernel.memory.streams);
    let Some(entry) = module.function(&kernel.entry).filter(|_| outputs != 0) else { return };
    // The entry point has the arguments and the flags, whatever the optimiser made of the call.
    let is_inner = |call: &Value| call.calls(&format!("{} [", kernel.entry));
    if let Some(call) = entry.instructions().find(is_inner) {
        let inner = call.callee().expect("it has a name");
        if inner.has("optnone") || !inner.instructions().any(is_wide_store) {
            return;
        }
        call.inline();
        module.run_passes("globaldce", None);
    }

    let (arguments, memory) = (entry.params()[0], entry.params()[2]);
    let bit_of = |store: Value| match address::origins(store.operand(1))[..] {
        [origin] => accesses::pointer_argument(arguments, origin).map(stream_bit),
        _ => None,
    };
    let stores = entry.instructions().filter(|each| is_wide_store(*each));
    let mut stores: Vec<_> = stores.filter_map(|store| Some((store, bit_of(store)?))).collect();
    stores.retain(|(_, bit)| outputs & bit != 0);
    if stores.len() > MOST_STORES {
        return;
    }
    let (start, long) = (Builder::at_start(entry), Type::int(64));
    let flags = start.load(long, start.offset(memory, offset_of!(ThreadMemory, streams) as u64));
    for (store, bit) in stores {
        kernel.memory.streams |= bit;
        let block = store.block();
        let (ordinary, rest) = (store.split_block(), store.next().expect("it ends no block"));
        let (rest, b) = (rest.split_block(), Builder::reopening(block));
        let [wanted, aligned] = [(); 2].map(|()| b.new_block());
        let has = |value, bits| b.is_nonzero(b.binary(Opcode::And, value, Value::i64(bits)));
        b.branch(has(flags, bit), wanted, ordinary).set_weights([1, 100]);
        b.move_to(wanted);
        let address = b.cast(Opcode::PtrToInt, store.operand(1), long);
        b.branch(has(address, STREAM_ALIGN - 1), ordinary, aligned).set_weights([1, 100]);
        b.move_to(aligned);
        let streaming = b.copy(store);
        streaming.set_align(STREAM_ALIGN as u32);
        streaming.set_metadata("nontemporal", Metadata::node(&[Metadata::constant(Value::i32(1))]));
        b.jump(rest);
    }
}

fn is_wide_store(instruction: Value) -> bool {
    instruction.is(Opcode::Store) && instruction.is_plain_access() && {
        let ty = instruction.operand(0).ty();
        let bytes = ty.lanes().map(|lanes| u64::from(lanes) * ty.member(0).0.size());
        bytes.is_some_and(|bytes| bytes.is_multiple_of(STREAM_ALIGN))
    }
}
