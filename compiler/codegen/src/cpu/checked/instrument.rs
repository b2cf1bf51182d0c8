//! Rewrites one function, so that the runtime sees all that it does.

use super::calls::{Runtime, Tables, from_bits, hook, is_word};
use super::objects::Objects;
use super::taints::{self, Taints};
use crate::cpu::item::lockstep;
use crate::error::Error;
use crate::graph::Graph;
use crate::llvm::{Builder, Compare, Function, Module, Opcode, Ordering, Type, Update, Value};
use crate::portable::builtins::{self, Builtin};
use crate::portable::maths;
use device_image::checked::{Access, Context, Wait};
use device_image::cpu_abi::{Grid, STACK_OVERFLOW, TRAPPED};
use kernel_desc::{Iteration, Signature};
use std::collections::HashSet;
use std::mem::offset_of;

/// The thread-local variable in which kernels leave the context for the functions that they call.
const CONTEXT: &str = "olsycl_checked_context";
const DECIDE: &str = "olsycl_checked_decide";
/// What is no longer true of a function once it calls the runtime.
const CLAIMS: [&str; 6] =
    ["memory", "willreturn", "nosync", "nofree", "speculatable", "convergent"];

/// Turns a work-item's function into a `device_image::checked::Entry`.
pub fn kernel(
    module: &Module,
    item: Function,
    signature: &Signature,
    tables: &mut Tables,
) -> Result<Function, Error> {
    item.run_passes("simplifycfg", None);
    let ty = Type::void().function(&[Type::pointer(); 2]);
    let entry = item.retype(ty, |entry| vec![entry.params()[0]]);
    let runtime = Runtime::new(entry, |_| entry.params()[1]);
    if module.variable(CONTEXT).is_some() {
        let b = &runtime.setup();
        b.store(runtime.context, shared_context(module, b));
    }
    answer_queries(entry, runtime, signature.iteration == Iteration::Range);
    let mut objects = Objects::new(runtime, Some(entry.params()[0]));
    objects.bind_local(entry, tables)?;
    rewrite(module, entry, runtime, objects, tables);
    Ok(entry)
}

/// Rewrites a function that was not inlined.
pub fn callee(module: &Module, function: Function, tables: &mut Tables) {
    function.run_passes("simplifycfg", None);
    let runtime = Runtime::new(function, |b| b.load(Type::pointer(), shared_context(module, b)));
    let b = &runtime.setup();
    let latest = runtime.field(b, offset_of!(Context, private));
    let callers = b.load(Type::pointer(), latest);
    let returns: Vec<Value> = function.instructions().filter(|i| i.is(Opcode::Ret)).collect();
    if tables.recursive.contains(&function) {
        check_stack(module, b, runtime, Value::i64(0), tables);
    }
    rewrite(module, function, runtime, Objects::new(runtime, None), tables);
    returns.into_iter().for_each(|ret| _ = Builder::before(ret).store(callers, latest));
}

fn shared_context(module: &Module, b: &Builder) -> Value {
    let variable = module.variable(CONTEXT).unwrap_or_else(|| {
        let variable = module.add_variable(CONTEXT, Type::pointer(), 0);
        variable.set_initializer(Type::pointer().zero());
        variable.make_internal();
        variable.make_thread_local();
        variable
    });
    b.call_named("llvm.threadlocal.address.p0", Type::pointer(), &[*variable])
}

fn answer_queries(kernel: Function, runtime: Runtime, is_range: bool) {
    let b = &runtime.setup();
    let read = |offset: usize| {
        [0, 1, 2].map(|axis| b.load(Type::int(64), runtime.field(b, offset + 8 * axis)))
    };
    let grid = offset_of!(Context, grid);
    let (count, size) =
        (read(grid + offset_of!(Grid, count)), read(grid + offset_of!(Grid, group_size)));
    let (group, local) = (read(offset_of!(Context, group)), read(offset_of!(Context, local)));
    builtins::lower_axis_queries(&kernel.blocks(), is_range, |_, query, axis| match query {
        Builtin::GroupId | Builtin::GlobalId => group[axis],
        Builtin::GroupCount | Builtin::GlobalSize => count[axis],
        Builtin::LocalId => local[axis],
        _ => size[axis],
    });
}

/// Calls a hook if `condition` holds, without ending the current block.
fn call_if(
    module: &Module,
    b: &Builder,
    runtime: Runtime,
    condition: Value,
    hook: usize,
    arguments: &[Value],
) {
    let mut all = vec![runtime.context, condition];
    all.extend(arguments);
    let name = format!("{DECIDE}_{hook}");
    let helper = module.function(&name).unwrap_or_else(|| {
        let helper = module.add_function(&name, Type::void().function_of(&all));
        let (inside, params) = (&Builder::at_end(helper.add_block()), helper.params());
        let runtime = Runtime { context: params[0], ..runtime };
        inside.when(params[1], || _ = runtime.call(inside, hook, Type::void(), &params[2..]));
        inside.ret(None);
        helper.add("alwaysinline");
        helper.make_internal();
        helper
    });
    b.call(helper, &all);
}

/// Fails the launch unless the stack has room for `bytes` more.
fn check_stack(module: &Module, b: &Builder, runtime: Runtime, bytes: Value, tables: &mut Tables) {
    let long = Type::int(64);
    let here = b.convert(b.call_named("llvm.stacksave.p0", Type::pointer(), &[]), long);
    let limit = b.load(long, runtime.field(b, offset_of!(Context, stack_limit)));
    let is_full = b.compare(Compare::Below, here, b.binary(Opcode::Add, limit, bytes));
    call_if(module, b, runtime, is_full, hook!(fail), &[Value::i64(STACK_OVERFLOW.into())]);
    tables.code.is_unbounded = true;
}

fn rewrite(
    module: &Module,
    function: Function,
    runtime: Runtime,
    mut objects: Objects,
    tables: &mut Tables,
) {
    for claim in CLAIMS {
        function.remove(claim);
        function.call_sites().iter().for_each(|call| call.remove_from_call(claim));
    }
    let is_hint = |each: &Value| {
        ["llvm.lifetime.", "llvm.assume", "llvm.experimental.noalias", "llvm.prefetch"]
            .iter()
            .any(|name| each.calls(name))
    };
    function.instructions().filter(is_hint).for_each(Value::discard);
    let mut names = function.variable_names();
    let is_fixed = |each: &Value| each.is(Opcode::Alloca) && each.operand(0).as_int() == Some(1);
    for alloca in function.instructions().filter(is_fixed).collect::<Vec<_>>() {
        objects.declare(alloca, names.remove(&alloca), tables);
    }

    // The first block is our own.
    let blocks = function.entry().reachable();
    let order = Graph::of_blocks(&blocks).0.reach(&[0], None).into_iter().skip(1);
    let code: Vec<Value> = order.flat_map(|at| blocks[at].instructions()).collect();
    let own: HashSet<Value> = code.iter().copied().collect();
    let taints = Taints::new(function, |each| {
        let reads = each.address().is_some_and(|at| objects.argument_offset(at).is_none());
        own.contains(&each) && (reads || Builtin::called_by(each).is_some_and(Builtin::waits))
    });
    let mut rewriter = Rewriter { module, runtime, objects, taints, tables, replaced: Vec::new() };
    code.into_iter().for_each(|instruction| rewriter.visit(instruction));
    rewriter.objects.finish(rewriter.tables);
    rewriter.taints.finish();
    for (old, new) in rewriter.replaced {
        new.inspect(|new| old.replace_uses(*new));
        old.discard();
    }
}

struct Rewriter<'a> {
    module: &'a Module,
    runtime: Runtime,
    objects: Objects,
    taints: Taints,
    tables: &'a mut Tables,
    /// Instructions stay until the end, since objects and taints are known by them.
    replaced: Vec<(Value, Option<Value>)>,
}

impl Rewriter<'_> {
    fn visit(&mut self, instruction: Value) {
        let Some(opcode) = instruction.opcode() else { return };
        // Work-items that store the same value must be seen to, even in its padding.
        if matches!(opcode, Opcode::Phi | Opcode::Select | Opcode::Store) {
            for undefined in instruction.operands().filter(|operand| operand.is_undefined()) {
                instruction.replace_operand(undefined, undefined.ty().zero());
            }
        }
        let b = &Builder::before(instruction);
        match opcode {
            Opcode::Fence => {
                let access = self.access(instruction, 1, 0);
                self.runtime.call(b, hook!(fence), Type::void(), &[access]);
            }
            _ if instruction.is_atomic() => self.atomic(b, instruction),
            Opcode::Load => self.load(b, instruction),
            Opcode::Store => self.store(b, instruction),
            Opcode::Call => self.call(b, instruction),
            Opcode::Br | Opcode::Switch => {
                instruction.condition().inspect(|choice| self.decide(b, *choice, instruction));
            }
            Opcode::Unreachable => self.trap(b),
            Opcode::Alloca => {
                let count = b.convert(instruction.operand(0), Type::int(64));
                let bytes = b.multiply(count, Value::i64(instruction.allocated_type().size()));
                check_stack(self.module, b, self.runtime, bytes, self.tables);
            }
            _ => self.taints.follow(instruction),
        }
        if opcode == Opcode::Gep {
            instruction.allow_overrun();
        } else if opcode.divides() && !instruction.operand(1).is_constant() {
            // A read that was not carried out gives zero, which must not end the process.
            let divisor = instruction.operand(1);
            let is_zero = b.compare(Compare::Equal, divisor, divisor.ty().zero());
            instruction
                .set_operand(1, b.binary(Opcode::Or, divisor, b.convert(is_zero, divisor.ty())));
        }
    }

    fn trap(&self, b: &Builder) {
        self.runtime.call(b, hook!(fail), Type::void(), &[Value::i32(TRAPPED)]);
    }

    /// Has the runtime report `value` if it is tainted, since `user` acts on it.
    fn decide(&mut self, b: &Builder, value: Value, user: Value) {
        let taint = self.taints.any(b, value);
        if !taint.is_constant() {
            let arguments = [taint, Value::i64(self.tables.place_of(user).into())];
            call_if(self.module, b, self.runtime, b.is_nonzero(taint), hook!(decide), &arguments);
        }
    }

    fn access(&mut self, instruction: Value, align: u32, mut flags: u64) -> Value {
        if instruction.is_volatile() {
            flags |= Access::VOLATILE | if self.tables.has_fences { Access::ATOMIC } else { 0 };
        }
        if instruction.is_atomic() {
            let releases = !matches!(instruction.ordering(), Ordering::Relaxed | Ordering::Acquire)
                && !instruction.is(Opcode::Load);
            flags |= Access::ATOMIC | if releases { Access::RELEASES } else { 0 };
        }
        self.tables.access(instruction, align, flags)
    }

    fn object(&mut self, b: &Builder, address: Value, user: Value) -> Value {
        self.decide(b, address, user);
        self.objects.of(address, self.tables)
    }

    fn written_object(&mut self, b: &Builder, address: Value, user: Value) -> Value {
        let object = self.object(b, address, user);
        self.objects.note_write(object);
        object
    }

    /// The offset, size and access of each piece in which the runtime moves a `ty`.
    fn pieces(&mut self, instruction: Value, ty: Type, flags: u64) -> Vec<(u64, u64, Value)> {
        let (mut pieces, mut offset) = (Vec::new(), 0);
        while offset < ty.store_size() {
            let size = 1 << (ty.store_size() - offset).min(8).ilog2();
            let align = if offset == 0 { instruction.align() } else { 1 };
            pieces.push((offset, size, self.access(instruction, align, flags)));
            offset += size;
        }
        pieces
    }

    fn load(&mut self, b: &Builder, load: Value) {
        let (address, ty) = (load.operand(0), load.ty());
        if self.objects.is_sound_read(address, ty.store_size()) {
            return;
        }
        let object = self.object(b, address, load);
        let flags = if starts_exchange_loop(load) { Access::ATOMIC } else { 0 };
        let pieces = self.pieces(load, ty, flags);
        let read = |&(offset, size, access): &(u64, u64, Value)| {
            let hook = hook!(load) + 8 * size.ilog2() as usize;
            let address = b.displace(address, Value::i64(offset));
            self.runtime.call_tainted(b, hook, &[object, address, access])
        };
        let (value, taint) = if is_word(ty) {
            let (bits, taint) = read(&pieces[0]);
            (from_bits(b, bits, ty), taint)
        } else {
            let (whole, mut all) = (b.local(ty), Value::i64(0));
            for piece @ &(offset, size, _) in &pieces {
                let (bits, taint) = read(piece);
                b.store(b.convert(bits, Type::int(8 * size as u32)), b.offset(whole, offset))
                    .set_align(1);
                all = taints::union(b, all, taints::moved(b, taint, offset as i64, u64::MAX));
            }
            (b.read(whole), all)
        };
        self.taints.set(load, taint);
        self.replaced.push((load, Some(value)));
    }

    fn store(&mut self, b: &Builder, store: Value) {
        let (value, address) = (store.operand(0), store.operand(1));
        let (object, taint) = (self.written_object(b, address, store), self.taints.of(b, value));
        let whole = (!is_word(value.ty())).then(|| b.local(value.ty()));
        if let Some(whole) = whole {
            b.zero_bytes(whole, value.ty().size());
            b.store(value, whole);
        }
        for (offset, size, access) in self.pieces(store, value.ty(), 0) {
            let (bits, taint) = whole.map_or((value, taint), |whole| {
                let bits = b.load_aligned(Type::int(8 * size as u32), b.offset(whole, offset), 1);
                (bits, taints::moved(b, taint, -(offset as i64), (1 << size) - 1))
            });
            let hook = hook!(store) + 8 * size.ilog2() as usize;
            let address = b.displace(address, Value::i64(offset));
            self.runtime.call(b, hook, Type::void(), &[object, address, access, bits, taint]);
        }
        self.replaced.push((store, None));
    }

    /// Has `user` reach through one of its operands the memory that the runtime admits, and gives
    /// the taint of that.
    fn admit(&mut self, b: &Builder, user: Value, operand: usize, ty: Type, flags: u64) -> Value {
        let address = user.operand(operand);
        let find = if flags & Access::WRITES == 0 { Self::object } else { Self::written_object };
        let object = find(self, b, address, user);
        let arguments =
            [object, address, self.access(user, ty.align(), flags), Value::i64(ty.size())];
        let (admitted, taint) = self.runtime.call_tainted(b, hook!(admit), &arguments);
        user.set_operand(operand, b.convert(admitted, address.ty()));
        taint
    }

    fn atomic(&mut self, b: &Builder, atomic: Value) {
        let (reads, writes) = (Access::READS, Access::WRITES);
        let (pointer, ty, flags) = match atomic.opcode() {
            Some(Opcode::Load) => (0, atomic.ty(), reads),
            Some(Opcode::Store) => (1, atomic.operand(0).ty(), writes),
            Some(Opcode::AtomicRmw)
                if matches!(atomic.update(), Update::Exchange | Update::And) =>
            {
                (0, atomic.ty(), reads | writes)
            }
            _ => (0, atomic.operand(1).ty(), reads | writes | Access::UPDATES),
        };
        for (_, operand) in atomic.operands().enumerate().filter(|(at, _)| *at != pointer) {
            self.decide(b, operand, atomic);
        }
        let taint = self.admit(b, atomic, pointer, ty, flags);
        if flags & reads != 0 && flags & Access::UPDATES == 0 {
            self.taints.set(atomic, taint);
        }
    }

    fn call(&mut self, b: &Builder, call: Value) {
        let name = call.callee().filter(|callee| !callee.is_defined()).map(|callee| callee.name());
        let name = name.unwrap_or_default();
        match Builtin::called_by(call) {
            Some(builtin) if builtin.waits() => self.wait(b, builtin, call),
            _ if name.starts_with("llvm.mem") => self.transfer(b, call),
            _ if name == "llvm.trap" => {
                self.trap(b);
                self.replaced.push((call, None));
            }
            _ if name == "malloc" => {
                let bits = self.runtime.call(b, hook!(allocate), Type::int(64), &call.arguments());
                self.replaced.push((call, Some(from_bits(b, bits, call.ty()))));
            }
            _ if name == "free" => {
                self.runtime.call(b, hook!(free), Type::void(), &call.arguments());
                self.replaced.push((call, None));
            }
            _ => {
                self.taints.follow(call);
                self.admit_results(b, call, &name);
            }
        }
    }

    /// Checks the pointers through which a maths function gives further results.
    fn admit_results(&mut self, b: &Builder, call: Value, name: &str) {
        let ty = match maths::double_name(name) {
            Some("sincos" | "modf") => call.operand(0).ty(),
            Some("frexp" | "remquo" | "lgamma_r") => Type::int(32),
            _ => return,
        };
        for (at, argument) in call.arguments().into_iter().enumerate() {
            if argument.ty().space().is_some() {
                self.admit(b, call, at, ty, Access::WRITES);
            }
        }
    }

    fn transfer(&mut self, b: &Builder, call: Value) {
        let [to, from, size] = [0, 1, 2].map(|at| call.operand(at));
        self.decide(b, size, call);
        let mut arguments = vec![
            self.written_object(b, to, call),
            to,
            self.access(call, call.argument_align(0), 0),
        ];
        let is_fill = call.calls("llvm.memset");
        if is_fill {
            arguments.push(from);
        } else {
            let access = self.access(call, call.argument_align(1), 0);
            arguments.extend([self.object(b, from, call), from, access]);
        }
        arguments.push(size);
        let hook = if is_fill { hook!(fill) } else { hook!(copy) };
        self.runtime.call(b, hook, Type::void(), &arguments);
        self.replaced.push((call, None));
    }

    fn wait(&mut self, b: &Builder, builtin: Builtin, call: Value) {
        let is_masked = builtin == Builtin::WarpMeet;
        let (place, index) = (self.tables.place_of(call), self.tables.code.waits.len() as u32);
        self.tables.code.waits.push(Wait { place, is_masked });
        let passed = match builtin {
            Builtin::WarpMeet => Some(2),
            Builtin::Shuffle | Builtin::Ballot => Some(0),
            _ => None,
        };
        let taint = passed.map_or(Value::i64(0), |at| self.taints.of(b, call.operand(at)));
        let mut arguments = vec![Value::i32(index)];
        arguments.extend(lockstep::arrival(b, builtin, call, Value::i32(index)));
        arguments.push(taint);
        let (bits, taint) = self.runtime.call_tainted(b, hook!(wait), &arguments);
        let result = call.is_used().then(|| b.convert(bits, call.ty()));
        result.inspect(|_| self.taints.set(call, taint));
        self.replaced.push((call, result));
    }
}

/// Whether a plain load only gives a compare-and-swap its first guess, which any value suits.
fn starts_exchange_loop(load: Value) -> bool {
    let (mut pending, mut seen) = (vec![load], HashSet::new());
    while let Some(value) = pending.pop() {
        for user in value.users() {
            match user.opcode() {
                Some(Opcode::CmpXchg) if user.operand(1) == value => return true,
                Some(Opcode::Phi | Opcode::BitCast | Opcode::Select) if seen.insert(user) => {
                    pending.push(user);
                }
                _ => {}
            }
        }
    }
    false
}
