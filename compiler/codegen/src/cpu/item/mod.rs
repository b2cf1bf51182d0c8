//! Stage 1: turns a kernel into the function that one work-item runs.
//!
//! The submodules replace what the CPU lacks: [`gpu_features`] printing and assertions, [`traps`]
//! failures, and [`lockstep`] sub-groups that vectors cannot run. [`stepping`] does this stage's
//! work for kernels that are built for a debugger.

pub mod gpu_features;
pub mod lockstep;
pub mod stepping;
pub mod traps;

use crate::llvm::{Builder, Compare, Function, Metadata, Module, Opcode, Type, Value};
use crate::portable::builtins::{self, Builtin};
use crate::portable::nvvm;
use crate::portable::{LOCAL_SPACE, address, local_memory};
use kernel_desc::{ArgKind, Signature};

/// The alignment of the argument buffer.
const BUFFER_ALIGN: u64 = 8;

/// A kernel with its calls inlined, as `void item(ptr arguments)`. It still calls builtins for its
/// indices, and its work-group memory is still global variables.
pub struct Item {
    pub function: Function,
}

impl Item {
    pub fn from_kernel(module: &Module, kernel: Function, signature: &Signature) -> Self {
        let params = kernel.params().into_iter().enumerate();
        let params: Vec<_> = params.map(|(at, param)| (param.ty(), kernel.by_value(at))).collect();
        let function = kernel.retype(Type::void().function(&[Type::pointer()]), |item| {
            let (b, buffer) = (Builder::at_start(item), item.params()[0]);
            let places = signature.args.iter().zip(signature.arg_spans());
            let read = places.zip(params).map(|((arg, span), (ty, by_value))| {
                let place = b.offset(buffer, span.start as u64);
                let align = 1 << (span.start as u64 | BUFFER_ALIGN).trailing_zeros();
                if let Some((object, object_align)) = by_value {
                    let copy = b.local_aligned(object, object_align);
                    b.copy_bytes((copy, object_align), (place, align), object.size());
                    return b.convert(copy, ty);
                }
                if arg.kind == ArgKind::LocalPointer {
                    let start = b.convert(*local_memory::dynamic_start(module), Type::pointer());
                    return b
                        .convert(b.element(Type::int(8), start, b.load(Type::int(64), place)), ty);
                }
                b.load_aligned(ty, place, align)
            });
            read.collect()
        });
        function.mark_read_only(0, signature.buffer_size() as u64);
        nvvm::lower_exits(function);
        Self { function }
    }

    /// Tells LLVM and the later analyses what follows from the known `sizes` of the group.
    pub fn bound_local_ids(&self, sizes: [Option<u32>; 3]) {
        for (builtin, call) in builtins::calls(self.function) {
            let along_axis = || *sizes.get(usize::try_from(call.operand(0).as_int()?).ok()?)?;
            let size = match builtin {
                Builtin::LocalIndex => {
                    sizes.into_iter().try_fold(1u64, |all, size| all.checked_mul(size?.into()))
                }
                Builtin::LocalId | Builtin::GlobalId => along_axis().map(u64::from),
                _ => None,
            };
            match (builtin, size) {
                (Builtin::LocalId, Some(1)) => call.replace(Value::i64(0)),
                (Builtin::GlobalId, Some(1)) => {
                    // The call stays, with what is known of its range.
                    let model = Builtin::GroupId.call(&Builder::before(call), &call.arguments());
                    call.set_operand(1, model.operand(1));
                    model.discard();
                }
                (Builtin::LocalId | Builtin::LocalIndex, Some(size @ 2..)) => {
                    let bounds = [0, size].map(|bound| Metadata::constant(Value::i64(bound)));
                    call.set_metadata("range", Metadata::node(&bounds));
                }
                _ => {}
            }
        }
    }

    /// LLVM takes it that work-group memory may be at address zero, as it is on a GPU.
    pub fn fold_null_tests(&self) {
        for test in self.function.instructions().filter(|each| each.is(Opcode::ICmp)) {
            let (pointer, other) = (test.operand(0), test.operand(1));
            let is_local = pointer.is(Opcode::AddrSpaceCast)
                && pointer.operand(0).as_variable().is_some()
                && pointer.operand(0).ty().space() == Some(LOCAL_SPACE);
            if is_local && other == other.ty().zero() && test.holds_when_less().is_none() {
                test.replace(Type::int(1).constant(test.is_comparison(Compare::NotEqual).into()));
            }
        }
    }

    pub fn lower_sub_group_of_one(&self) {
        builtins::lower(self.function, Builtin::SubGroupBarrier, |_, _| None);
        builtins::lower(self.function, Builtin::Shuffle, |_, arguments| Some(arguments[0]));
        builtins::lower(self.function, Builtin::Ballot, |b, arguments| {
            Some(b.convert(b.is_nonzero(arguments[0]), Type::int(64)))
        });
    }
}

/// Whether `instruction` is a plain load from `objects` or from constant variables.
pub fn loads_from(instruction: Value, objects: &[Value]) -> bool {
    instruction.is(Opcode::Load)
        && instruction.is_plain_access()
        && points_into(instruction.operand(0), objects)
}

/// Whether `address` is in `objects` or in constant variables.
pub fn points_into(address: Value, objects: &[Value]) -> bool {
    let is_fixed = |origin: &Value| {
        objects.contains(origin) || origin.as_variable().is_some_and(|v| v.is_read_only())
    };
    address::origins(address).iter().all(is_fixed)
}
