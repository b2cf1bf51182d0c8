//! Makes atomic updates cheaper, where no program can tell.
//!
//! [`retries`] turns compare-and-swap loops into updates. [`mark`] then finds the updates that need
//! no atomic instruction, because one thread alone reaches their memory, and those that
//! [`deferral`] lets a thread collect in a [`table`]. They stay atomic instructions, with scopes of
//! their own, until the kernel's loops are built.

mod deferral;
mod operation;
pub mod retries;
pub mod table;

pub use operation::Operation;

use super::accesses::is_unshared;
use crate::llvm::{Builder, Function, Opcode, Update, Value};
use crate::portable::address;
use device_image::Access;

const UNSHARED: &str = "olsycl-unshared";
const DEFERRED: &str = "olsycl-deferred";

/// Whether only the running thread reaches the memory of an atomic operation.
pub fn is_on_unshared(atomic: Value) -> bool {
    atomic.has_scope(UNSHARED)
}

/// Whether an update goes to the thread's table, if the launch has one.
pub fn is_deferred(update: Value) -> bool {
    update.has_scope(DEFERRED)
}

/// Marks the updates of one work-item. If any is deferred, gives the accesses that must be apart.
pub fn mark(item: Function, may_defer: bool) -> Option<Vec<[Access; 2]>> {
    let updates = item.instructions().filter(|it| it.is(Opcode::AtomicRmw) && !it.is_volatile());
    for update in updates {
        let addition = match update.update() {
            Update::Subtract => Some(Update::Add),
            Update::FloatSubtract if Operation::suits(update.ty()) => Some(Update::FloatAdd),
            _ => None,
        };
        if let Some(addition) = addition {
            update.set_operand(1, Builder::before(update).negate(update.operand(1)));
            update.set_update(addition);
        }
        if address::origins(update.operand(0)).into_iter().all(is_unshared) {
            update.set_named_scope(UNSHARED);
        }
    }
    let (updates, apart) = may_defer.then(|| deferral::find(item))??;
    updates.iter().for_each(|update| update.set_named_scope(DEFERRED));
    Some(apart)
}
