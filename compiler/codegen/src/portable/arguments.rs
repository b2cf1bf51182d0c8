//! Finds where a simplified kernel reads its arguments, says which of them are worth knowing, and
//! puts in what a key knows.

use super::address::{base_and_offset, origins};
use super::builtins::{self, Builtin};
use crate::graph::Graph;
use crate::llvm::{Block, Builder, Function, Metadata, Opcode, Type, Value};
use device_image::MAX_SMALL_EXTENT;
use device_image::version::{ALIGNMENT, Field, Key, Tuning, constants_offset};
use kernel_desc::{ArgKind, Iteration, Signature};
use std::collections::{HashMap, HashSet};

/// Every launch compares these, so they are few.
const MOST_CAPTURES: usize = 16;
const MOST_CONSTANTS: usize = 64;
const MOST_POINTERS: usize = 8;
/// How often a loop is guessed to run.
const TRIPS: usize = 16;
/// The domain of the alias scopes that tell captured pointers apart.
const APART: &str = "apart";

pub struct Arguments<'a> {
    function: Function,
    signature: &'a Signature,
    /// The values that are a scalar of the arguments or of the specialization constants.
    reads: Vec<(Field, Value)>,
    in_loops: HashSet<Block>,
}

impl<'a> Arguments<'a> {
    /// For a function whose one parameter is the argument buffer.
    pub fn in_buffer(function: Function, signature: &'a Signature) -> Self {
        Self::new(function, signature, HashMap::from([(function.params()[0], 0)]), Vec::new())
    }

    /// For a kernel that has its signature's parameters.
    pub fn in_params(kernel: Function, signature: &'a Signature) -> Self {
        let (mut objects, mut reads) = (HashMap::new(), Vec::new());
        let params = kernel.params().into_iter().zip(signature.arg_spans()).enumerate();
        for (index, (param, span)) in params {
            if kernel.by_value(index).is_none() {
                let is_plain = signature.args[index].kind != ArgKind::LocalPointer;
                reads.extend(field(param, span.start as i64).filter(|_| is_plain));
            } else if is_only_read(param) {
                objects.insert(param, span.start as i64);
            }
        }
        Self::new(kernel, signature, objects, reads)
    }

    /// `objects` are addresses of parts of the argument buffer, each with its offset.
    fn new(
        function: Function,
        signature: &'a Signature,
        objects: HashMap<Value, i64>,
        mut reads: Vec<(Field, Value)>,
    ) -> Self {
        let loads_from = |objects: &HashMap<Value, i64>| {
            let loads =
                function.instructions().filter(|i| i.is(Opcode::Load) && i.is_plain_access());
            let read = |load: Value| {
                let (base, offset) = base_and_offset(load.operand(0));
                field(load, objects.get(&base)?.checked_add(offset)?)
            };
            loads.filter_map(read).collect::<Vec<_>>()
        };
        let size = signature.buffer_size();
        reads.extend(loads_from(&objects));
        reads.retain(|(field, _)| (field.offset + field.size) as usize <= size);
        if !signature.spec_constants.is_empty() {
            let start = constants_offset(size);
            let buffers = reads.iter().filter(|(field, _)| (field.offset + 8) as usize == size);
            let buffers = buffers.map(|(_, buffer)| (*buffer, start as i64)).collect();
            // The slot of a `device_global` holds an address, which differs from run to run.
            let is_constant = |(field, _): &(Field, Value)| {
                let Some(at) = (field.offset as usize).checked_sub(start) else { return false };
                let slot = signature.spec_constants.iter().rfind(|it| it.offset as usize <= at);
                slot.is_some_and(|slot| !slot.is_device_global())
            };
            reads.extend(loads_from(&buffers).into_iter().filter(is_constant));
        }
        Self { function, signature, reads, in_loops: blocks_in_loops(function) }
    }

    /// What a key could usefully hold. Only a GPU has instructions that need alignment.
    pub fn wishes(&self, is_gpu: bool) -> Tuning {
        let size = self.signature.buffer_size();
        let fields = |wanted: &dyn Fn(Field, Value) -> bool, most: usize| {
            let mut fields: Vec<_> =
                self.reads.iter().filter(|(at, read)| wanted(*at, *read)).map(|it| it.0).collect();
            fields.sort_unstable();
            fields.dedup();
            fields.truncate(most);
            fields
        };
        let is_capture = |field: Field| (field.offset as usize) < size;
        let is_pointer = |read: Value| read.ty().space().is_some();
        let is_telling = |read: Value| read.ty().bits().is_some() && self.shapes_code(read);
        let captures = fields(&|at, read| is_capture(at) && is_telling(read), MOST_CAPTURES);
        let constants = fields(&|at, read| !is_capture(at) && !is_pointer(read), MOST_CONSTANTS);
        let accesses = self.accesses();
        let is_used = |at: Field, _| accesses.iter().any(|(_, offset)| *offset == at.offset);
        let pointers: Vec<u32> =
            fields(&is_used, MOST_POINTERS).iter().map(|it| it.offset).collect();
        let stores = accesses.iter().filter(|(access, _)| access.is(Opcode::Store));
        // Knowing that a store changes nothing else lets loads move past it.
        let has_stores_to_pass = stores.clone().any(|(it, _)| self.in_loops.contains(&it.block()))
            || (is_gpu && stores.count() > 1)
            || accesses.windows(3).any(is_load_between_stores);
        let is_slow_when_wide = |each: Value| {
            each.opcode().is_some_and(Opcode::divides) && each.ty().bits() == Some(64)
        };
        let runs = |each: Value| if self.in_loops.contains(&each.block()) { TRIPS } else { 1 };
        let attributes = &self.signature.attributes;
        Tuning {
            instructions: self.function.instructions().count() as u32,
            steps: self.function.instructions().map(runs).sum::<usize>() as u32,
            wants_group_size: self.signature.iteration == Iteration::Groups
                && attributes.work_group_size.is_none(),
            wants_narrow: is_gpu || self.function.instructions().any(is_slow_when_wide),
            first_constant: constants.first().map(|field| field.offset),
            values: [captures, constants].concat(),
            aligned: if is_gpu && accesses.len() > pointers.len() {
                pointers.clone()
            } else {
                vec![]
            },
            apart: if has_stores_to_pass && pointers.len() > 1 { pointers } else { vec![] },
            ..Tuning::default()
        }
    }

    /// Whether `read` ends up as a divisor, a stride, a loop's bound or a flag. A bound on the
    /// work-item's index is none of these, and is no faster for being known.
    fn shapes_code(&self, read: Value) -> bool {
        use Opcode::*;
        let (mut seen, mut pending) = (HashSet::from([read]), vec![read]);
        while let Some(value) = pending.pop() {
            for user in value.users() {
                let is_looping = self.in_loops.contains(&user.block());
                let passes_it_on = match user.opcode() {
                    Some(UDiv | SDiv | URem | SRem) if user.operand(1) == value => return true,
                    Some(Mul | Shl) if !user.operand(1).is_constant() => return true,
                    Some(Br | Switch) => return true,
                    Some(Select) if user.operand(0) == value => return true,
                    Some(ICmp) if is_looping || user.operand(1).is_constant() => return true,
                    Some(Gep) if is_looping && user.operand(0).is(Phi) => return true,
                    Some(ICmp | Gep | Store | Load) => false,
                    Some(Call) => user.calls("llvm."),
                    _ => true,
                };
                if passes_it_on && user.ty().bits().is_some() && seen.insert(user) {
                    pending.push(user);
                }
            }
        }
        false
    }

    /// The loads and stores that surely go through one captured pointer, each with its offset.
    fn accesses(&self) -> Vec<(Value, u32)> {
        let size = self.signature.buffer_size();
        let end = if self.signature.spec_constants.is_empty() { size } else { size - 8 };
        let pointers = self.reads.iter().filter(|(field, _)| (field.offset as usize) < end);
        let offsets: HashMap<Value, u32> = pointers.map(|(at, read)| (*read, at.offset)).collect();
        let through = |access: Value| {
            let mut origins = origins(access.address()?).into_iter().map(|it| offsets.get(&it));
            let first = origins.next()??;
            origins.all(|other| other == Some(first)).then_some((access, *first))
        };
        let is_plain =
            |i: &Value| (i.is(Opcode::Load) || i.is(Opcode::Store)) && i.is_plain_access();
        self.function.instructions().filter(is_plain).filter_map(through).collect()
    }

    /// Makes the code take `key` for granted. Says whether that changed it.
    pub fn bind(self, key: &Key) -> bool {
        self.mark_apart(&key.apart);
        for (field, read) in &self.reads {
            if key.aligned.contains(&field.offset) && read.ty().space().is_some() {
                // LLVM does not follow alignment from one address space to another.
                let casts = read.users().into_iter().filter(|user| user.is(Opcode::AddrSpaceCast));
                for pointer in casts.chain([*read]) {
                    self.after(pointer).assume_aligned(pointer, ALIGNMENT as u32);
                }
            }
            let known = key.values.iter().find(|(known, _)| known == field);
            if let Some((_, bits)) = known.filter(|_| read.ty().space().is_none()) {
                let bits = Type::int(8 * field.size).constant(*bits);
                let opcode =
                    if read.ty().bits() == Some(1) { Opcode::Trunc } else { Opcode::BitCast };
                read.replace_uses(self.after(*read).cast(opcode, bits, read.ty()));
            }
        }
        if !key.aligned.is_empty() {
            self.function.run_passes("infer-alignment", None);
            let assumptions = self.function.instructions().filter(|it| it.calls("llvm.assume"));
            assumptions.for_each(Value::discard);
        }
        let mut is_changed = key.reads_arguments();
        let narrow = [0, MAX_SMALL_EXTENT + 1].map(|bound| Metadata::constant(Value::i64(bound)));
        for (builtin, call) in builtins::calls(self.function) {
            let axis = call.arguments().first().and_then(|axis| axis.as_int());
            let size =
                axis.and_then(|axis| key.group_size?.get(usize::try_from(axis).ok()?).copied());
            match (builtin, size) {
                (Builtin::LocalSize, Some(size)) => call.replace(Value::i64(size.into())),
                _ if key.is_narrow && builtin.takes_axis() => {
                    call.set_metadata("range", Metadata::node(&narrow));
                }
                _ => continue,
            }
            is_changed = true;
        }
        is_changed
    }

    fn after(&self, read: Value) -> Builder {
        if read.is_instruction() { Builder::after(read) } else { Builder::at_start(self.function) }
    }

    /// Unlike `noalias`, scopes say nothing of what other work-items do.
    fn mark_apart(&self, pointers: &[u32]) {
        if pointers.is_empty() {
            return;
        }
        let domain = Metadata::property(APART, &[]);
        let scope = |offset| Metadata::property(&format!("argument {offset}"), &[domain]);
        let scopes: Vec<_> = pointers.iter().map(scope).collect();
        for (access, offset) in self.accesses() {
            if let Some(own) = pointers.iter().position(|pointer| *pointer == offset) {
                let others = [&scopes[..own], &scopes[own + 1..]].concat();
                access.set_metadata("alias.scope", Metadata::node(&scopes[own..=own]));
                access.set_metadata("noalias", Metadata::node(&others));
            }
        }
    }
}

/// Whether two accesses go through captured pointers that are known to reach different allocations.
pub fn are_apart(first: Value, second: Value) -> bool {
    let is_excluded = |scope| second.alias_scopes("noalias").contains(scope);
    let scopes = first.alias_scopes("alias.scope");
    scopes.iter().any(|scope| scope.1.as_deref() == Some(APART) && is_excluded(scope))
}

fn field(read: Value, offset: i64) -> Option<(Field, Value)> {
    let ty = read.ty();
    let is_scalar = matches!(ty.bits(), Some(1 | 8 | 16 | 32 | 64))
        || [Type::float(), Type::double()].contains(&ty)
        || ty.space().is_some();
    let offset = u32::try_from(offset).ok().filter(|offset| is_scalar && *offset < 1 << 30)?;
    Some((Field { offset, size: ty.size() as u32 }, read))
}

/// Whether a load through one pointer parts two stores through another, which could else be merged.
fn is_load_between_stores(accesses: &[(Value, u32)]) -> bool {
    let [(before, to), (between, from), (after, _)] = *accesses else { return false };
    before.is(Opcode::Store)
        && between.is(Opcode::Load)
        && to != from
        && before.block() == after.block()
}

fn is_only_read(object: Value) -> bool {
    use super::address::{accesses, only_reads};
    accesses(object).into_iter().all(|(user, address)| only_reads(user, address))
}

pub fn blocks_in_loops(function: Function) -> HashSet<Block> {
    let blocks = function.entry().reachable();
    let cycles = Graph::of_blocks(&blocks).0.cycles_among(&Vec::from_iter(0..blocks.len()));
    cycles.into_iter().flatten().map(|index| blocks[index]).collect()
}
