// Copies functions, with all that they use, in time that does not depend on the rest of the module.
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

using namespace llvm;

namespace {

// Declares each symbol in the copy when it is first used, and notes it to be defined.
struct Declarer final : ValueMaterializer {
  Module &copy;
  SmallVector<std::pair<GlobalObject *, GlobalObject *>> pending;
  bool failed = false;

  explicit Declarer(Module &copy) : copy(copy) {}

  Value *materialize(Value *value) override {
    if (auto *function = dyn_cast<Function>(value)) {
      Function *const own = Function::Create(function->getFunctionType(), function->getLinkage(),
                                             function->getAddressSpace(), value->getName(), &copy);
      pending.emplace_back(function, own);
      return own;
    }
    if (auto *variable = dyn_cast<GlobalVariable>(value)) {
      auto *const own = new GlobalVariable(
          copy, variable->getValueType(), variable->isConstant(), variable->getLinkage(), nullptr,
          value->getName(), nullptr, variable->getThreadLocalMode(), variable->getAddressSpace());
      own->copyAttributesFrom(variable);
      pending.emplace_back(variable, own);
      return own;
    }
    if (isa<GlobalValue, BlockAddress>(value)) {
      failed = true;
      return PoisonValue::get(value->getType());
    }
    return nullptr;
  }
};

bool define(Function &from, Function &to, ValueToValueMapTy &map, Declarer &declarer) {
  if (errorToBool(from.materialize())) {
    return false;
  }
  if (from.isDeclaration()) {
    to.copyAttributesFrom(&from);
    return true;
  }
  for (auto [old, own] : zip(from.args(), to.args())) {
    map[&old] = &own;
  }
  SmallVector<ReturnInst *> returns;
  CloneFunctionInto(&to, &from, map, CloneFunctionChangeType::ClonedModule, returns, "", nullptr,
                    nullptr, &declarer);
  return true;
}

} // namespace

extern "C" LLVMMemoryBufferRef olsyclExtract(LLVMModuleRef module, const char *const *names,
                                             size_t count) {
  Module &source = *unwrap(module);
  Module copy("", source.getContext());
  copy.setDataLayout(source.getDataLayout());
  copy.setTargetTriple(source.getTargetTriple());
  copy.setModuleInlineAsm(source.getModuleInlineAsm());
  ValueToValueMapTy map;
  Declarer declarer(copy);
  for (const char *name : ArrayRef(names, count)) {
    const Function *const root = source.getFunction(name);
    if (root == nullptr) {
      return nullptr;
    }
    MapValue(root, map, RF_None, nullptr, &declarer);
  }
  if (const NamedMDNode *const flags = source.getModuleFlagsMetadata()) {
    for (const MDNode *flag : flags->operands()) {
      copy.getOrInsertModuleFlagsMetadata()->addOperand(
          MapMetadata(flag, map, RF_None, nullptr, &declarer));
    }
  }
  while (!declarer.pending.empty()) {
    const auto [from, to] = declarer.pending.pop_back_val();
    if (auto *function = dyn_cast<Function>(from)) {
      declarer.failed |= !define(*function, *cast<Function>(to), map, declarer);
    } else if (auto *variable = cast<GlobalVariable>(from); variable->hasInitializer()) {
      cast<GlobalVariable>(to)->setInitializer(
          MapValue(variable->getInitializer(), map, RF_None, nullptr, &declarer));
    }
  }
  if (declarer.failed) {
    return nullptr;
  }
  // Unlike WriteBitcodeToFile, this builds no symbol table, which only linkers read.
  SmallVector<char, 0> bytes;
  BitcodeWriter writer(bytes);
  writer.writeModule(copy);
  writer.writeStrtab();
  return wrap(MemoryBuffer::getMemBufferCopy(StringRef(bytes.data(), bytes.size())).release());
}
