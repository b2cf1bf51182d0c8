// What the versions of a kernel need from LLVM, beyond its C API.
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace {

// Whether LLVM may fuse it, but may not otherwise change its rounding.
bool onlyContracts(const Value *value, unsigned opcode) {
  const auto *instruction = dyn_cast<Instruction>(value);
  return instruction != nullptr && instruction->getOpcode() == opcode &&
         instruction->hasAllowContract() && !instruction->hasAllowReassoc();
}

// The sum or difference as one operation, if it has a product that may be fused into it.
Value *fuse(IRBuilder<> &builder, Instruction &sum) {
  const bool subtracts = onlyContracts(&sum, Instruction::FSub);
  if (!subtracts && !onlyContracts(&sum, Instruction::FAdd)) {
    return nullptr;
  }
  for (const unsigned side : {0U, 1U}) {
    if (onlyContracts(sum.getOperand(side), Instruction::FMul)) {
      const auto *product = cast<Instruction>(sum.getOperand(side));
      Value *factor = product->getOperand(0);
      Value *addend = sum.getOperand(1 - side);
      if (subtracts) {
        Value *&negated = side == 0 ? addend : factor;
        negated = builder.CreateFNeg(negated);
      }
      return builder.CreateFMA(factor, product->getOperand(1), addend);
    }
  }
  return nullptr;
}

// `fmin` or `fmax` as comparisons. Of two zeros, x86's instructions give whichever comes second,
// and LLVM feels free to swap the operands.
Value *compare(IRBuilder<> &builder, const IntrinsicInst &call) {
  Value *const x = call.getOperand(0), *const y = call.getOperand(1);
  const bool isMinimum = call.getIntrinsicID() == Intrinsic::minnum;
  Value *const wins = isMinimum ? builder.CreateFCmpOLT(x, y) : builder.CreateFCmpOGT(x, y);
  return builder.CreateSelect(builder.CreateFCmpUNO(y, y), x, builder.CreateSelect(wins, x, y));
}

} // namespace

extern "C" {

void olsyclSettleRounding(LLVMValueRef value, unsigned narrowestFused) {
  Function &function = *unwrap<Function>(value);
  const bool isX86 = function.getParent()->getTargetTriple().isX86();
  for (Instruction &instruction : make_early_inc_range(instructions(function))) {
    if (!isa<FPMathOperator>(instruction) || instruction.hasAllowReassoc()) {
      continue;
    }
    const Type *const type = instruction.getType()->getScalarType();
    const bool fuses = (type->isHalfTy() || type->isFloatTy() || type->isDoubleTy()) &&
                       type->getPrimitiveSizeInBits() >= narrowestFused;
    IRBuilder<> builder(&instruction);
    builder.setFastMathFlags(instruction.getFastMathFlags());
    Value *settled = fuses ? fuse(builder, instruction) : nullptr;
    const auto *call = dyn_cast<IntrinsicInst>(&instruction);
    const Intrinsic::ID id = call != nullptr ? call->getIntrinsicID() : Intrinsic::not_intrinsic;
    if ((id == Intrinsic::minnum || id == Intrinsic::maxnum) && isX86) {
      settled = compare(builder, *call);
    } else if (id == Intrinsic::fmuladd) {
      Value *const x = call->getOperand(0), *const y = call->getOperand(1);
      Value *const z = call->getOperand(2);
      settled =
          fuses ? builder.CreateFMA(x, y, z) : builder.CreateFAdd(builder.CreateFMul(x, y), z);
    }
    if (settled != nullptr) {
      instruction.replaceAllUsesWith(settled);
      instruction.eraseFromParent();
    }
  }
  for (Instruction &instruction : instructions(function)) {
    if (isa<FPMathOperator>(instruction) && !instruction.hasAllowReassoc()) {
      instruction.setHasAllowContract(false);
    }
  }
}

void olsyclAssumeAligned(LLVMBuilderRef builder, LLVMValueRef pointer, unsigned alignment) {
  const DataLayout &layout = unwrap(builder)->GetInsertBlock()->getDataLayout();
  unwrap(builder)->CreateAlignmentAssumption(layout, unwrap(pointer), alignment);
}

} // extern "C"
