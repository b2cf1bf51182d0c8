//! Works out which memory a kernel may touch, so that the runtime can tell when two launches cannot
//! affect each other.

use crate::llvm::{Function, Opcode, Value};
use crate::portable::builtins::Builtin;
use crate::portable::{LOCAL_SPACE, address};
use device_image::{Access, Span, Term};
use std::collections::HashSet;

/// Beyond this many accesses, further ones are listed without their spans.
const MAX_SPANS: usize = 32;
/// How deep an index's expression is followed.
const MAX_DEPTH: u32 = 6;

/// All that `item` does outside its private and work-group memory. There is no list if it follows
/// pointers that it finds in memory, uses variables, prints, or makes volatile accesses.
pub fn of(item: Function) -> Option<Vec<Access>> {
    let mut walk = Walk { buffer: item.params()[0], seen: HashSet::new(), found: Vec::new() };
    walk.function(item)?;
    Some(walk.found)
}

struct Walk {
    /// The address of the argument buffer.
    buffer: Value,
    seen: HashSet<Function>,
    found: Vec<Access>,
}

impl Walk {
    fn function(&mut self, function: Function) -> Option<()> {
        if !self.seen.insert(function) {
            return Some(());
        }
        let params = function.params();
        function.instructions().try_for_each(|each| self.instruction(each, &params))
    }

    fn instruction(&mut self, instruction: Value, params: &[Value]) -> Option<()> {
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
            if !params.contains(&origin) && !is_unshared(origin) {
                let pointer = self.pointer_argument(origin)?;
                let span = bytes.and_then(|bytes| self.span(at, origin, bytes));
                self.add(Access { pointer, writes, span });
            }
        }
        Some(())
    }

    fn add(&mut self, mut access: Access) {
        if self.found.len() >= MAX_SPANS {
            access.span = None;
        }
        let is_alike =
            |old: &&mut Access| (old.pointer, old.writes) == (access.pointer, access.writes);
        for old in self.found.iter_mut().filter(is_alike) {
            match (&mut old.span, &access.span) {
                (None, _) => return,
                (Some(old), Some(new)) if old.terms == new.terms => {
                    (old.start, old.end) = (old.start.min(new.start), old.end.max(new.end));
                    return;
                }
                _ => {}
            }
        }
        self.found.push(access);
    }

    /// Where in the argument buffer `value` is loaded from, if it is and has this size.
    fn argument(&self, value: Value, bytes: u64) -> Option<u32> {
        let ty = value.ty();
        (value.is(Opcode::Load) && ty.lanes().is_none() && ty.size() == bytes).then_some(())?;
        let (base, offset) = address::base_and_offset(value.operand(0));
        offset.try_into().ok().filter(|_| base == self.buffer)
    }

    fn pointer_argument(&self, origin: Value) -> Option<u32> {
        self.argument(if origin.is(Opcode::IntToPtr) { origin.operand(0) } else { origin }, 8)
    }

    /// The `bytes` at `at`, if that is `origin` plus a linear function of known terms.
    fn span(&self, mut at: Value, origin: Value, bytes: i64) -> Option<Span> {
        let mut span = Span::default();
        while at != origin {
            if at.is(Opcode::Gep) {
                let mut ty = at.indexed_type();
                self.add_multiple(&mut span, at.operand(1), ty.size().try_into().ok()?, 0)?;
                for index in at.operands().skip(2) {
                    let step;
                    (ty, step) = ty.member(index.as_int().unwrap_or(1));
                    match index.as_int() {
                        Some(_) => span.start = span.start.checked_add(step)?,
                        None => self.add_multiple(&mut span, index, step, 0)?,
                    }
                }
            } else if !at.is(Opcode::AddrSpaceCast) {
                return None;
            }
            at = at.operand(0);
        }
        span.end = span.start.checked_add(bytes)?;
        Some(span)
    }

    /// Adds `value * factor`. Only 64-bit arithmetic is followed, which wraps as addresses do.
    fn add_multiple(&self, span: &mut Span, value: Value, factor: i64, depth: u32) -> Option<()> {
        if let Some(number) = value.as_int() {
            span.start = span.start.checked_add(number.checked_mul(factor)?)?;
            return Some(());
        }
        (depth < MAX_DEPTH && value.ty().bits() == Some(64)).then_some(())?;
        let mut add = |index, times: i64| {
            self.add_multiple(span, value.operand(index), factor.checked_mul(times)?, depth + 1)
        };
        let term = match value.opcode()? {
            Opcode::Add => return add(0, 1).and_then(|()| add(1, 1)),
            Opcode::Sub => return add(0, 1).and_then(|()| add(1, -1)),
            Opcode::Mul => return add(0, value.operand(1).as_int()?),
            Opcode::Shl => {
                return add(0, 2i64.checked_pow(value.operand(1).as_int()?.try_into().ok()?)?);
            }
            Opcode::SExt => Term::Int(self.argument(value.operand(0), 4)?),
            Opcode::ZExt => Term::Unsigned(self.argument(value.operand(0), 4)?),
            Opcode::Call if Builtin::called_by(value) == Some(Builtin::GlobalId) => {
                Term::GlobalId(value.operand(0).as_int()?.try_into().ok()?)
            }
            _ => Term::Long(self.argument(value, 8)?),
        };
        span.terms.push((term, factor));
        Some(())
    }
}

/// Whether nothing that another launch writes can be reached from `origin`, or the reverse.
fn is_unshared(origin: Value) -> bool {
    let ty = origin.ty();
    origin.is(Opcode::Alloca)
        || ty.space() == Some(LOCAL_SPACE)
        || origin.calls("llvm.threadlocal.address")
        || matches!(Builtin::called_by(origin), Some(Builtin::StaticLocal | Builtin::GroupScratch))
        || origin.as_variable().is_some_and(|variable| variable.is_read_only())
        || [ty.zero(), ty.undefined(), ty.poison()].contains(&origin)
}
