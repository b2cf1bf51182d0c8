//! Carries each work-item's values and variables from one region's loop to the next.

use crate::cpu::regions::live::{LiveValues, Passage};
use crate::cpu::regions::uniformity::Uniformity;
use crate::cpu::regions::{Exit, Regions};
use crate::llvm::{Block, Builder, Compare, Opcode, Type, Value};
use std::collections::{HashMap, HashSet};

/// The arrays of `cpu_abi::ThreadMemory::item_state` have a multiple of this many elements.
const ARRAY_STEP: u64 = 64;

/// Where the uniform inputs start in a `Wait`, the record in which `library/cohorts.c` keeps the
/// barrier that a work-item waits at.
pub const INPUTS_AT: u64 = 8;

/// The size of a `Wait` that holds these uniform inputs.
fn wait_size(inputs: impl Iterator<Item = Value>) -> u64 {
    INPUTS_AT + inputs.map(|value| slot_bytes(value.ty())).sum::<u64>()
}

/// The room that one input takes in a `Wait`.
pub fn slot_bytes(ty: Type) -> u64 {
    ty.size().next_multiple_of(8)
}

/// An array with an element for each work-item of the group.
#[derive(Clone, Copy)]
struct Array {
    start: Value,
    element: Type,
}

impl Array {
    fn at(self, b: &Builder, item: Value) -> Value {
        b.element(self.element, self.start, item)
    }
}

pub struct ItemState {
    live: LiveValues,
    /// For each value that passes a barrier, the variable through which a region reads it.
    current: HashMap<Value, Value>,
    /// The variable that keeps each uniform input of each region. Regions share those, unless the
    /// group may split into cohorts.
    shared: HashMap<(usize, Value), Value>,
    /// The array of each value that is kept for each work-item, and of each moved variable.
    arrays: HashMap<Value, Array>,
    /// The private variables that outlive a barrier, each with a variable for its address.
    moved: Vec<(Value, Value)>,
    /// Nonzero for the work-items that run the next region, if some may not.
    running: Option<Array>,
    /// Where each work-item waits, if the group may split into cohorts.
    waits: Option<Array>,
    /// For each region, a variable that tells whether any work-item has just reached it. There are
    /// none if all surely reach the same one.
    reached: Vec<Value>,
    /// The variable that tells how the group left the last region.
    exit: Value,
    /// The number of work-items in a group.
    pub items: Value,
    pub bytes_per_item: u64,
}

impl ItemState {
    /// Also rewrites the regions' blocks, to read what passes a barrier from variables.
    ///
    /// Unless the kernel `may_diverge`, only a data race can split a group, so it gets no cohorts.
    pub fn new(
        b: &Builder,
        regions: &Regions,
        (live, uniformity): (LiveValues, Uniformity),
        memory: Value,
        group_size: [Value; 3],
        may_diverge: bool,
    ) -> Self {
        let (has_cohorts, all) = (may_diverge && uniformity.may_split, 0..regions.regions.len());
        let owners = live.values.iter().copied().filter(|it| live.owners.get(it) == Some(it));
        let moved = regions.private.own.iter().filter(|own| regions.outlives_barrier(own));
        let moved: Vec<_> = moved.map(|own| (own.alloca, b.local(Type::pointer()))).collect();
        let exit = b.local(Type::int(32));

        let mut elements: Vec<(Value, Type, u32)> = Vec::new();
        elements.extend(owners.map(|v| (v, stored_type(v.ty()), v.ty().align())));
        elements.extend(moved.iter().map(|&(alloca, _)| {
            let size = alloca.allocated_type().size().next_multiple_of(alloca.align().into());
            (alloca, Type::bytes(size), alloca.align())
        }));
        // These two arrays belong to no value, so constants name them.
        let [running, waits] = [0, 1].map(Value::i32);
        if uniformity.items_leave_early || has_cohorts {
            elements.push((running, Type::int(16), 2));
        }
        let wait_bytes = all.clone().map(|at| wait_size(live.uniform_inputs(at))).max();
        elements.extend(wait_bytes.filter(|_| has_cohorts).map(|n| (waits, Type::bytes(n), 8)));
        elements.sort_by_key(|(_, _, align)| std::cmp::Reverse(*align));

        let items = b.multiply(b.multiply(group_size[0], group_size[1]), group_size[2]);
        let length = b.add(items, Value::i64(ARRAY_STEP - 1));
        let length = b.binary(Opcode::And, length, Value::i64(!(ARRAY_STEP - 1)));
        let (mut arrays, mut bytes_per_item) = (HashMap::new(), 0);
        for (value, element, _) in elements {
            let start = b.element(Type::bytes(bytes_per_item), memory, length);
            arrays.insert(value, Array { start, element });
            bytes_per_item += element.size();
        }

        let shared_arrays: Vec<_> =
            live.owners.iter().map(|(it, owner)| (*it, arrays[owner])).collect();
        arrays.extend(shared_arrays);

        let current: HashMap<_, _> = live.values.iter().map(|v| (*v, b.local(v.ty()))).collect();
        let (mut shared, mut variables) = (HashMap::new(), HashMap::new());
        for region in all.clone() {
            for value in live.uniform_inputs(region) {
                let variable = variables.entry((has_cohorts.then_some(region), value));
                shared.insert((region, value), *variable.or_insert_with(|| b.local(value.ty())));
            }
        }
        let reached = all.filter(|_| uniformity.may_split).map(|_| b.local(Type::int(8))).collect();
        let [running, waits] = [running, waits].map(|name| arrays.remove(&name));
        Self {
            live,
            current,
            shared,
            arrays,
            moved,
            running,
            waits,
            reached,
            exit,
            items,
            bytes_per_item,
        }
        .redirected()
    }

    fn redirected(self) -> Self {
        for value in &self.live.values {
            value.read_through(self.current[value]);
            Builder::after(*value).store(*value, self.current[value]);
        }
        for (alloca, address) in &self.moved {
            alloca.read_through(*address);
            alloca.describe_through(*address);
        }
        self
    }

    /// The variables that carry group-wide facts from one region's loop to the next.
    pub fn group_variables(&self) -> impl Iterator<Item = Value> {
        self.shared.values().chain(&self.reached).copied().chain([self.exit])
    }

    /// An instruction's result, in a block that it is known to reach.
    pub fn read(&self, b: &Builder, value: Value) -> Value {
        self.current.get(&value).map_or(value, |variable| b.read(*variable))
    }

    /// Each uniform input of `region`, with its variable.
    pub fn uniform_inputs(&self, region: usize) -> impl Iterator<Item = (Value, Value)> {
        self.live.uniform_inputs(region).map(move |value| (value, self.shared[&(region, value)]))
    }

    /// For [`cohorts`](super::cohorts): the array of `Wait`s, the array that marks the running
    /// work-items, and the size of a `Wait`.
    pub fn waits(&self) -> Option<(Value, Value, u64)> {
        Some((self.waits?.start, self.running?.start, self.waits?.element.size()))
    }

    /// Whether any work-item went on to `region` from the one whose loop has just ended.
    pub fn was_reached(&self, b: &Builder, region: usize) -> Value {
        b.is_nonzero(b.read(self.reached[region]))
    }

    /// Whether work-items went on to more than one of the regions `next`, if they can.
    pub fn has_split(&self, b: &Builder, next: &[usize]) -> Option<Value> {
        (!self.reached.is_empty()).then(|| {
            let each =
                next.iter().map(|&region| b.convert(self.was_reached(b, region), Type::int(32)));
            b.compare(
                Compare::Below,
                Value::i32(1),
                each.fold(Value::i32(0), |sum, n| b.add(sum, n)),
            )
        })
    }

    pub fn items_leave_early(&self) -> bool {
        self.running.is_some()
    }

    /// What [`exit_taken`](Self::exit_taken) gives for `exit`.
    pub fn number(exit: Exit) -> Value {
        Value::i32(match exit {
            Exit::Barrier(region) => region as u32,
            Exit::Return => 0,
        })
    }

    /// How the group left the region whose loop has just ended.
    pub fn exit_taken(&self, b: &Builder) -> Value {
        b.read(self.exit)
    }

    /// Builds what comes before a region's loop.
    pub fn begin_region<'a>(
        &'a self,
        b: &Builder,
        regions: &Regions,
        region: usize,
    ) -> Passing<'a> {
        b.store(Self::number(Exit::Return), self.exit);
        let uniform: HashMap<_, _> = self
            .uniform_inputs(region)
            .map(|(value, variable)| (value, b.read(variable)))
            .collect();
        let next = regions.after(region);
        for &next in &next {
            self.reached.get(next).inspect(|flag| _ = b.store(Type::int(8).zero(), **flag));
            for (value, variable) in self.uniform_inputs(next) {
                uniform.get(&value).inspect(|passing| _ = b.store(**passing, variable));
            }
        }
        let defined = regions.instructions(&regions.regions[region].blocks);
        let defined = defined.filter(|value| self.current.contains_key(value)).collect();
        Passing { state: self, region, next, uniform, defined }
    }
}

/// Builds the two ends of one region's loop body.
pub struct Passing<'a> {
    state: &'a ItemState,
    region: usize,
    /// The regions that may follow.
    next: Vec<usize>,
    /// The uniform inputs, as they were before the first work-item could change them.
    uniform: HashMap<Value, Value>,
    /// The values that this region may compute, of those that pass a barrier.
    defined: HashSet<Value>,
}

impl Passing<'_> {
    /// Fetches the inputs of work-item `item`, or jumps to `skip` if it does not run.
    pub fn enter(&self, b: &Builder, item: Value, skip: Block) {
        let state = self.state;
        match state.running {
            Some(running) if self.region == 0 => {
                _ = b.store(running.element.constant(1), running.at(b, item))
            }
            Some(running) => {
                let run = b.new_block();
                b.branch(b.is_nonzero(b.load(running.element, running.at(b, item))), run, skip);
                b.move_to(run);
            }
            // Every work-item stores the same value here. Marking the old value as unread removes a
            // loop-carried dependency that would stop the vectoriser.
            None => {
                let outputs = self.next.iter().flat_map(|next| state.uniform_inputs(*next));
                for (value, variable) in outputs.filter(|(value, _)| self.defined.contains(value)) {
                    b.store(value.ty().poison(), variable);
                }
                b.store(ItemState::number(Exit::Return), state.exit);
            }
        }
        for (alloca, address) in &state.moved {
            b.store(state.arrays[alloca].at(b, item), *address);
        }
        for value in &state.live.inputs[self.region] {
            let input = match state.live.passages[value] {
                Passage::Uniform => self.uniform[value],
                Passage::PerItem => {
                    let array = state.arrays[value];
                    b.convert(b.load(array.element, array.at(b, item)), value.ty())
                }
                Passage::Recomputed => recompute(b, *value, &state.current),
            };
            b.store(input, state.current[value]);
        }
    }

    /// Stores what the region after `exit` needs from work-item `item`.
    pub fn leave(&self, b: &Builder, item: Value, exit: Exit) {
        let state = self.state;
        let Exit::Barrier(next) = exit else {
            if let Some(running) = state.running {
                b.store(running.element.zero(), running.at(b, item));
            }
            return;
        };
        b.store(ItemState::number(exit), state.exit);
        state.reached.get(next).inspect(|flag| _ = b.store(Type::int(8).constant(1), **flag));
        if let Some(running) = state.running.filter(|_| state.waits.is_some()) {
            b.store(running.element.constant(next as u64), running.at(b, item));
        }
        for value in state.live.inputs[next].iter().filter(|value| self.defined.contains(value)) {
            let output = b.read(state.current[value]);
            if let Some(variable) = state.shared.get(&(next, *value)) {
                b.store(output, *variable);
            } else if let Some(array) = state.arrays.get(value) {
                b.store(b.convert(output, array.element), array.at(b, item));
            }
        }
    }
}

/// Copies an instruction whose operands [`Value::read_through`] has turned into loads.
fn recompute(b: &Builder, value: Value, current: &HashMap<Value, Value>) -> Value {
    let is_read = |operand: &Value| {
        operand.is(Opcode::Load)
            && !current.contains_key(operand)
            && operand.block() == value.block()
    };
    let reads: Vec<_> = value.operands().filter(is_read).map(|read| (read, b.copy(read))).collect();
    let copy = b.copy(value);
    reads.into_iter().for_each(|(read, new)| copy.replace_operand(read, new));
    copy
}

/// Booleans take a whole byte, since LLVM packs vectors of `i1` in memory.
fn stored_type(ty: Type) -> Type {
    if ty == Type::int(1) { Type::int(8) } else { ty }
}
