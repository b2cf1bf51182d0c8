//! Emits the blocks of vector code in the order of the plan, with their masks.

use super::flow::{Node, TOP};
use super::plan::Next;
use super::slots::{self, Slot};
use super::speculation::{Escapes, Marker};
use super::wide::{Lanes, Wide};
use super::{Widening, operations, private, serial};
use crate::llvm::{Block, Opcode, Type, Value};
use std::collections::HashMap;

pub fn build(
    widening: &Widening<'_>,
    lanes: Lanes<'_>,
    value_of: impl Fn(Value) -> Wide,
    escapes: Escapes,
) {
    let body = &widening.body;
    let mut everywhere: HashMap<_, _> =
        body.bindings().map(|(capture, param)| (param, value_of(capture))).collect();
    everywhere.insert(body.lane, Wide::linear(Value::i64(0), 1));
    everywhere.insert(body.width, Wide::uniform(Value::i64(lanes.width.into())));
    for variable in private::variables(body.function) {
        everywhere
            .insert(variable, private::allocate(lanes, variable, widening.shapes.of(variable)));
    }
    let mut emitter = Emitter {
        widening,
        escapes,
        everywhere,
        here: HashMap::new(),
        values: HashMap::new(),
        arrivals: HashMap::new(),
        masks: HashMap::new(),
        prologues: HashMap::new(),
    };
    emitter.level(lanes, TOP, &HashMap::new());
}

/// Where each block outside a loop is reached from inside it, if lanes leave it together.
type Exits = HashMap<usize, Block>;

struct Emitter<'a> {
    widening: &'a Widening<'a>,
    escapes: Escapes,
    /// The values that are at hand in every block.
    everywhere: HashMap<Value, Wide>,
    /// Those at hand in the current block.
    here: HashMap<Value, Wide>,
    /// Those that pass to other blocks.
    values: HashMap<Value, Slot>,
    /// What each phi gets from the edges that lanes took.
    arrivals: HashMap<Value, Slot>,
    /// For each block, the variable with the lanes that wait there.
    masks: HashMap<usize, Value>,
    /// For each level, the block that starts an iteration.
    prologues: HashMap<usize, Block>,
}

impl Emitter<'_> {
    /// Emits a level, and leaves the builder where lanes that finished it go on together.
    fn level(&mut self, outer: Lanes<'_>, level: usize, exits: &Exits) {
        let (b, flow) = (outer.b, &self.widening.flow);
        let (nodes, header) = (&flow.levels[level].nodes, flow.levels[level].header);
        let plan = &self.widening.plan.0[level];
        let prologue = b.new_block();
        let starts: Vec<Block> = plan.steps.iter().map(|_| b.new_block()).collect();
        self.prologues.insert(level, prologue);
        b.jump(prologue);
        b.move_to(prologue);
        let mut lanes = outer;
        if plan.diverges {
            let waiting = self.mask(outer, header);
            lanes.mask = Some(b.read(waiting));
            b.store(waiting.allocated_type().zero(), waiting);
        }
        b.jump(starts[0]);

        for ((&node, step), &start) in nodes.iter().zip(&plan.steps).zip(&starts) {
            b.move_to(start);
            let mut lanes = lanes;
            if let Some(&skip) = step.pending.first() {
                let first = match node {
                    Node::Block(block) => block,
                    Node::Loop(inner) => flow.levels[inner].header,
                };
                let mask = b.read(self.mask(lanes, first));
                lanes.mask = Some(mask);
                if step.may_be_empty {
                    let run = b.new_block();
                    let branch = b.branch(lanes.any(mask), run, starts[skip]);
                    if flow.is_rare[first] {
                        branch.mark_unlikely();
                    }
                    b.move_to(run);
                }
            }
            let destination = |next: &Next| match next {
                Next::At(position) => starts[*position],
                Next::Leave(target) => exits[target],
            };
            let next: Vec<Block> = step.next.iter().map(destination).collect();
            match node {
                Node::Block(block) => self.block(lanes, block, &next, step.diverges),
                Node::Loop(inner) => {
                    let targets = flow.levels[inner].exits.iter().copied();
                    if self.widening.serial.contains(&inner) {
                        self.serial_loop(lanes, inner);
                    } else {
                        self.level(lanes, inner, &targets.zip(next.iter().copied()).collect());
                    }
                    match next.first().filter(|_| self.widening.plan.0[inner].diverges) {
                        Some(&after) => _ = b.jump(after),
                        None => b.trap(),
                    }
                }
            }
        }

        b.move_to(starts[nodes.len()]);
        if level != TOP {
            let after = b.new_block();
            match plan.diverges {
                true => b.branch(outer.any(b.read(self.mask(outer, header))), prologue, after),
                false => b.jump(prologue),
            };
            b.move_to(after);
        }
    }

    fn serial_loop(&mut self, lanes: Lanes<'_>, level: usize) {
        let flow = &self.widening.flow;
        let header = flow.blocks[flow.levels[level].header];
        self.here.clear();
        let outcome = serial::build(flow, level, lanes, |value| {
            match value.is(Opcode::Phi) && value.block() == header {
                true => self.arrival(lanes, value).read(lanes.b),
                false => self.get(lanes, value),
            }
        });
        self.here = outcome.values;
        for (from, to, taken) in outcome.edges {
            self.edge(lanes.with_mask(Some(taken)), from, to);
        }
    }

    fn block(&mut self, lanes: Lanes<'_>, index: usize, next: &[Block], diverges: bool) {
        let (b, widening) = (lanes.b, self.widening);
        let (block, targets) = (widening.flow.blocks[index], &widening.flow.successors[index]);
        self.here.clear();
        let last = block.terminator();
        for instruction in block.instructions() {
            b.take_position_of(instruction);
            let result = match instruction.opcode() {
                _ if instruction == last => break,
                Some(Opcode::Alloca) => continue,
                Some(Opcode::Phi) => self.arrival(lanes, instruction).read(b),
                _ => match self.operation(lanes, instruction) {
                    Some(result) => result,
                    None => continue,
                },
            };
            if instruction.is_used() {
                self.define(lanes, instruction, result);
            }
        }

        match (targets.as_slice(), next) {
            (_, []) => b.trap(),
            ([], [end]) => _ = b.jump(*end),
            ([target], [next]) => {
                self.edge(lanes, index, *target);
                b.jump(*next);
            }
            _ if diverges => {
                let choice = lanes.spread(self.get(lanes, last.operand(0)));
                for (target, taken) in targets.iter().zip([choice, b.not(choice)]) {
                    self.edge(lanes.with_mask(Some(lanes.among(taken))), index, *target);
                }
                b.jump(next[0]);
            }
            _ => {
                let ways = [(); 2].map(|()| b.new_block());
                b.branch(self.get(lanes, last.operand(0)).base(), ways[0], ways[1]);
                let here = self.here.clone();
                for ((way, target), next) in ways.into_iter().zip(targets).zip(next) {
                    b.move_to(way);
                    self.edge(lanes, index, *target);
                    b.jump(*next);
                    self.here.clone_from(&here);
                }
            }
        }
    }

    /// Emits an instruction, and gives its result unless there is none left to define.
    fn operation(&mut self, lanes: Lanes<'_>, instruction: Value) -> Option<Wide> {
        let widening = self.widening;
        if let Some(group) = widening.groups.with(instruction) {
            if group.is_led_by(instruction) {
                for (load, all) in group.build(widening, lanes, |value| self.get(lanes, value)) {
                    self.define(lanes, load, Wide::varying(all));
                }
            }
            return None;
        }
        let operands: Vec<_> = instruction.operands().map(|o| self.get(lanes, o)).collect();
        if let Some(marker) = Marker::called_by(instruction) {
            self.escapes.emit(lanes, marker, &operands);
            return None;
        }
        Some(operations::build(widening, lanes, instruction, &operands))
    }

    /// Records that `lanes` go from one block to another, with what they bring for its phis.
    fn edge(&mut self, lanes: Lanes<'_>, from: usize, to: usize) {
        let (b, Widening { flow, plan, .. }) = (lanes.b, self.widening);
        let blends = plan.blends(flow, from, to);
        for phi in flow.blocks[to].instructions().into_iter().take_while(|i| i.is(Opcode::Phi)) {
            let mut incoming = phi.incoming().into_iter();
            let (value, _) =
                incoming.find(|(_, source)| *source == flow.blocks[from]).expect("it is an edge");
            let (value, slot) = (self.get(lanes, value), self.arrival(lanes, phi));
            if blends { slot.blend(lanes, value) } else { slot.write(lanes, value) }
        }
        let (waiting, arriving) = (self.mask(lanes, to), lanes.active());
        b.store(
            if blends { b.binary(Opcode::Or, b.read(waiting), arriving) } else { arriving },
            waiting,
        );
    }

    fn define(&mut self, lanes: Lanes<'_>, instruction: Value, result: Wide) {
        let (flow, shape) = (&self.widening.flow, self.widening.shapes.of(instruction));
        // Vectors of progressions are made where they are needed, which is seldom.
        let result = lanes.as_shape(result, shape);
        if result.sure().is_some_and(|progression| progression.base.is_constant())
            && shape.is_sure()
            || result.progression.is_none() && result.all.is_some_and(Value::is_constant)
        {
            self.everywhere.insert(instruction, result);
            return;
        }
        self.here.insert(instruction, result);
        let block = instruction.block();
        if instruction.users().iter().any(|user| user.block() != block || user.is(Opcode::Phi)) {
            let prologue = self.prologues[&flow.level_of[flow.index[&block]]];
            let slot = Slot::new(lanes, prologue, instruction.ty(), shape);
            slot.write(lanes, result);
            self.values.insert(instruction, slot);
        }
    }

    fn get(&mut self, lanes: Lanes<'_>, value: Value) -> Wide {
        match (self.everywhere.get(&value), self.values.get(&value)) {
            (Some(known), _) => *known,
            (None, Some(slot)) => *self.here.entry(value).or_insert_with(|| slot.read(lanes.b)),
            (None, None) => self.here.get(&value).copied().unwrap_or_else(|| Wide::uniform(value)),
        }
    }

    /// The prologue of the level in which lanes wait at `block`.
    fn home(&self, block: usize) -> Block {
        self.prologues[&self.widening.flow.home[block].0]
    }

    fn arrival(&mut self, lanes: Lanes<'_>, phi: Value) -> Slot {
        let (prologue, shape) =
            (self.home(self.widening.flow.index[&phi.block()]), self.widening.shapes.of(phi));
        *self.arrivals.entry(phi).or_insert_with(|| Slot::new(lanes, prologue, phi.ty(), shape))
    }

    fn mask(&mut self, lanes: Lanes<'_>, block: usize) -> Value {
        let (prologue, none) = (self.home(block), Type::int(1).vector(lanes.width).zero());
        *self.masks.entry(block).or_insert_with(|| slots::variable(prologue, none))
    }
}
