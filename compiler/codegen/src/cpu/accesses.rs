//! Works out which memory a kernel may touch, so that the runtime can tell when two launches cannot
//! affect each other.

use super::offsets;
use crate::llvm::{Function, Opcode, Scope, Value};
use crate::portable::builtins::Builtin;
use crate::portable::{LOCAL_SPACE, address};
use device_image::{Access, Span};
use std::collections::HashSet;

/// Beyond this many accesses, further ones are listed without their spans.
const MAX_SPANS: usize = 32;

/// What some code does to memory.
#[derive(Default)]
pub struct Effects {
    /// All that it does outside its private and work-group memory.
    pub accesses: Vec<Access>,
    /// Whether it has atomics or fences that another work-group could observe.
    pub is_ordered: bool,
    /// Whether it may also reach memory that `accesses` leaves out.
    pub touches_unshared: bool,
}

/// They are unknown if `item` follows pointers that it finds in memory, uses variables, prints, or
/// makes volatile accesses.
pub fn of(item: Function) -> Option<Effects> {
    let mut walk = Walk::new(item);
    walk.function(item).map(|()| walk.found)
}

/// The same for one instruction of `item`.
pub fn of_instruction(item: Function, instruction: Value) -> Option<Effects> {
    let mut walk = Walk::new(item);
    walk.instruction(instruction, &item.params()).map(|()| walk.found)
}

/// Where in the argument `buffer` the pointer `origin` is loaded from, if it is.
pub fn pointer_argument(buffer: Value, origin: Value) -> Option<u32> {
    let bits = if origin.is(Opcode::IntToPtr) { origin.operand(0) } else { origin };
    offsets::argument(buffer, bits).filter(|field| field.size == 8).map(|field| field.offset)
}

struct Walk {
    /// The address of the argument buffer.
    buffer: Value,
    seen: HashSet<Function>,
    found: Effects,
}

impl Walk {
    fn new(item: Function) -> Self {
        Self { buffer: item.params()[0], seen: HashSet::new(), found: Effects::default() }
    }

    fn function(&mut self, function: Function) -> Option<()> {
        if !self.seen.insert(function) {
            return Some(());
        }
        let params = function.params();
        function.instructions().try_for_each(|each| self.instruction(each, &params))
    }

    fn instruction(&mut self, instruction: Value, params: &[Value]) -> Option<()> {
        self.found.is_ordered |= instruction.is_atomic()
            && match instruction.address() {
                Some(at) => !address::origins(at).into_iter().all(is_unshared),
                None => !matches!(instruction.scope(), Scope::Thread | Scope::Block),
            };
        if let Some(at) = instruction.address() {
            let is_load = instruction.is(Opcode::Load);
            let is_volatile = !instruction.is_plain_access() && !instruction.is_atomic();
            if is_volatile && !address::origins(at).iter().all(|origin| origin.is(Opcode::Alloca)) {
                return None;
            }
            let stored = || instruction.operand(usize::from(!instruction.is(Opcode::Store)));
            let bytes = if is_load { instruction } else { stored() }.ty().size();
            return self.access(at, !is_load, bytes.try_into().ok(), params);
        }
        match instruction.opcode()? {
            Opcode::Call => self.call(instruction, params),
            Opcode::Other => None,
            _ => Some(()),
        }
    }

    /// The caller answers for what a function does with its pointer parameters.
    fn call(&mut self, call: Value, params: &[Value]) -> Option<()> {
        let (callee, arguments) = (call.callee()?, call.arguments());
        if callee.is_defined() {
            self.function(callee)?;
        } else if !callee.is_intrinsic() && !callee.is_pure() && Builtin::called_by(call).is_none()
        {
            return None;
        }
        let is_block = ["llvm.memcpy", "llvm.memmove", "llvm.memset"].iter().any(|n| call.calls(n));
        let bytes = is_block.then(|| arguments[2].as_int()).flatten();
        arguments.iter().enumerate().try_for_each(|(index, argument)| match argument.ty() {
            ty if ty.space().is_some() => {
                self.access(*argument, !is_block || index == 0, bytes, params)
            }
            ty if ty.lanes().is_some() && ty.member(0).0.space().is_some() => None,
            _ => Some(()),
        })
    }

    fn access(
        &mut self,
        at: Value,
        writes: bool,
        bytes: Option<i64>,
        params: &[Value],
    ) -> Option<()> {
        for origin in address::origins(at) {
            if params.contains(&origin) || is_unshared(origin) {
                self.found.touches_unshared = true;
                continue;
            }
            let pointer = pointer_argument(self.buffer, origin)?;
            let offset = offsets::between(self.buffer, origin, at);
            let span = offset.zip(bytes).map(|(offset, bytes)| Span { offset, bytes });
            self.add(Access { pointer, writes, span });
        }
        Some(())
    }

    fn add(&mut self, mut access: Access) {
        let found = &mut self.found.accesses;
        if found.len() >= MAX_SPANS {
            access.span = None;
        }
        let is_alike =
            |old: &&mut Access| (old.pointer, old.writes) == (access.pointer, access.writes);
        for old in found.iter_mut().filter(is_alike) {
            let Some(old) = &mut old.span else { return };
            if let Some(both) = access.span.as_ref().and_then(|new| join(old, new, access.writes)) {
                *old = both;
                return;
            }
        }
        found.push(access);
    }
}

/// One span for two that move together. Stores keep their gaps, which matter to streaming.
fn join(a: &Span, b: &Span, writes: bool) -> Option<Span> {
    let [first, second] = if a.offset.constant <= b.offset.constant { [a, b] } else { [b, a] };
    let distance = second.offset.constant.checked_sub(first.offset.constant)?;
    (a.offset.terms == b.offset.terms && (!writes || distance <= first.bytes)).then_some(())?;
    let bytes = first.bytes.max(distance.checked_add(second.bytes)?);
    Some(Span { offset: first.offset.clone(), bytes })
}

/// Whether nothing that another launch writes can be reached from `origin`, or the reverse.
pub fn is_unshared(origin: Value) -> bool {
    let ty = origin.ty();
    origin.is(Opcode::Alloca)
        || ty.space() == Some(LOCAL_SPACE)
        || origin.calls("llvm.threadlocal.address")
        || matches!(Builtin::called_by(origin), Some(Builtin::StaticLocal | Builtin::GroupScratch))
        || origin.as_variable().is_some_and(|variable| variable.is_read_only())
        || [ty.zero(), ty.undefined(), ty.poison()].contains(&origin)
}
