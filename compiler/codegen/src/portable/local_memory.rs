//! Gives work-group memory its variables.

use super::LOCAL_SPACE;
use super::builtins::{self, Builtin};
use crate::error::Error;
use crate::llvm::{Builder, Function, Module, Type, Value, Variable};
use device_image::cpu_abi::MEMORY_ALIGN;
use std::collections::HashSet;

/// Far more than any device has, and little enough that sums cannot overflow.
const LARGEST_VARIABLE: i64 = 1 << 40;

/// Turns a flattened kernel's requests for work-group memory into variables.
pub fn allocate(module: &Module, kernel: Function) -> Result<(), Error> {
    let requests = || {
        let is_request = |builtin| matches!(builtin, Builtin::StaticLocal | Builtin::GroupScratch);
        builtins::calls(kernel).into_iter().filter(move |(builtin, _)| is_request(*builtin))
    };
    if requests().any(|(_, call)| shape(call).is_none()) {
        kernel.run_passes("sccp,instsimplify,simplifycfg,instsimplify", None);
    }
    let satisfy = |calls: &[Value], (size, align)| {
        let variable = define(module, size, align);
        for call in calls {
            call.replace(Builder::before(*call).convert(*variable, Type::pointer()));
        }
    };
    let (mut scratch_calls, mut scratch) = (Vec::new(), (0, 1));
    for (builtin, call) in requests() {
        let (size, align) = shape(call).ok_or_else(|| {
            let problem = "asks for work-group memory without a constant size and alignment";
            Error::kernel(&kernel.name(), problem)
        })?;
        if builtin == Builtin::StaticLocal {
            satisfy(&[call], (size, align));
        } else {
            scratch_calls.push(call);
            scratch = (scratch.0.max(size), scratch.1.max(align));
        }
    }
    if !scratch_calls.is_empty() {
        satisfy(&scratch_calls, scratch);
    }
    Ok(())
}

pub fn define(module: &Module, size: u64, align: u32) -> Variable {
    let variable = module.add_variable("group_memory", Type::bytes(size), LOCAL_SPACE);
    variable.set_initializer(variable.value_type().undefined());
    variable.set_align(align);
    variable.make_internal();
    variable
}

fn shape(request: Value) -> Option<(u64, u32)> {
    let size = request.operand(0).as_int().filter(|size| (0..LARGEST_VARIABLE).contains(size))?;
    let align = u32::try_from(request.operand(1).as_int()?).ok()?;
    align.is_power_of_two().then_some((size as u64, align))
}

/// The start of the launch's dynamic work-group memory.
pub fn dynamic_start(module: &Module) -> Variable {
    const NAME: &str = "olsycl_dynamic_memory";
    module.variable(NAME).unwrap_or_else(|| module.add_variable(NAME, Type::bytes(0), LOCAL_SPACE))
}

/// The name of [`end_on_cpu`].
pub const END_ON_CPU: &str = "olsycl_local_memory_end";

/// The end of all the work-group memory, which on the CPU begins with the dynamic part.
pub fn end_on_cpu(module: &Module) -> Variable {
    let declare = || module.add_variable(END_ON_CPU, Type::bytes(0), LOCAL_SPACE);
    module.variable(END_ON_CPU).unwrap_or_else(declare)
}

/// The work-group variables that one kernel uses.
pub struct LocalMemory {
    /// Those of fixed size, each with its offset.
    pub fixed: Vec<(Variable, u64)>,
    /// The size of them all.
    pub fixed_bytes: u64,
    /// Those that name the start of the launch's dynamic memory.
    pub dynamic: Vec<Variable>,
}

impl LocalMemory {
    /// Also makes each variable a direct operand of the instructions that use it.
    pub fn of(kernel: Function) -> Result<Self, Error> {
        let mut pending: Vec<Value> = kernel.instructions().flat_map(Value::operands).collect();
        let (mut seen, mut variables) = (HashSet::new(), Vec::new());
        while let Some(value) = pending.pop() {
            if !value.is_constant() || !seen.insert(value) {
                continue;
            }
            match value.as_variable() {
                Some(variable) if variable.ty().space() == Some(LOCAL_SPACE) => {
                    variables.push(variable);
                }
                None if value.as_function().is_none() => pending.extend(value.operands()),
                _ => {}
            }
        }
        variables.iter().for_each(|variable| variable.expand_constant_users());

        let (defined, dynamic): (Vec<_>, _) = variables.into_iter().partition(|v| v.is_defined());
        let mut memory = Self { fixed: Vec::new(), fixed_bytes: 0, dynamic };
        for variable in defined {
            let align = variable.align().max(variable.value_type().align());
            if align as usize > MEMORY_ALIGN {
                let problem = format!("aligns work-group memory to more than {MEMORY_ALIGN} bytes");
                return Err(Error::kernel(&kernel.name(), problem));
            }
            let offset = memory.fixed_bytes.next_multiple_of(align.into());
            memory.fixed.push((variable, offset));
            memory.fixed_bytes = offset + variable.value_type().size();
        }
        Ok(memory)
    }
}
