//! Atomic instructions and fences.

use super::context::context;
use super::shim::olsyclMakePlain;
use super::{Builder, Opcode, Value};
use llvm_sys::LLVMAtomicOrdering::{self, *};
use llvm_sys::LLVMAtomicRMWBinOp::{self, *};
use llvm_sys::core::*;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ordering {
    Relaxed,
    Acquire,
    Release,
    AcquireRelease,
    Sequential,
}

const ORDERINGS: [(Ordering, LLVMAtomicOrdering); 5] = [
    (Ordering::Relaxed, LLVMAtomicOrderingMonotonic),
    (Ordering::Acquire, LLVMAtomicOrderingAcquire),
    (Ordering::Release, LLVMAtomicOrderingRelease),
    (Ordering::AcquireRelease, LLVMAtomicOrderingAcquireRelease),
    (Ordering::Sequential, LLVMAtomicOrderingSequentiallyConsistent),
];

/// The work-items for which an operation is atomic and ordered.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    Thread,
    Block,
    Device,
    System,
}

impl Scope {
    fn name(self) -> &'static str {
        ["singlethread", "block", "device", ""][self as usize]
    }

    fn id(self) -> u32 {
        scope_id(self.name())
    }
}

fn scope_id(name: &str) -> u32 {
    ffi!(LLVMGetSyncScopeID(context(), name.as_ptr().cast(), name.len()))
}

/// What an `atomicrmw` does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Update {
    Exchange,
    Add,
    Subtract,
    And,
    Or,
    Xor,
    Max,
    Min,
    UnsignedMax,
    UnsignedMin,
    FloatAdd,
    FloatSubtract,
    FloatMax,
    FloatMin,
    Other,
}

const UPDATES: [(Update, LLVMAtomicRMWBinOp); 14] = [
    (Update::Exchange, LLVMAtomicRMWBinOpXchg),
    (Update::Add, LLVMAtomicRMWBinOpAdd),
    (Update::Subtract, LLVMAtomicRMWBinOpSub),
    (Update::And, LLVMAtomicRMWBinOpAnd),
    (Update::Or, LLVMAtomicRMWBinOpOr),
    (Update::Xor, LLVMAtomicRMWBinOpXor),
    (Update::Max, LLVMAtomicRMWBinOpMax),
    (Update::Min, LLVMAtomicRMWBinOpMin),
    (Update::UnsignedMax, LLVMAtomicRMWBinOpUMax),
    (Update::UnsignedMin, LLVMAtomicRMWBinOpUMin),
    (Update::FloatAdd, LLVMAtomicRMWBinOpFAdd),
    (Update::FloatSubtract, LLVMAtomicRMWBinOpFSub),
    (Update::FloatMax, LLVMAtomicRMWBinOpFMax),
    (Update::FloatMin, LLVMAtomicRMWBinOpFMin),
];

impl Value {
    /// Whether an instruction is an atomic access or a fence.
    pub fn is_atomic(self) -> bool {
        ffi!(LLVMIsAtomic(self.0)) != 0
    }

    /// For a `cmpxchg`, the ordering on success.
    pub fn ordering(self) -> Ordering {
        let get =
            if self.is(Opcode::CmpXchg) { LLVMGetCmpXchgSuccessOrdering } else { LLVMGetOrdering };
        let raw = ffi!(get(self.0));
        ORDERINGS.iter().find(|(_, known)| *known == raw).map_or(Ordering::Relaxed, |(o, _)| *o)
    }

    /// Not for a `cmpxchg`.
    pub fn set_ordering(self, ordering: Ordering) {
        ffi!(LLVMSetOrdering(self.0, ORDERINGS[ordering as usize].1));
    }

    pub fn scope(self) -> Scope {
        let id = ffi!(LLVMGetAtomicSyncScopeID(self.0));
        let named = [Scope::Thread, Scope::Block, Scope::Device];
        named.into_iter().find(|scope| scope.id() == id).unwrap_or(Scope::System)
    }

    pub fn set_scope(self, scope: Scope) {
        ffi!(LLVMSetAtomicSyncScopeID(self.0, scope.id()));
    }

    /// Gives it a scope of our own, which a CPU takes for the widest.
    pub fn set_named_scope(self, name: &str) {
        ffi!(LLVMSetAtomicSyncScopeID(self.0, scope_id(name)));
    }

    /// Whether it is atomic, with the scope of this name.
    pub fn has_scope(self, name: &str) -> bool {
        self.is_atomic() && ffi!(LLVMGetAtomicSyncScopeID(self.0)) == scope_id(name)
    }

    pub fn update(self) -> Update {
        let raw = ffi!(LLVMGetAtomicRMWBinOp(self.0));
        UPDATES.iter().find(|(_, known)| *known == raw).map_or(Update::Other, |(it, _)| *it)
    }

    pub fn set_update(self, update: Update) {
        ffi!(LLVMSetAtomicRMWBinOp(self.0, UPDATES[update as usize].1));
    }

    /// Replaces an atomic access with plain ones, for memory that one thread alone reaches.
    pub fn make_plain(self) {
        ffi!(olsyclMakePlain(self.0));
    }
}

impl Builder {
    /// An `atomicrmw` with the address, ordering and scope of the atomic access `model`.
    pub fn update_like(&self, model: Value, update: Update, operand: Value) -> Value {
        let (update, ordering) =
            (UPDATES[update as usize].1, ORDERINGS[model.ordering() as usize].1);
        let (address, scope) = (model.operand(0).0, model.scope().id());
        Value(ffi!(LLVMBuildAtomicRMWSyncScope(
            self.0, update, address, operand.0, ordering, scope
        )))
    }

    pub fn fence(&self, ordering: Ordering, scope: Scope) {
        self.fence_in(ordering, scope.name());
    }

    /// A fence with a scope that only one target has.
    pub fn fence_in(&self, ordering: Ordering, scope: &str) {
        let ordering = ORDERINGS[ordering as usize].1;
        ffi!(LLVMBuildFenceSyncScope(self.0, ordering, scope_id(scope), c"".as_ptr()));
    }
}
