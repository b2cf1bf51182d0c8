//! Makes the image of a module of portable IR.

use super::builtins::Builtin;
use super::references::References;
use super::{
    CONSTANT_SPACE, GLOBAL_SPACE, LOCAL_SPACE, fingerprints, flatten, library, spec_constants,
};
use crate::error::Error;
use crate::llvm::{Builder, Function, Module, Type, Value};
use device_image::{Global, Image, Kernel};
use kernel_desc::{Arg, ArgKind, Iteration, Signature, SpecConstant};
use std::collections::{HashMap, HashSet};

/// The image of `module`, whose kernels have no attributes and no descriptors yet.
pub fn image(module: &Module, mut slots: Slots) -> Result<Image, Error> {
    let references = References::of(module);
    let ranges = references.reaching(|symbol| Builtin::of(symbol) == Some(Builtin::RangeKernel));
    let mut image = Image::default();
    for function in module.functions() {
        let name = function.name();
        if !function.is_defined() {
            image.imports.extend((!library::is_supplied(function)).then_some(name));
        } else if function.is_kernel() {
            let is_range = ranges.contains(&function);
            let mut signature = Signature::new(&name, args(function)?);
            signature.iteration = if is_range { Iteration::Range } else { Iteration::Groups };
            signature.spec_constants = slots.remove(&name).unwrap_or_default();
            image.kernels.push(Kernel::from(signature));
        } else if function.is_exported() {
            image.exports.push(name);
        }
    }
    for variable in module.variables() {
        let is_shared = variable.is_exported() || !variable.is_read_only();
        if is_shared && variable.is_defined() && variable.ty().space() != Some(LOCAL_SPACE) {
            variable.set_name(&plain_symbol(&variable.name()));
            variable.export();
            image
                .globals
                .push(Global { name: variable.name(), size: variable.value_type().size() });
        }
    }
    image.ir = module.to_bitcode();
    fingerprints::add(&mut image, module);
    Ok(image)
}

/// A name that every target's assembler takes. Different names stay different.
pub fn plain_symbol(name: &str) -> String {
    let mut plain = String::new();
    for (index, byte) in name.bytes().enumerate() {
        if byte.is_ascii_alphabetic() || byte == b'_' || (byte.is_ascii_digit() && index > 0) {
            plain.push(byte.into());
        } else {
            plain.push_str(&format!("${byte:02x}"));
        }
    }
    if plain.len() < 2 && !plain.starts_with(char::is_alphabetic) {
        plain.push('$');
    }
    plain
}

fn args(kernel: Function) -> Result<Vec<Arg>, Error> {
    if kernel.value_type().result() != Type::void() {
        return Err(Error::kernel(&kernel.name(), "has a result; make it return `void`"));
    }
    let arg = |(index, param): (usize, Value)| {
        let ty = param.ty();
        let (kind, ty, align) = match (kernel.by_value(index), ty.space()) {
            (Some((object, align)), _) => (ArgKind::Value, object, align),
            (None, Some(LOCAL_SPACE)) => (ArgKind::LocalPointer, ty, ty.align()),
            (None, Some(0 | GLOBAL_SPACE | CONSTANT_SPACE)) => {
                (ArgKind::GlobalPointer, ty, ty.align())
            }
            (None, None) if ty.is_sized() => (ArgKind::Value, ty, ty.align()),
            _ => return None,
        };
        Some(Arg { kind, size: ty.size().try_into().ok().filter(|size| *size > 0)?, align })
    };
    let args = kernel.params().into_iter().enumerate().map(arg).collect::<Option<_>>();
    let problem = "has a parameter that is empty, or that no argument buffer can hold";
    args.ok_or_else(|| Error::kernel(&kernel.name(), problem))
}

/// The specialization constants of each kernel that reaches any, by its name.
pub type Slots = HashMap<String, Vec<SpecConstant>>;

pub fn spec_constant_slots(module: &Module) -> Result<Slots, Error> {
    if Builtin::SpecConstant.calls_in_module(module).is_empty() {
        return Ok(Slots::new());
    }
    let readers =
        References::of(module).reaching(|s| Builtin::of(s) == Some(Builtin::SpecConstant));
    let copy = copy_of_kernels(module, &readers);
    // A read whose result is ignored needs a slot too, since a compile may be left with it.
    for call in Builtin::SpecConstant.calls_in_module(&copy) {
        Builder::after(call).call_named("olsycl_keep", Type::void(), &[call]);
    }
    flatten::flatten(&copy);
    let kernels = copy.definitions().filter(|f| f.is_kernel());
    kernels.map(|kernel| Ok((kernel.name(), spec_constants::slots(kernel)?))).collect()
}

/// A copy of `module` with just the kernels that are in `wanted`, flattened. It answers what only
/// inlining can tell, so that other kernels need not pay for it.
pub fn flattened_copy(module: &Module, wanted: &HashSet<Value>) -> Module {
    let copy = copy_of_kernels(module, wanted);
    flatten::flatten(&copy);
    copy
}

fn copy_of_kernels(module: &Module, wanted: &HashSet<Value>) -> Module {
    let copy = module.clone();
    for (original, function) in module.definitions().zip(copy.definitions()) {
        if !(original.is_kernel() && wanted.contains(&original)) {
            function.make_internal();
        }
    }
    copy.run_passes("globaldce", None);
    copy
}
