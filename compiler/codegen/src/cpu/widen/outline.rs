//! Moves one work-item's code into a function of its own, in the form that the analyses want.

use super::private::{self, Interleaved};
use crate::llvm::{Block, Builder, Function, Opcode, Type, Value};
use crate::portable::builtins::Builtin;
use crate::portable::{address, reducible};
use std::collections::{HashMap, HashSet};
use std::ops::Deref;

/// Vectors in the source become scalars, so that each element gets a vector of its own. The parts
/// of a short condition are all computed, which costs less than a branch on the lanes' data.
const PREPARE: &str = "sroa,scalarizer<load-store>,early-cse,instcombine<no-verify-fixpoint>,\
    scalarizer<load-store>,adce,simplifycfg<bonus-inst-threshold=6>";
/// Every branch then has two ways at most, and every loop one way in, one back, and phis at its exits.
const CANONICALIZE: &str = "lower-switch,loop-simplify,lcssa";

/// The code of one work-item. The function only serves as a pattern, and is erased with this.
pub struct Body {
    pub(super) function: Function,
    /// What each parameter stands for in the function that the code came from.
    captures: Vec<Value>,
    /// Two more parameters, for laying out private memory: the lane's number, and the width.
    pub(super) lane: Value,
    pub(super) width: Value,
    pub(super) interleaved: Interleaved,
}

impl Body {
    /// Takes the blocks that `entry` reaches, the last of which returns.
    ///
    /// A stack variable that they use becomes the body's own unless it is `shared`, or one of the
    /// `inputs`, whose capture stands for what it holds. If the blocks have `new_loops`, the
    /// source does not say in which iteration lanes meet at a collective.
    pub fn outline(entry: Block, inputs: &[Value], shared: &[Value], new_loops: bool) -> Self {
        let blocks = entry.reachable();
        let inside: HashSet<Block> = blocks.iter().copied().collect();
        let instructions = || blocks.iter().flat_map(|block| block.instructions());
        let params: HashSet<Value> = entry.function().params().into_iter().collect();
        let is_outside = |value: &Value| {
            params.contains(value) || (value.is_instruction() && !inside.contains(&value.block()))
        };
        let mut seen = HashSet::new();
        let outside = instructions().flat_map(Value::operands).filter(is_outside);
        let (own, captures): (Vec<_>, Vec<_>) = outside
            .filter(|v| seen.insert(*v))
            .partition(|v| v.is(Opcode::Alloca) && !inputs.contains(v) && !shared.contains(v));

        let type_of = |v: &Value| if inputs.contains(v) { v.allocated_type() } else { v.ty() };
        let types: Vec<_> = captures.iter().map(type_of).chain([Type::int(64); 2]).collect();
        let function = entry.function().sibling(Type::void().function(&types));
        let b = Builder::at_end(function.add_block());
        let params = function.params();
        let mut replacements: HashMap<_, _> =
            own.iter().map(|alloca| (*alloca, b.copy(*alloca))).collect();
        for (capture, param) in captures.iter().zip(&params) {
            let mut replacement = *param;
            if inputs.contains(capture) {
                replacement = b.local(param.ty());
                b.store(*param, replacement);
            }
            replacements.insert(*capture, replacement);
        }
        instructions().for_each(|instruction| instruction.remap(&replacements));
        blocks.iter().for_each(|block| block.move_to(function));
        b.jump(entry);

        let hints =
            ["llvm.assume", "llvm.experimental.noalias", "llvm.prefetch", "llvm.sideeffect"];
        let is_hint = |each: &Value| hints.iter().any(|hint| each.calls(hint));
        function.instructions().filter(is_hint).for_each(Value::discard);
        function.run_passes(PREPARE, None);
        match new_loops {
            true => reducible::start_loops_at_collectives(function, joins_sub_group),
            false => reducible::make_reducible(function, joins_sub_group),
        }
        function.run_passes(CANONICALIZE, None);
        let (lane, width) = (params[captures.len()], params[captures.len() + 1]);
        let interleaved = private::interleave(function, lane, width);
        Self { function, captures, lane, width, interleaved }
    }

    /// A copy to change, with the same captures.
    pub(super) fn duplicate(&self) -> Self {
        let function = self.function.duplicate("");
        let variables = private::variables(self.function).zip(private::variables(function));
        let interleaved = variables.filter(|(old, _)| self.interleaved.contains(old));
        let (params, count) = (function.params(), self.captures.len());
        Self {
            function,
            captures: self.captures.clone(),
            lane: params[count],
            width: params[count + 1],
            interleaved: interleaved.map(|(_, new)| new).collect(),
        }
    }

    /// Runs passes that make no variable, and restores the form that the analyses want.
    pub(super) fn tidy(&mut self, passes: &str) {
        self.function.run_passes(passes, None);
        let variables: HashSet<_> = private::variables(self.function).collect();
        self.interleaved.retain(|variable| variables.contains(variable));
        reducible::make_reducible(self.function, joins_sub_group);
        self.function.run_passes(CANONICALIZE, None);
    }

    /// Each capture with its parameter.
    pub(super) fn bindings(&self) -> impl Iterator<Item = (Value, Value)> {
        self.captures.iter().copied().zip(self.function.params())
    }

    /// Whether a load or store is of a private array whose lanes are interleaved.
    pub(super) fn is_interleaved(&self, access: Value) -> bool {
        let origins = access
            .address()
            .filter(|_| !self.interleaved.is_empty())
            .map(address::origins)
            .unwrap_or_default();
        matches!(origins[..], [only] if self.interleaved.contains(&only))
    }

    /// Whether it can only run with a sub-group's work-items in step.
    pub fn joins_sub_group(&self) -> bool {
        self.instructions().any(joins_sub_group)
    }

    pub fn instructions(&self) -> impl Iterator<Item = Value> {
        self.function.instructions()
    }
}

/// The body that an analysis is of: a region's own, or a copy that was changed for one width.
pub(super) enum Model<'a> {
    Borrowed(&'a Body),
    Owned(Body),
}

impl Deref for Model<'_> {
    type Target = Body;

    fn deref(&self) -> &Body {
        match self {
            Self::Borrowed(body) => body,
            Self::Owned(body) => body,
        }
    }
}

fn joins_sub_group(instruction: Value) -> bool {
    Builtin::called_by(instruction).is_some_and(Builtin::joins_sub_group)
}

impl Drop for Body {
    fn drop(&mut self) {
        // SAFETY: the function is this body's own, and what refers into it borrows the body.
        unsafe { self.function.erase() };
    }
}
