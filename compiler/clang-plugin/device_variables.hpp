// Moves `work_group_static` and `device_global` variables to where their storage really is.
#pragma once

#include "variables.hpp"

#include <clang/AST/Mangle.h>
#include <clang/CodeGen/CodeGenABITypes.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ReplaceConstant.h>

namespace olsycl {

inline const ClassTemplateDecl *extensionTemplate(const ASTContext &context, StringRef name) {
  const DeclContext *scope = context.getTranslationUnitDecl();
  for (const StringRef part : {"sycl", "ext", "oneapi", "experimental"})
    scope = find<NamespaceDecl>(scope, part);
  return find<ClassTemplateDecl>(scope, name);
}

inline bool isOfExtension(QualType type, StringRef name) {
  const auto *record =
      dyn_cast_or_null<ClassTemplateSpecializationDecl>(type->getAsCXXRecordDecl());
  return record && record->getName() == name &&
         declaresSameEntity(record->getSpecializedTemplate(),
                            extensionTemplate(record->getASTContext(), name));
}

inline bool isWorkGroupStatic(const VarDecl *variable) {
  return isOfExtension(variable->getASTContext().getBaseElementType(variable->getType()),
                       "work_group_static");
}

// The host must be able to name it, which rules out a function's own.
inline bool isDeviceGlobal(const VarDecl *variable) {
  return !variable->isLocalVarDecl() && isOfExtension(variable->getType(), "device_global");
}

// Makes a variable in work-group memory of each `work_group_static`, even of an automatic one.
class WorkGroupStatics {
public:
  // The generator must still have its module.
  WorkGroupStatics(const ASTContext &context, CodeGenerator &generator) {
    if (const ClassTemplateDecl *pattern = extensionTemplate(context, "work_group_static"))
      for (const ClassTemplateSpecializationDecl *record : pattern->specializations())
        if (record->isCompleteDefinition())
          types.insert(
              CodeGen::convertTypeForMemory(generator.CGM(), context.getCanonicalTagType(record)));
  }

  void move(llvm::Module &module) const {
    if (types.empty())
      return;
    for (llvm::GlobalVariable &global : llvm::make_early_inc_range(module.globals()))
      if (global.getAddressSpace() != localSpace && holdsOne(global.getValueType())) {
        replace(module, global, global.getValueType(), global.getAlign());
        global.eraseFromParent();
      }
    std::vector<llvm::AllocaInst *> locals;
    for (llvm::Function &function : module)
      for (llvm::Instruction &instruction : llvm::instructions(function))
        if (auto *local = dyn_cast<llvm::AllocaInst>(&instruction);
            local && holdsOne(local->getAllocatedType()))
          locals.push_back(local);
    for (llvm::AllocaInst *local : locals) {
      // Its declaration must neither clear it nor end its life.
      for (llvm::User *user : llvm::make_early_inc_range(local->users()))
        if (isa<llvm::LifetimeIntrinsic, llvm::MemIntrinsic>(user))
          cast<llvm::Instruction>(user)->eraseFromParent();
      replace(module, *local, local->getAllocatedType(), local->getAlign());
      local->eraseFromParent();
    }
  }

private:
  static constexpr unsigned localSpace = 3;

  bool holdsOne(llvm::Type *type) const {
    return type->isArrayTy() ? holdsOne(type->getArrayElementType()) : types.contains(type);
  }

  static void replace(llvm::Module &module, llvm::Value &old, llvm::Type *type,
                      llvm::MaybeAlign align) {
    auto *shared = new llvm::GlobalVariable(
        type, /*isConstant=*/false, llvm::GlobalValue::InternalLinkage, llvm::UndefValue::get(type),
        "work_group_static", llvm::GlobalValue::NotThreadLocal, localSpace);
    module.insertGlobalVariable(shared);
    shared->setAlignment(align);
    old.replaceAllUsesWith(llvm::ConstantExpr::getAddrSpaceCast(shared, old.getType()));
  }

  llvm::SmallPtrSet<llvm::Type *, 8> types;
};

// The runtime owns a `device_global`'s storage, and passes its address as it would a specialization
// constant. So the variable ties no kernel to another, or to one loaded copy of its code.
class DeviceGlobals {
public:
  explicit DeviceGlobals(const Source &source) : source(source), symbols(source.context) {}

  // Notes the variables in `decl` that other files' functions may use.
  void noteShared(const Decl *decl) {
    if (isa<NamespaceDecl, LinkageSpecDecl>(decl))
      for (const Decl *member : cast<DeclContext>(decl)->decls())
        noteShared(member);
    const auto *variable = dyn_cast<VarDecl>(decl);
    if (variable && !variable->isTemplated() && isDeviceGlobal(variable) &&
        variable->isExternallyVisible())
      shared.insert(variable->getCanonicalDecl());
  }

  // Rewrites `module`, and describes each variable for the driver.
  json::Array move(llvm::Module &module, CodeGenerator &generator) {
    json::Array described;
    llvm::SmallPtrSet<const VarDecl *, 8> used;
    for (llvm::GlobalVariable &global : llvm::make_early_inc_range(module.globals())) {
      const auto *variable =
          dyn_cast_or_null<VarDecl>(generator.GetDeclForMangledName(global.getName()));
      if (variable && isDeviceGlobal(variable) && redirect(global, variable)) {
        used.insert(variable->getCanonicalDecl());
        described.push_back(describe(variable, /*isUsed=*/true));
      }
    }
    if (!shared.empty() && offerToImports(module, generator))
      for (const VarDecl *variable : shared)
        if (!used.contains(variable))
          described.push_back(describe(variable, /*isUsed=*/false));
    return described;
  }

private:
  // kernel-desc's `DEVICE_GLOBAL_PREFIX`, then a name that is the same in two files only if the
  // variable is.
  std::string identify(const VarDecl *variable) {
    std::string id = "device_global:" + symbols.getName(variable);
    if (variable->isExternallyVisible())
      return id;
    const SourceManager &sources = source.context.getSourceManager();
    const json::Value start =
        source.position(sources.getLocForStartOfFile(sources.getMainFileID()));
    return id + " in " + start.getAsObject()->getString("file").value_or("").str();
  }

  json::Object describe(const VarDecl *variable, bool isUsed) {
    const bool isComplete = !variable->getType()->isIncompleteType();
    const TypeInfoChars layout =
        isComplete ? source.context.getTypeInfoInChars(variable->getType()) : TypeInfoChars();
    return json::Object{
        {"id", text(identify(variable))},
        {"symbol", text(symbols.getName(variable))},
        {"size", layout.Width.getQuantity()},
        {"align", layout.Align.getQuantity()},
        {"is_used", isUsed},
        {"variable", isComplete ? describeGlobal(source, identify(variable), variable) : nullptr}};
  }

  llvm::Value *slot(llvm::IRBuilder<> &builder, const VarDecl *variable) {
    llvm::Module &module = *builder.GetInsertBlock()->getModule();
    llvm::Type *pointer = builder.getPtrTy();
    const llvm::FunctionCallee ask = module.getOrInsertFunction("__olsycl_spec_constant", pointer,
                                                                pointer, builder.getInt64Ty());
    return builder.CreateCall(
        ask, {builder.CreateGlobalString(identify(variable)), builder.getInt64(8)});
  }

  // Returns whether any code uses the variable.
  bool redirect(llvm::GlobalVariable &global, const VarDecl *variable) {
    llvm::convertUsersOfConstantsToInstructions(&global);
    llvm::DenseMap<llvm::Function *, llvm::Value *> addresses;
    for (llvm::Use &use : llvm::make_early_inc_range(global.uses())) {
      auto *user = dyn_cast<llvm::Instruction>(use.getUser());
      if (!user)
        continue;
      llvm::Value *&address = addresses[user->getFunction()];
      if (!address) {
        llvm::BasicBlock &entry = user->getFunction()->getEntryBlock();
        llvm::IRBuilder<> builder(&entry, entry.getFirstNonPHIOrDbgOrAlloca());
        llvm::Value *value =
            builder.CreateConstGEP1_64(builder.getInt64Ty(), slot(builder, variable), 1);
        llvm::LoadInst *load = builder.CreateLoad(builder.getPtrTy(), value);
        load->setMetadata(llvm::LLVMContext::MD_invariant_load,
                          llvm::MDNode::get(global.getContext(), {}));
        address = builder.CreateAddrSpaceCast(load, global.getType());
      }
      use.set(address);
    }
    // If a constant still points to it, the kernels that use that constant are refused.
    global.setInitializer(nullptr);
    global.setComdat(nullptr);
    global.setLinkage(llvm::GlobalValue::ExternalLinkage);
    return !addresses.empty();
  }

  // Makes each caller of another file's function ask for the shared variables, so that the kernel
  // is given them. Returns whether there is such a call.
  bool offerToImports(llvm::Module &module, CodeGenerator &generator) {
    bool found = false;
    for (llvm::Function &function : module) {
      const Decl *decl = generator.GetDeclForMangledName(function.getName());
      if (!function.isDeclaration() || !decl ||
          !decl->getMostRecentDecl()->hasAttr<SYCLExternalAttr>())
        continue;
      for (llvm::User *user : function.users())
        if (auto *call = dyn_cast<llvm::CallBase>(user)) {
          llvm::IRBuilder<> builder(call);
          for (const VarDecl *variable : shared)
            builder.CreateAssumption(builder.CreateIsNotNull(slot(builder, variable)));
          found = true;
        }
    }
    return found;
  }

  const Source &source;
  ASTNameGenerator symbols;
  llvm::SetVector<const VarDecl *> shared;
};

} // namespace olsycl
