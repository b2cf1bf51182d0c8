//! Decides where the variables of work-group scope live.

use super::private_memory::{self, Copies};
use super::scopes::{self, Scopes};
use crate::llvm::{Builder, Function, Opcode, Type, Value};
use crate::portable::builtins::Builtin;
use crate::portable::{address, captured_arrays};
use std::collections::HashMap;

/// A variable that work-items only read becomes registers if it can, and every other one becomes
/// work-group memory. `object` is the address of the kernel object.
pub fn place(scopes: &Scopes, object: Value) {
    let kernel = scopes.kernel;
    kernel.instructions().filter(|each| each.calls("llvm.lifetime.")).for_each(Value::discard);
    let (object, _) = address::base_and_offset(object);
    let mut held = Held::default();
    scopes::variables(kernel).for_each(|variable| held.add(variable));
    let mut private = scopes.private.clone();
    promote(scopes, &mut held, &private);

    let mut copies = Copies::new(None);
    private_memory::lower(kernel, &mut copies);
    let own_object = held.0.contains_key(&object).then(|| copy_if_changed(scopes, object));
    for copy in copies.all().chain(own_object.flatten()) {
        held.add(copy);
        private.push(copy);
    }
    promote(scopes, &mut held, &private);

    held.0.into_values().for_each(Value::discard);
    for variable in scopes::variables(kernel).filter(|each| !private.contains(each)) {
        if variable.is_used() {
            variable.replace(group_memory(kernel, variable.allocated_type(), variable.align()));
        }
    }
}

/// New work-group memory for a `ty`.
pub fn group_memory(kernel: Function, ty: Type, align: u32) -> Value {
    let shape = [Value::i64(ty.size()), Value::i64(align.into())];
    Builtin::StaticLocal.call(&Builder::at_start(kernel), &shape)
}

/// The variables that must stay in memory for now, each with the call that makes LLVM leave it.
#[derive(Default)]
struct Held(HashMap<Value, Value>);

impl Held {
    fn add(&mut self, variable: Value) {
        let call = Builder::after(variable).call_named("olsycl_hold", Type::void(), &[variable]);
        self.0.insert(variable, call);
    }
}

/// Promoting a lambda's captures shows what is done with the variables that it refers to, so this
/// takes several rounds.
fn promote(scopes: &Scopes, held: &mut Held, private: &[Value]) {
    loop {
        let count = held.0.len();
        held.0.retain(|variable, call| {
            let stays =
                private.contains(variable) || work_items_may_write(scopes, *variable, *call);
            if !stays {
                call.discard();
            }
            stays
        });
        if held.0.len() == count {
            return;
        }
        captured_arrays::read_in_place(scopes.kernel);
        scopes.kernel.run_passes("sroa<preserve-cfg>", None);
    }
}

fn work_items_may_write(scopes: &Scopes, variable: Value, holder: Value) -> bool {
    address::accesses(variable).into_iter().any(|(user, at)| {
        let is_stored = user.is(Opcode::Store) && user.operand(0) == at;
        let is_written = user.is_plain_access() || user.calls("llvm.mem");
        let is_harmless = user == holder
            || address::only_reads(user, at)
            || (is_written && !is_stored && !scopes.is_at_item_scope(user.block()));
        !is_harmless
    })
}

/// Gives each work-item its own copy of the kernel object if it changes that, as a stream's
/// manipulators do. The copy lasts for one `parallel_for_work_item`.
fn copy_if_changed(scopes: &Scopes, object: Value) -> Option<Value> {
    let mut uses = address::accesses(object);
    uses.retain(|(user, at)| {
        scopes.is_at_item_scope(user.block()) && address::origins(*at) == [object]
    });
    uses.iter().find(|(user, at)| address::written_by(*user) == Some(*at))?;

    let (ty, align) = (object.allocated_type(), object.align());
    let own = Builder::at_start(scopes.kernel).local_aligned(ty, align);
    let outside = scopes.kernel.blocks().into_iter().filter(|b| !scopes.is_at_item_scope(*b));
    for start in outside.flat_map(|b| b.successors()).filter(|b| scopes.is_at_item_scope(*b)) {
        Builder::before(start.start()).copy_bytes((own, align), (object, align), ty.size());
    }
    for (user, at) in uses {
        let b = &Builder::before(user);
        let moved = b.element(Type::int(8), own, private_memory::distance(b, object, at));
        user.replace_operand(at, b.convert(moved, at.ty()));
    }
    Some(own)
}
