// What LLVM's C API lacks. shim.rs declares these for Rust.
#include <llvm-c/TargetMachine.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

using namespace llvm;

namespace {
// Holds discarded instructions until the context, which owns it, is freed.
thread_local BasicBlock *discarded = nullptr;
} // namespace

extern "C" {

void olsyclForgetDiscarded() { discarded = nullptr; }

LLVMBasicBlockRef olsyclSplitBlock(LLVMValueRef first) {
  auto *instruction = unwrap<Instruction>(first);
  return wrap(instruction->getParent()->splitBasicBlock(instruction));
}

void olsyclCloneBlocks(const LLVMBasicBlockRef *blocks, size_t count, LLVMBasicBlockRef *clones) {
  ValueToValueMapTy map;
  for (size_t index = 0; index < count; ++index) {
    BasicBlock *block = unwrap(blocks[index]);
    BasicBlock *clone = BasicBlock::Create(block->getContext(), "", block->getParent());
    for (const Instruction &instruction : *block) {
      Instruction *copy = instruction.clone();
      copy->insertInto(clone, clone->end());
      copy->cloneDebugInfoFrom(&instruction);
      map[&instruction] = copy;
    }
    map[block] = clone;
    clones[index] = wrap(clone);
  }
  const RemapFlags flags = RF_NoModuleLevelChanges | RF_IgnoreMissingLocals;
  for (size_t index = 0; index < count; ++index) {
    for (Instruction &copy : *unwrap(clones[index])) {
      if (auto *phi = dyn_cast<PHINode>(&copy)) {
        phi->removeIncomingValueIf(
            [&](unsigned edge) { return map.count(phi->getIncomingBlock(edge)) == 0; }, false);
      }
      RemapInstruction(&copy, map, flags);
      RemapDbgRecordRange(copy.getModule(), copy.getDbgRecordRange(), map, flags);
    }
  }
}

LLVMValueRef olsyclCloneFunction(LLVMValueRef function) {
  ValueToValueMapTy map;
  return wrap(CloneFunction(unwrap<Function>(function), map));
}

void olsyclDiscard(LLVMValueRef value) {
  auto *instruction = unwrap<Instruction>(value);
  LLVMContext &context = instruction->getContext();
  if (discarded == nullptr) {
    discarded = BasicBlock::Create(
        context, "",
        Function::Create(FunctionType::get(Type::getVoidTy(context), false),
                         GlobalValue::InternalLinkage, "", new Module("discarded", context)));
  }
  if (!instruction->getType()->isVoidTy()) {
    instruction->replaceAllUsesWith(PoisonValue::get(instruction->getType()));
  }
  for (Use &operand : instruction->operands()) {
    if (isa<BasicBlock>(operand)) {
      operand = discarded;
    } else if (!isa<ConstantData, MetadataAsValue>(operand)) {
      operand = PoisonValue::get(operand->getType());
    }
  }
  instruction->removeFromParent();
  instruction->insertInto(discarded, discarded->end());
}

void olsyclEraseBlocks(const LLVMBasicBlockRef *blocks, size_t count) {
  for (size_t index = 0; index < count; ++index) {
    unwrap(blocks[index])->dropAllReferences();
  }
  for (size_t index = 0; index < count; ++index) {
    unwrap(blocks[index])->eraseFromParent();
  }
}

void olsyclMoveBody(LLVMValueRef from, LLVMValueRef to) {
  auto *source = unwrap<Function>(from);
  auto *target = unwrap<Function>(to);
  target->splice(target->end(), source);
  target->copyMetadata(source, 0);
  source->clearMetadata();
  target->addFnAttrs(AttrBuilder(target->getContext(), source->getAttributes().getFnAttrs()));
}

void olsyclUnlinkFunction(LLVMValueRef value) {
  auto *function = unwrap<Function>(value);
  function->dropAllReferences();
  function->setComdat(nullptr);
  function->removeFromParent();
}

void olsyclExpandConstantUsers(LLVMValueRef constant) {
  convertUsersOfConstantsToInstructions({unwrap<Constant>(constant)});
}

void olsyclMakePlain(LLVMValueRef atomic) {
  Value *access = unwrap(atomic);
  if (auto *update = dyn_cast<AtomicRMWInst>(access)) {
    lowerAtomicRMWInst(update);
  } else if (auto *exchange = dyn_cast<AtomicCmpXchgInst>(access)) {
    lowerAtomicCmpXchgInst(exchange);
  } else if (auto *load = dyn_cast<LoadInst>(access)) {
    load->setAtomic(AtomicOrdering::NotAtomic);
  } else {
    cast<StoreInst>(access)->setAtomic(AtomicOrdering::NotAtomic);
  }
}

LLVMMetadataRef olsyclDistinctNode(LLVMContextRef context, LLVMMetadataRef *operands,
                                   size_t count) {
  return wrap(MDNode::getDistinct(*unwrap(context), ArrayRef(unwrap(operands), count)));
}

void olsyclInline(LLVMValueRef call) {
  InlineFunctionInfo unused;
  InlineFunction(*unwrap<CallBase>(call), unused);
}

bool olsyclHasFeature(LLVMTargetMachineRef machine, const char *feature) {
  return reinterpret_cast<TargetMachine *>(machine)->getMCSubtargetInfo()->checkFeatures(feature);
}

LLVMValueRef olsyclReportedFrame(LLVMDiagnosticInfoRef diagnostic, uint64_t *bytes) {
  const auto *frame = dyn_cast<DiagnosticInfoStackSize>(unwrap(diagnostic));
  if (frame == nullptr) {
    return nullptr;
  }
  *bytes = frame->getStackSize();
  return wrap(&frame->getFunction());
}

bool olsyclIsProcessor(LLVMTargetRef target, const char *triple, const char *processor) {
  const std::unique_ptr<MCSubtargetInfo> info(
      reinterpret_cast<const Target *>(target)->createMCSubtargetInfo(Triple(triple), "", ""));
  return info->isCPUStringValid(processor);
}

} // extern "C"
