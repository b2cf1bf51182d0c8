//! Finds the object that each of a function's pointers is derived from.
//!
//! An object goes with its pointer through offsets, casts, phis and selects. For a pointer that is
//! read from memory or made from a number, the runtime finds the object by its value.

use super::calls::{Runtime, Tables, hook};
use crate::error::Error;
use crate::llvm::{self, Builder, Function, Opcode, Type, Value};
use crate::portable::address::{self, base_and_offset};
use crate::portable::local_memory::{END_ON_CPU, LocalMemory};
use device_image::checked::{Binding, Context, OBJECT_BYTES, Source, Variable};
use kernel_desc::readable_name;
use std::collections::{HashMap, HashSet};
use std::mem::offset_of;

pub struct Objects {
    runtime: Runtime,
    /// A kernel's argument buffer.
    arguments: Option<Value>,
    /// Each object is a 64-bit number.
    known: HashMap<Value, Value>,
    /// Phis of pointers, each with the phi of their objects that still lacks its inputs.
    open: Vec<(Value, Value)>,
    /// The objects of sources, each with its index.
    bound: HashMap<Value, usize>,
    /// The objects that are written through.
    written: Vec<Value>,
}

impl Objects {
    pub fn new(runtime: Runtime, arguments: Option<Value>) -> Self {
        let (known, open, bound, written) = Default::default();
        Self { runtime, arguments, known, open, bound, written }
    }

    /// The object and the address of a source.
    fn bind(&mut self, source: Source, tables: &mut Tables) -> (Value, Value) {
        let sources = &mut tables.code.sources;
        let is_shared = |known: &Source| *known == source && !matches!(known, Source::Local(_));
        let index = sources.iter().position(is_shared).unwrap_or_else(|| {
            sources.push(source);
            sources.len() - 1
        });
        let b = &self.runtime.setup();
        let all = b.load(Type::pointer(), self.runtime.field(b, offset_of!(Context, bindings)));
        let field =
            |ty, offset| b.load(ty, b.offset(all, (index * size_of::<Binding>() + offset) as u64));
        let object = field(Type::int(64), offset_of!(Binding, object));
        self.bound.insert(object, index);
        (object, field(Type::pointer(), offset_of!(Binding, address)))
    }

    /// Has a kernel get its work-group variables from the runtime.
    pub fn bind_local(&mut self, kernel: Function, tables: &mut Tables) -> Result<(), Error> {
        let memory = LocalMemory::of(kernel)?;
        tables.static_local_bytes = memory.fixed_bytes;
        let fixed = memory.fixed.iter().map(|(it, _)| (it, Source::Local(describe_global(*it))));
        let dynamic = memory.dynamic.iter().map(|it| {
            (it, if it.name() == END_ON_CPU { Source::LocalEnd } else { Source::DynamicLocal })
        });
        for (variable, source) in fixed.chain(dynamic) {
            let (object, address) = self.bind(source, tables);
            let address = self.runtime.setup().convert(address, variable.ty());
            let is_here = |user: &Value| user.is_instruction() && user.block().function() == kernel;
            for user in variable.users().into_iter().filter(is_here) {
                user.replace_operand(**variable, address);
            }
            self.known.insert(address, object);
        }
        Ok(())
    }

    /// Makes a variable of a fixed size known to the runtime.
    pub fn declare(&mut self, alloca: Value, name: Option<String>, tables: &mut Tables) {
        let variable = describe(alloca.allocated_type(), name);
        let b = &self.runtime.setup();
        let (object, address) = match self.take_copy_of_arguments(alloca) {
            Some(offset) => self.bind(Source::Captured(offset, variable), tables),
            None => {
                // The object comes first, so that no variable starts where another ends.
                let align = alloca.align().max(8);
                let start = OBJECT_BYTES.next_multiple_of(align.into());
                let room = b.local_aligned(Type::bytes(start + 2 * variable.size), align);
                let (address, index) = (b.offset(room, start), tables.code.private.len() as u64);
                tables.code.private.push(variable);
                let arguments = [room, address, Value::i64(index)];
                self.runtime.call(b, hook!(declare), Type::void(), &arguments);
                (b.convert(room, Type::int(64)), address)
            }
        };
        alloca.replace(address);
        self.known.insert(address, object);
    }

    /// If a variable only ever holds one copy of some arguments, drops that copy and gives their
    /// offset.
    fn take_copy_of_arguments(&self, alloca: Value) -> Option<u32> {
        let mut writes = address::accesses(alloca);
        writes.retain(|(user, at)| !address::only_reads(*user, *at));
        let [(copy, _)] = writes[..] else { return None };
        let is_whole = copy.calls("llvm.memcpy")
            && copy.operand(0) == alloca
            && copy.operand(2).as_int() == Some(alloca.allocated_type().size() as i64);
        let offset = is_whole.then(|| self.argument_offset(copy.operand(1)))??;
        copy.discard();
        Some(offset)
    }

    pub fn argument_offset(&self, address: Value) -> Option<u32> {
        let (base, offset) = base_and_offset(address);
        (Some(base) == self.arguments).then_some(offset as u32)
    }

    /// Whether a read needs no check, since it is of an argument or within a constant.
    pub fn is_sound_read(&self, address: Value, bytes: u64) -> bool {
        let (base, offset) = base_and_offset(address);
        let is_within = |variable: llvm::Variable| {
            let room = variable.value_type().size().checked_sub(bytes);
            variable.is_read_only() && room.is_some_and(|room| offset as u64 <= room)
        };
        Some(base) == self.arguments || base.as_variable().is_some_and(is_within)
    }

    pub fn of(&mut self, mut pointer: Value, tables: &mut Tables) -> Value {
        while let Some(source) =
            derived_from(pointer).filter(|_| !self.known.contains_key(&pointer))
        {
            pointer = source;
        }
        if let Some(object) = self.known.get(&pointer) {
            return *object;
        }
        let object = match pointer.opcode().filter(|_| pointer.is_instruction()) {
            Some(Opcode::Phi) => {
                let phi = Builder::before(pointer).phi(Type::int(64), &[]);
                self.open.push((pointer, phi));
                phi
            }
            Some(Opcode::Select) => {
                let [then, otherwise] = [1, 2].map(|at| self.of(pointer.operand(at), tables));
                Builder::before(pointer).select(pointer.operand(0), then, otherwise)
            }
            _ => self.of_root(pointer, tables),
        };
        self.known.insert(pointer, object);
        object
    }

    fn of_root(&mut self, pointer: Value, tables: &mut Tables) -> Value {
        let read = if pointer.is(Opcode::IntToPtr) { pointer.operand(0) } else { pointer };
        let is_address = read.is(Opcode::Load) && read.ty().size() == 8;
        if let Some(offset) = is_address.then(|| self.argument_offset(read.operand(0))).flatten() {
            return self.bind(Source::Pointer(offset), tables).0;
        }
        let b =
            &if pointer.is_instruction() { Builder::after(pointer) } else { self.runtime.setup() };
        let is_variable = Value::i64(pointer.as_variable().is_some().into());
        self.runtime.call(b, hook!(resolve), Type::int(64), &[pointer, is_variable])
    }

    pub fn note_write(&mut self, object: Value) {
        self.written.push(object);
    }

    pub fn finish(&mut self, tables: &mut Tables) {
        while let Some((pointer, phi)) = self.open.pop() {
            for (value, from) in pointer.incoming() {
                phi.add_incoming(self.of(value, tables), from);
            }
        }
        let roots: HashSet<Value> =
            self.written.iter().flat_map(|it| address::origins(*it)).collect();
        // A private variable's object is its address, and only the runtime's answers are calls.
        tables.code.writes_elsewhere |= roots.iter().any(|root| root.is(Opcode::Call));
        tables.code.written =
            roots.iter().filter_map(|root| self.bound.get(root).copied()).collect();
        tables.code.written.sort_unstable();
    }
}

fn derived_from(pointer: Value) -> Option<Value> {
    let operand = || pointer.operand(0);
    match pointer.opcode()? {
        Opcode::Gep | Opcode::AddrSpaceCast | Opcode::Freeze => Some(operand()),
        // LLVM copies a struct's pointers as numbers.
        Opcode::IntToPtr => operand().is(Opcode::PtrToInt).then(|| operand().operand(0)),
        _ => None,
    }
}

fn describe(mut ty: Type, name: Option<String>) -> Variable {
    let (size, mut extents) = (ty.size(), Vec::new());
    if ty.struct_name().is_some_and(|name| name.starts_with("struct.std::array")) {
        ty = ty.member(0).0;
    }
    while let Some(length) = ty.length() {
        extents.push(length);
        ty = ty.member(0).0;
    }
    // What LLVM or our own passes have made says nothing of its elements.
    if ty == Type::int(8) && name.is_none() {
        extents.clear();
    }
    Variable { name, size, extents, is_read_only: false }
}

pub fn describe_global(variable: llvm::Variable) -> Variable {
    let symbol = variable.name();
    let is_made_up =
        symbol.is_empty() || symbol.starts_with('.') || symbol.starts_with("group_memory");
    let name = (!is_made_up).then(|| {
        let path = readable_name(&symbol);
        path.rsplit([':', '.']).next().unwrap_or_default().to_owned()
    });
    Variable { is_read_only: variable.is_read_only(), ..describe(variable.value_type(), name) }
}
