//! Builds the calls of the runtime, and keeps the tables that their arguments refer to.

use crate::llvm::{Builder, Function, Opcode, Type, Value};
use device_image::checked::{Access, Code, Context, Hooks, Variable};
use std::collections::{HashMap, HashSet};
use std::mem::offset_of;

/// Reports name the line that called into one of these.
const HEADER_FOLDERS: [&str; 3] = ["include/sycl/", "include/CL/", "include/c++/"];

/// What the runtime is told of one kernel, and of the functions that kernels share.
#[derive(Clone)]
pub struct Tables {
    pub code: Code,
    places: HashMap<String, u32>,
    pub static_local_bytes: u64,
    /// Whether the code has a fence, beside which `volatile` is CUDA's spelling of an atomic.
    pub has_fences: bool,
    pub recursive: HashSet<Value>,
}

impl Tables {
    pub fn new(variables: Vec<Variable>, has_fences: bool) -> Self {
        let code = Code { variables, places: vec![String::new()], ..Code::default() };
        let (places, recursive) = Default::default();
        Self { code, places, static_local_bytes: 0, has_fences, recursive }
    }

    pub fn place_of(&mut self, instruction: Value) -> u32 {
        let is_users = |file: &str| !HEADER_FOLDERS.iter().any(|folder| file.contains(folder));
        let Some((file, line, column)) = instruction.positions().find(|it| is_users(&it.0)) else {
            return 0;
        };
        let listed = &mut self.code.places;
        *self.places.entry(format!("{file}:{line}:{column}")).or_insert_with_key(|text| {
            listed.push(text.clone());
            listed.len() as u32 - 1
        })
    }

    pub fn access(&mut self, instruction: Value, align: u32, flags: u64) -> Value {
        Value::i64(Access::new(self.place_of(instruction), align, flags).0)
    }
}

/// A function's way to the runtime.
#[derive(Clone, Copy)]
pub struct Runtime {
    pub context: Value,
    /// The jump that ends the function's entry block, which holds only what we add.
    pub setup_end: Value,
}

/// The offset of one of the [`Hooks`].
macro_rules! hook {
    ($name:ident) => {
        std::mem::offset_of!(device_image::checked::Hooks, $name)
    };
}
pub(super) use hook;

const _: () = assert!(offset_of!(Context, hooks) == 0 && size_of::<Hooks>().is_multiple_of(8));

impl Runtime {
    pub fn new(function: Function, context: impl FnOnce(&Builder) -> Value) -> Self {
        let setup = function.entry();
        setup.start().split_block();
        Self {
            context: context(&Builder::before(setup.terminator())),
            setup_end: setup.terminator(),
        }
    }

    /// Builds what runs once, before all of the function's own code.
    pub fn setup(self) -> Builder {
        Builder::before(self.setup_end)
    }

    pub fn field(self, b: &Builder, offset: usize) -> Value {
        b.offset(self.context, offset as u64)
    }

    /// Pointers and narrow integers among `arguments` are passed as 64-bit numbers.
    pub fn call(self, b: &Builder, hook: usize, result: Type, arguments: &[Value]) -> Value {
        let mut all = vec![self.context];
        all.extend(arguments.iter().map(|argument| to_bits(b, *argument)));
        b.call_pointer(b.load(Type::pointer(), self.field(b, hook)), result, &all)
    }

    /// Calls a hook that gives a value and its taint.
    pub fn call_tainted(self, b: &Builder, hook: usize, arguments: &[Value]) -> (Value, Value) {
        let both = self.call(b, hook, Type::int(64).pair(), arguments);
        (b.member(both, 0), b.member(both, 1))
    }
}

/// Whether values of a type can go through [`to_bits`] and [`from_bits`].
pub fn is_word(ty: Type) -> bool {
    ty.fits_a_lane()
}

pub fn to_bits(b: &Builder, value: Value) -> Value {
    let ty = value.ty();
    let is_real = ty.bits().is_none() && ty.space().is_none();
    let same_size = || Type::int(8 * ty.size() as u32);
    let value = if is_real { b.cast(Opcode::BitCast, value, same_size()) } else { value };
    b.convert(value, Type::int(64))
}

pub fn from_bits(b: &Builder, bits: Value, ty: Type) -> Value {
    if ty.bits().is_some() || ty.space().is_some() {
        return b.convert(bits, ty);
    }
    b.cast(Opcode::BitCast, b.convert(bits, Type::int(8 * ty.size() as u32)), ty)
}
