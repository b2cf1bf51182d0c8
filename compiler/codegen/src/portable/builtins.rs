//! The functions of `device_builtins.hpp`.

use crate::llvm::{Block, Builder, Compare, Function, Module, Type, Value};

const PREFIX: &str = "__olsycl_";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Builtin {
    RangeKernel,
    ShowSubGroups,
    HierarchicalKernel,
    WorkItemScope,
    ItemMemory,
    GlobalId,
    GlobalSize,
    LaunchOffset,
    SetLaunchOffset,
    LocalId,
    LocalIndex,
    SubGroupsInOrder,
    LocalSize,
    GroupId,
    GroupCount,
    SubGroupSize,
    IsCpu,
    Architecture,
    GroupMayDiverge,
    GroupBarrier,
    GroupConverge,
    GroupFinish,
    SubGroupBarrier,
    Shuffle,
    Ballot,
    BarrierAmong,
    ShuffleAmong,
    BallotAmong,
    ActiveLanes,
    ReducesLanes,
    ReduceLanes,
    Approximate,
    StaticLocal,
    GroupScratch,
    SpecConstant,
    AtomicScope,
    AddressSpace,
    /// A warp operation on the CPU. It is the code generator's own, and no part of portable IR.
    WarpMeet,
}

use Builtin::*;

const NAMES: [(Builtin, &str); 38] = [
    (RangeKernel, "range_kernel"),
    (ShowSubGroups, "show_sub_groups"),
    (HierarchicalKernel, "hierarchical_kernel"),
    (WorkItemScope, "work_item_scope"),
    (ItemMemory, "item_memory"),
    (GlobalId, "global_id"),
    (GlobalSize, "global_size"),
    (LaunchOffset, "launch_offset"),
    (SetLaunchOffset, "set_launch_offset"),
    (LocalId, "local_id"),
    (LocalIndex, "local_index"),
    (SubGroupsInOrder, "sub_groups_in_order"),
    (LocalSize, "local_size"),
    (GroupId, "group_id"),
    (GroupCount, "group_count"),
    (SubGroupSize, "sub_group_size"),
    (IsCpu, "is_cpu"),
    (Architecture, "architecture"),
    (GroupMayDiverge, "group_may_diverge"),
    (GroupBarrier, "group_barrier"),
    (GroupConverge, "group_converge"),
    (GroupFinish, "group_finish"),
    (SubGroupBarrier, "sub_group_barrier"),
    (Shuffle, "shuffle"),
    (Ballot, "ballot"),
    (BarrierAmong, "barrier_among"),
    (ShuffleAmong, "shuffle_among"),
    (BallotAmong, "ballot_among"),
    (ActiveLanes, "active_lanes"),
    (ReducesLanes, "reduces_lanes"),
    (ReduceLanes, "reduce_lanes"),
    (Approximate, "approximate"),
    (StaticLocal, "static_local"),
    (GroupScratch, "group_scratch"),
    (SpecConstant, "spec_constant"),
    (AtomicScope, "atomic_scope"),
    (AddressSpace, "address_space"),
    (WarpMeet, "warp_meet"),
];

impl Builtin {
    pub fn of(function: Value) -> Option<Self> {
        let name = function.name();
        let name = name.strip_prefix(PREFIX)?;
        NAMES.iter().find(|(_, known)| *known == name).map(|(builtin, _)| *builtin)
    }

    pub fn called_by(instruction: Value) -> Option<Self> {
        Self::of(*instruction.callee()?)
    }

    pub fn name(self) -> String {
        format!("{PREFIX}{}", NAMES[self as usize].1)
    }

    pub fn ty(self) -> Type {
        let (int, long, pointer) = (Type::int(32), Type::int(64), Type::pointer());
        match self {
            RangeKernel | ShowSubGroups | GroupBarrier | GroupConverge | GroupFinish
            | SubGroupBarrier => Type::void().function(&[]),
            HierarchicalKernel => Type::void().function(&[pointer]),
            AddressSpace => int.function(&[pointer]),
            WorkItemScope => int.function(&[int]),
            ItemMemory => pointer.function(&[pointer, long]),
            GlobalId | GlobalSize | LocalId | LocalSize | GroupId | GroupCount => {
                long.function(&[int])
            }
            LaunchOffset => long.function(&[int]),
            SetLaunchOffset => Type::void().function(&[int, long]),
            AtomicScope => Type::void().function(&[int]),
            LocalIndex | Architecture => long.function(&[]),
            SubGroupSize | SubGroupsInOrder | IsCpu | GroupMayDiverge => int.function(&[]),
            ReducesLanes => int.function(&[]),
            Approximate => Type::double().function(&[Type::double(), int]),
            Shuffle | ReduceLanes => int.function(&[int, int]),
            Ballot => long.function(&[int]),
            BarrierAmong => Type::void().function(&[long]),
            ShuffleAmong => int.function(&[long, int, int]),
            BallotAmong => long.function(&[long, int]),
            ActiveLanes => long.function(&[]),
            StaticLocal | GroupScratch => pointer.function(&[long, long]),
            WarpMeet => int.function(&[int, int, long, int]),
            SpecConstant => pointer.function(&[pointer, long]),
        }
    }

    /// Whether it gives an index or a size along one axis.
    pub fn takes_axis(self) -> bool {
        matches!(self, GlobalId | GlobalSize | LocalId | LocalSize | GroupId | GroupCount)
    }

    /// Whether a call is more than a function of its arguments and of the calling work-item.
    pub fn is_collective(self) -> bool {
        self.waits() || self.is_among_some() || self == StaticLocal
    }

    /// Whether a call waits for other work-items.
    pub fn waits(self) -> bool {
        self.joins_group() || self.joins_sub_group() || self == WarpMeet
    }

    /// Whether it is a barrier of the whole work-group.
    pub fn joins_group(self) -> bool {
        matches!(self, GroupBarrier | GroupConverge | GroupFinish)
    }

    /// Whether the work-items of a group may get different results for the same arguments.
    pub fn tells_work_items_apart(self) -> bool {
        self.is_among_some()
            || matches!(self, LocalId | LocalIndex | GlobalId | Ballot | ReduceLanes | WarpMeet)
    }

    /// Whether the work-items of a sub-group must make a call together.
    pub fn joins_sub_group(self) -> bool {
        matches!(self, SubGroupBarrier | Shuffle | Ballot | ReduceLanes)
    }

    /// Whether it marks a part of a hierarchical kernel.
    fn is_hierarchical(self) -> bool {
        matches!(self, HierarchicalKernel | WorkItemScope | ItemMemory)
    }

    /// Whether only some work-items of a sub-group need make a call. Each target lowers these apart
    /// from the calls that [wait](Self::waits) for all.
    pub fn is_among_some(self) -> bool {
        matches!(self, BarrierAmong | ShuffleAmong | BallotAmong | ActiveLanes)
    }

    /// Whether it means nothing in a range kernel.
    pub fn needs_groups(self) -> bool {
        self.is_collective()
            || self.is_hierarchical()
            || matches!(
                self,
                LocalId
                    | LocalIndex
                    | LocalSize
                    | GroupId
                    | GroupCount
                    | GroupScratch
                    | GroupMayDiverge
            )
    }

    pub fn call(self, b: &Builder, arguments: &[Value]) -> Value {
        let call = b.call_named(&self.name(), self.ty().result(), arguments);
        call.callee().inspect(|callee| self.describe_to_optimizer(*callee));
        call
    }

    /// Gives this builtin's declaration the attributes that are true of it.
    pub fn describe_to_optimizer(self, declaration: Function) {
        if self.is_collective() {
            declaration.add("convergent");
        } else if !self.is_hierarchical()
            && !matches!(self, RangeKernel | ShowSubGroups | AtomicScope | SetLaunchOffset)
        {
            declaration.make_pure();
        }
    }

    pub fn calls_in_module(self, module: &Module) -> Vec<Value> {
        module.calls_of(&self.name())
    }
}

/// The calls of builtins in `function`.
pub fn calls(function: Function) -> Vec<(Builtin, Value)> {
    function.instructions().filter_map(|call| Some((Builtin::called_by(call)?, call))).collect()
}

pub fn is_called(function: Function, builtin: Builtin) -> bool {
    function.instructions().any(|call| Builtin::called_by(call) == Some(builtin))
}

/// Replaces each call of `builtin` in `function` with what `lower` builds from its arguments.
pub fn lower(
    function: Function,
    builtin: Builtin,
    mut lower: impl FnMut(&Builder, &[Value]) -> Option<Value>,
) {
    for (_, call) in calls(function).into_iter().filter(|(called, _)| *called == builtin) {
        if let Some(result) = lower(&Builder::before(call), &call.arguments()) {
            call.replace_uses(result);
        }
        call.discard();
    }
}

/// Builds [`LocalIndex`] from the local ids and sizes that `answer` gives for each axis.
pub fn local_index(b: &Builder, answer: impl Fn(Builtin, usize) -> Value) -> Value {
    (0..3).rev().fold(Value::i64(0), |slower, axis| {
        b.add(b.multiply(slower, answer(LocalSize, axis)), answer(LocalId, axis))
    })
}

/// Replaces every index and size query in `blocks`. `answer` builds one for a known axis, and is
/// asked for no global index or size unless they are a range kernel's.
pub fn lower_axis_queries(
    blocks: &[Block],
    is_range: bool,
    answer: impl Fn(&Builder, Builtin, usize) -> Value,
) {
    for call in blocks.iter().flat_map(|block| block.instructions()) {
        if Builtin::called_by(call) == Some(LocalIndex) {
            let b = &Builder::before(call);
            call.replace(local_index(b, |query, axis| answer(b, query, axis)));
            continue;
        }
        let Some(query) = Builtin::called_by(call).filter(|each| each.takes_axis()) else {
            continue;
        };
        let b = &Builder::before(call);
        let along = |axis| {
            let ask = |part| answer(b, part, axis);
            match query {
                GlobalId if !is_range => {
                    b.add(b.multiply(ask(GroupId), ask(LocalSize)), ask(LocalId))
                }
                GlobalSize if !is_range => b.multiply(ask(GroupCount), ask(LocalSize)),
                _ => ask(query),
            }
        };
        let axis = call.operand(0);
        let beyond = Value::i64(matches!(query, GlobalSize | LocalSize | GroupCount).into());
        call.replace(match axis.as_int() {
            Some(known @ 0..3) => along(known as usize),
            _ => (0..3).fold(beyond, |otherwise, each| {
                let chosen = b.compare(Compare::Equal, axis, Value::i32(each));
                b.select(chosen, along(each as usize), otherwise)
            }),
        });
    }
}
