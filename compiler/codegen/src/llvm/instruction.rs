//! What instructions can do.

use super::shim::{olsyclDiscard, olsyclInline, olsyclSplitBlock};
use super::{Block, Function, Type, Value};
use llvm_sys::core::*;
use llvm_sys::{
    LLVMFastMathAllowReassoc, LLVMFastMathApproxFunc, LLVMFastMathNoSignedZeros, LLVMIntPredicate,
    LLVMOpcode,
};

macro_rules! opcodes {
    ($($name:ident = $raw:ident),* $(,)?) => {
        /// What an instruction does.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Opcode {
            $($name,)*
            /// An instruction that no pass of ours tells apart.
            Other,
        }

        impl Opcode {
            fn from_raw(raw: LLVMOpcode) -> Self {
                match raw {
                    $(LLVMOpcode::$raw => Self::$name,)*
                    _ => Self::Other,
                }
            }

            pub(super) fn raw(self) -> LLVMOpcode {
                match self {
                    $(Self::$name => LLVMOpcode::$raw,)*
                    Self::Other => unreachable!("only named instructions are built"),
                }
            }
        }
    };
}

opcodes! {
    Ret = LLVMRet, Br = LLVMBr, Switch = LLVMSwitch, Unreachable = LLVMUnreachable,
    Add = LLVMAdd, Sub = LLVMSub, Mul = LLVMMul, UDiv = LLVMUDiv, SDiv = LLVMSDiv,
    URem = LLVMURem, SRem = LLVMSRem, Shl = LLVMShl, LShr = LLVMLShr, AShr = LLVMAShr,
    And = LLVMAnd, Or = LLVMOr, Xor = LLVMXor,
    FNeg = LLVMFNeg, FAdd = LLVMFAdd, FSub = LLVMFSub, FMul = LLVMFMul, FDiv = LLVMFDiv,
    FRem = LLVMFRem,
    Alloca = LLVMAlloca, Load = LLVMLoad, Store = LLVMStore, Gep = LLVMGetElementPtr,
    Fence = LLVMFence, CmpXchg = LLVMAtomicCmpXchg, AtomicRmw = LLVMAtomicRMW,
    Trunc = LLVMTrunc, ZExt = LLVMZExt, SExt = LLVMSExt, FpToUi = LLVMFPToUI, FpToSi = LLVMFPToSI,
    UiToFp = LLVMUIToFP, SiToFp = LLVMSIToFP, FpTrunc = LLVMFPTrunc, FpExt = LLVMFPExt,
    PtrToInt = LLVMPtrToInt, IntToPtr = LLVMIntToPtr, BitCast = LLVMBitCast,
    AddrSpaceCast = LLVMAddrSpaceCast,
    ICmp = LLVMICmp, FCmp = LLVMFCmp, Phi = LLVMPHI, Call = LLVMCall, Select = LLVMSelect,
    Freeze = LLVMFreeze, ExtractElement = LLVMExtractElement, InsertElement = LLVMInsertElement,
    ShuffleVector = LLVMShuffleVector, ExtractValue = LLVMExtractValue,
    InsertValue = LLVMInsertValue,
}

impl Opcode {
    /// Whether it divides integers, which may trap.
    pub fn divides(self) -> bool {
        matches!(self, Self::UDiv | Self::SDiv | Self::URem | Self::SRem)
    }

    /// Whether the result follows from the operands alone, with no effect on memory.
    pub fn is_pure(self) -> bool {
        use Opcode::*;
        let control = matches!(self, Ret | Br | Switch | Unreachable | Phi | Call | Other);
        !control && !matches!(self, Alloca | Load | Store | Fence | CmpXchg | AtomicRmw)
    }
}

/// A comparison of integers.
#[derive(Clone, Copy)]
pub enum Compare {
    Equal,
    NotEqual,
    /// As unsigned numbers.
    Below,
    /// As signed numbers.
    Less,
}

impl Compare {
    pub(super) fn raw(self) -> LLVMIntPredicate {
        match self {
            Self::Equal => LLVMIntPredicate::LLVMIntEQ,
            Self::NotEqual => LLVMIntPredicate::LLVMIntNE,
            Self::Below => LLVMIntPredicate::LLVMIntULT,
            Self::Less => LLVMIntPredicate::LLVMIntSLT,
        }
    }
}

impl Value {
    /// What an instruction or a constant expression does.
    pub fn opcode(self) -> Option<Opcode> {
        if self.is_instruction() {
            return Some(Opcode::from_raw(ffi!(LLVMGetInstructionOpcode(self.0))));
        }
        Self::new(ffi!(LLVMIsAConstantExpr(self.0)))?;
        Some(Opcode::from_raw(ffi!(LLVMGetConstOpcode(self.0))))
    }

    pub fn is(self, opcode: Opcode) -> bool {
        self.opcode() == Some(opcode)
    }

    pub fn is_comparison(self, how: Compare) -> bool {
        self.is(Opcode::ICmp) && ffi!(LLVMGetICmpPredicate(self.0)) == how.raw()
    }

    /// For an ordered comparison of integers, whether it holds when its left operand is the less.
    pub fn holds_when_less(self) -> Option<bool> {
        use LLVMIntPredicate::*;
        match (self.is_instruction() && self.is(Opcode::ICmp))
            .then(|| ffi!(LLVMGetICmpPredicate(self.0)))?
        {
            LLVMIntEQ | LLVMIntNE => None,
            other => Some(matches!(other, LLVMIntULT | LLVMIntSLT | LLVMIntULE | LLVMIntSLE)),
        }
    }

    /// The two truth values that are both `wanted` just when this one is.
    pub fn conjuncts(self, wanted: bool) -> Option<[Value; 2]> {
        let settled = Type::int(1).constant((!wanted).into());
        let second = match (self.opcode()?, wanted) {
            (Opcode::And, true) | (Opcode::Or, false) => 1,
            (Opcode::Select, true) if self.operand(2) == settled => 1,
            (Opcode::Select, false) if self.operand(1) == settled => 2,
            _ => return None,
        };
        Some([self.operand(0), self.operand(second)])
    }

    pub fn block(self) -> Block {
        Block(ffi!(LLVMGetInstructionParent(self.0)))
    }

    /// The instruction after this one in its block.
    pub fn next(self) -> Option<Value> {
        Self::new(ffi!(LLVMGetNextInstruction(self.0)))
    }

    /// Takes an instruction out of its function, and gives any users poison. It is not freed, so
    /// copies of its handle stay valid.
    pub fn discard(self) {
        ffi!(olsyclDiscard(self.0));
    }

    /// Discards an instruction, and gives its users `with`.
    pub fn replace(self, with: Value) {
        self.replace_uses(with);
        self.discard();
    }

    /// Moves this instruction and those after it to a new block, to which the old one jumps.
    pub fn split_block(self) -> Block {
        Block(ffi!(olsyclSplitBlock(self.0)))
    }

    /// What a call calls: a function, a pointer or inline assembly. `None` for any other value.
    pub fn called(self) -> Option<Value> {
        self.is(Opcode::Call).then(|| Self(ffi!(LLVMGetCalledValue(self.0))))
    }

    /// The function that a direct call calls.
    pub fn callee(self) -> Option<Function> {
        self.called()?.as_function()
    }

    /// Whether this calls a function whose name starts with `prefix`.
    pub fn calls(self, prefix: &str) -> bool {
        self.callee().is_some_and(|callee| callee.name().starts_with(prefix))
    }

    /// Replaces a call with the body of its callee.
    pub fn inline(self) {
        ffi!(olsyclInline(self.0));
    }

    /// A call's arguments.
    pub fn arguments(self) -> Vec<Value> {
        self.operands().take(ffi!(LLVMGetNumArgOperands(self.0)) as usize).collect()
    }

    /// A phi's values, each with the block that it comes from.
    pub fn incoming(self) -> Vec<(Value, Block)> {
        let block = |index| Block(ffi!(LLVMGetIncomingBlock(self.0, index as u32)));
        self.operands().enumerate().map(|(index, value)| (value, block(index))).collect()
    }

    /// A phi's value for one of its blocks.
    pub fn coming_from(self, block: Block) -> Value {
        self.incoming().into_iter().find(|(_, from)| *from == block).expect("it is an edge").0
    }

    pub fn add_incoming(self, mut value: Value, mut from: Block) {
        ffi!(LLVMAddIncoming(self.0, &mut value.0, &mut from.0, 1));
    }

    /// The value that picks a terminator's successor, if it has a choice.
    pub fn condition(self) -> Option<Value> {
        (ffi!(LLVMGetNumSuccessors(self.0)) > 1).then(|| self.operand(0))
    }

    /// The type that an alloca holds.
    pub fn allocated_type(self) -> Type {
        Type(ffi!(LLVMGetAllocatedType(self.0)))
    }

    /// The type that a `getelementptr` indexes.
    pub fn indexed_type(self) -> Type {
        Type(ffi!(LLVMGetGEPSourceElementType(self.0)))
    }

    /// The address that a load, a store or an atomic operation reaches.
    pub fn address(self) -> Option<Value> {
        match self.opcode()? {
            Opcode::Load | Opcode::AtomicRmw | Opcode::CmpXchg => Some(self.operand(0)),
            Opcode::Store => Some(self.operand(1)),
            _ => None,
        }
    }

    /// Whether a load or store is neither atomic nor volatile.
    pub fn is_plain_access(self) -> bool {
        matches!(self.opcode(), Some(Opcode::Load | Opcode::Store))
            && !self.is_atomic()
            && ffi!(LLVMGetVolatile(self.0)) == 0
    }

    /// Gives a floating-point instruction the fast-math flags of `source`.
    pub fn copy_fast_math(self, source: Value) {
        if [self, source].iter().all(|each| ffi!(LLVMCanValueUseFastMathFlags(each.0)) != 0) {
            ffi!(LLVMSetFastMathFlags(self.0, LLVMGetFastMathFlags(source.0)));
        }
    }

    /// Lets a floating-point instruction be an approximation.
    pub fn allow_approximation(self) {
        ffi!(LLVMSetFastMathFlags(self.0, LLVMFastMathApproxFunc));
    }

    /// Whether an instruction's fast-math flags allow an approximate function.
    pub fn may_approximate(self) -> bool {
        ffi!(LLVMCanValueUseFastMathFlags(self.0)) != 0
            && ffi!(LLVMGetFastMathFlags(self.0)) & LLVMFastMathApproxFunc != 0
    }

    /// Whether it may be reassociated although fast maths is off, as under a pragma.
    pub fn only_reassociates(self) -> bool {
        let both = LLVMFastMathAllowReassoc | LLVMFastMathNoSignedZeros;
        ffi!(LLVMCanValueUseFastMathFlags(self.0)) != 0
            && ffi!(LLVMGetFastMathFlags(self.0)) & both == LLVMFastMathAllowReassoc
    }
}
