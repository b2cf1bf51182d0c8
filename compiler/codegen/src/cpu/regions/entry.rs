//! The two functions of a finished kernel: its entry point, and the one that does its work.

use crate::cpu::item::Item;
use crate::error::Error;
use crate::llvm::{Builder, Function, Module, Place, Type, Value};
use crate::portable::local_memory::{END_ON_CPU, LocalMemory};
use device_image::cpu_abi::{Grid, MEMORY_ALIGN, ThreadMemory};
use kernel_desc::{Signature, readable_name};
use std::mem::{offset_of, size_of};

/// The parameters of [`GroupFunction::function`] that come before the fixed work-group variables.
const LEADING_PARAMS: usize = 7;

/// The function that does a kernel's work. Each block of memory is a parameter of its own, which
/// tells LLVM that it overlaps no other.
pub struct GroupFunction {
    pub function: Function,
    pub arguments: Value,
    pub grid: Value,
    pub begin: Value,
    pub end: Value,
    /// See [`ThreadMemory::updates`].
    pub updates: Value,
    pub item_state: Value,
    pub dynamic_local: Value,
    /// The work-group variables of fixed size, each with its offset.
    pub variables: Vec<(Value, u64)>,
    pub static_local_bytes: u64,
    /// The kernel's name.
    pub name: String,
}

impl GroupFunction {
    /// Moves the work-item's blocks into the new function.
    pub fn around(item: Item, signature: &Signature) -> Result<Self, Error> {
        let memory = LocalMemory::of(item.function)?;
        let (pointer, long) = (Type::pointer(), Type::int(64));
        let mut types = vec![pointer, pointer, long, long];
        types.resize(LEADING_PARAMS + memory.fixed.len(), pointer);
        let function =
            item.function.retype(Type::int(32).function(&types), |run| vec![run.params()[0]]);
        function.set_name(&format!("{} [loops]", symbol(&signature.name)));
        function.make_internal();
        function.set_text("probe-stack", "inline-asm");
        for claim in ["convergent", "memory", "willreturn", "noreturn"] {
            function.remove(claim);
        }

        let params = function.params();
        let [arguments, grid, begin, end, updates, item_state, dynamic_local, ref fixed @ ..] =
            params[..]
        else {
            unreachable!("the function was given these parameters")
        };
        function.mark_read_only(0, signature.buffer_size() as u64);
        function.mark_read_only(1, size_of::<Grid>() as u64);
        for block in LEADING_PARAMS - 3..params.len() {
            function.set_number(Place::Param(block), "noalias", 0);
        }
        function.set_number(Place::Param(LEADING_PARAMS - 2), "align", MEMORY_ALIGN as u64);

        let dynamic = memory.dynamic.iter().map(|variable| {
            (variable, if variable.name() == END_ON_CPU { item_state } else { dynamic_local })
        });
        let b = Builder::at_start(function);
        for (variable, param) in
            memory.fixed.iter().map(|(v, _)| v).zip(fixed.iter().copied()).chain(dynamic)
        {
            let address = b.convert(param, variable.ty());
            let is_here =
                |user: &Value| user.is_instruction() && user.block().function() == function;
            for user in variable.users().into_iter().filter(is_here) {
                user.replace_operand(**variable, address);
            }
        }
        let offsets = memory.fixed.iter().map(|(_, offset)| *offset);
        Ok(Self {
            function,
            arguments,
            grid,
            begin,
            end,
            updates,
            item_state,
            dynamic_local,
            variables: fixed.iter().copied().zip(offsets).collect(),
            static_local_bytes: memory.fixed_bytes,
            name: signature.name.clone(),
        })
    }

    /// Adds the `cpu_abi::Entry`, and gives its symbol.
    pub fn add_entry(&self, module: &Module) -> String {
        let (pointer, long) = (Type::pointer(), Type::int(64));
        let ty = Type::int(32).function(&[pointer, pointer, pointer, long, long]);
        let name = symbol(&self.name);
        let entry = module.add_function(&name, ty);
        let b = Builder::at_end(entry.add_block());
        let [arguments, grid, memory, begin, end] = entry.params()[..] else {
            unreachable!("the function was given these parameters")
        };
        let block = |field: usize| b.load(pointer, b.offset(memory, field as u64));
        let mut values = vec![arguments, grid, begin, end];
        values.push(block(offset_of!(ThreadMemory, updates)));
        values.push(block(offset_of!(ThreadMemory, item_state)));
        values.push(block(offset_of!(ThreadMemory, dynamic_local)));
        let fixed = block(offset_of!(ThreadMemory, static_local));
        values.extend(self.variables.iter().map(|(_, offset)| b.offset(fixed, *offset)));
        let status = b.call(self.function, &values);
        b.ret(Some(status));
        status.describe_caller(&name);
        // Its frame names the kernel in a backtrace.
        entry.set_text("disable-tail-calls", "true");
        entry.export();
        entry.name()
    }
}

/// What profilers and debuggers call a kernel. To a linker, `@` would start a version.
fn symbol(kernel: &str) -> String {
    format!("kernel {}", readable_name(kernel).replace('@', "_"))
}
