//! What code for NVIDIA's and AMD's GPUs has in common.

pub mod barriers;

use crate::error::Error;
use crate::llvm::{Builder, Compare, Function, Module, Opcode, Value, Variable};
use crate::portable::builtins::{self, Builtin};
use crate::portable::describe::plain_symbol;
use crate::portable::local_memory::{self, LocalMemory};
use crate::portable::own_maths::Choice;
use crate::portable::references::References;
use crate::program::Program;
use device_image::CompiledKernel;
use kernel_desc::{Iteration, Signature};

/// Enough for every SYCL type. The padding before dynamic memory grows with it.
const DYNAMIC_MEMORY_ALIGN: u32 = 128;

pub fn describe(
    kernel: Function,
    signature: &Signature,
    sub_group_size: u32,
) -> Result<CompiledKernel, Error> {
    Ok(CompiledKernel {
        name: signature.name.clone(),
        entry: plain_symbol(&signature.name),
        static_local_bytes: LocalMemory::of(kernel)?.fixed_bytes,
        item_state_bytes: 0,
        stack_bytes: None,
        may_wait: None,
        accesses: None,
        max_steps: None,
        sub_group_size,
        takes_range: signature.iteration == Iteration::Range,
        remarks: Vec::new(),
        unsupported: None,
    })
}

/// The start of the launch's dynamic work-group memory.
pub fn dynamic_start(module: &Module) -> Variable {
    let start = local_memory::dynamic_start(module);
    start.set_align(DYNAMIC_MEMORY_ALIGN);
    start
}

/// Gives the lowered `kernels` their entries' names and our maths. `program` finds them no more.
pub fn finish(program: &Program, kernels: &[CompiledKernel], maths: &Choice) -> Result<(), Error> {
    refuse_long_double(program)?;
    for (kernel, compiled) in program.kernels().zip(kernels) {
        kernel.set_name(&compiled.entry);
    }
    let module = &program.module;
    module.definitions().try_for_each(|function| maths.lower(module, function).map(drop))
}

fn refuse_long_double(program: &Program) -> Result<(), Error> {
    let uses_it = |symbol: Value| {
        let instructions = symbol.as_function().into_iter().flat_map(Function::instructions);
        instructions.flat_map(Value::operands).any(|value| value.ty().is_wider_than_double())
    };
    let culprits = References::of(&program.module).reaching(uses_it);
    match program.signatures.iter().find(|each| culprits.contains(&program.kernel(each))) {
        Some(kernel) => Err(Error::kernel(&kernel.name, "uses `long double`, which GPUs lack")),
        None => Ok(()),
    }
}

/// Runs the kernel's body for this thread's own index, then for each one a whole grid further on.
///
/// One loop serves all three axes, and carries from one to the next without branches. LLVM then finds
/// no nest of counted loops, and prepares little for later rounds, which a grid that covers the
/// range never runs.
///
/// `ask` gives an index or a size of the launch itself.
pub fn stride_over_range(kernel: Function, ask: fn(&Builder, Builtin, usize) -> Value) {
    let params = kernel.params();
    let range = &params[params.len() - 3..];
    let returns: Vec<Value> = kernel.instructions().filter(|each| each.is(Opcode::Ret)).collect();
    let allocas: Vec<Value> =
        kernel.entry().instructions().into_iter().filter(|i| i.is(Opcode::Alloca)).collect();
    let setup = kernel.entry();
    let body = setup.start().split_block();
    let b = &Builder::reopening(setup);
    allocas.into_iter().for_each(|alloca| b.take(alloca));

    let own = |axis| {
        b.add(
            b.multiply(ask(b, Builtin::GroupId, axis), ask(b, Builtin::LocalSize, axis)),
            ask(b, Builtin::LocalId, axis),
        )
    };
    let is_inside = |index, axis: usize| b.compare(Compare::Below, index, range[axis]);
    let [head, step, latch, done] = [(); 4].map(|()| b.new_block());
    let first = [0, 1, 2].map(own);
    let [x, y, z] = [0, 1, 2].map(|axis| is_inside(first[axis], axis));
    b.branch(b.binary(Opcode::And, b.binary(Opcode::And, x, y), z), head, done);

    b.move_to(head);
    let index = first.map(|start| b.phi(start.ty(), &[(start, setup)]));
    b.jump(body);
    returns.into_iter().for_each(|ret| _ = Builder::reopening(ret.block()).jump(step));

    b.move_to(step);
    let grid = [0, 1, 2].map(|axis| ask(b, Builtin::GlobalSize, axis));
    let [x, y, z] = [0, 1, 2].map(|axis| is_inside(grid[axis], axis));
    b.branch(b.binary(Opcode::Or, b.binary(Opcode::Or, x, y), z), latch, done);

    b.move_to(latch);
    let mut advance = grid[0];
    for axis in 0..2 {
        let next = b.add(index[axis], advance);
        let stays = is_inside(next, axis);
        index[axis].add_incoming(b.select(stays, next, first[axis]), latch);
        advance = b.select(stays, Value::i64(0), grid[axis + 1]);
    }
    let next = b.add(index[2], advance);
    index[2].add_incoming(next, latch);
    b.branch(is_inside(next, 2), head, done);
    b.move_to(done);
    b.ret(None);

    builtins::lower_axis_queries(&kernel.blocks(), true, |_, query, axis| match query {
        Builtin::GlobalId => index[axis],
        _ => range[axis],
    });
}
