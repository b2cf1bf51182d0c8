// Generates the device's bitcode once the whole source is read, and leaves the host's code out.
#pragma once

#include "device_variables.hpp"
#include "host_view.hpp"
#include "output.hpp"
#include "shared_constants.hpp"

#include <clang/CodeGen/ModuleBuilder.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>

namespace olsycl {

class DeviceCode {
public:
  // For each kernel's name, the symbol that clang gives it.
  using Kernels = llvm::StringMap<std::string>;

  DeviceCode(CompilerInstance &compiler, std::string path)
      : compiler(compiler), context(compiler.getASTContext()), path(std::move(path)) {}

  // Clang emits only those declarations that a kernel or an exported function needs.
  void add(Decl *decl) {
    declarations.push_back(decl);
    // A precompiled header gives up its definitions as they are needed.
    if (generator)
      offer(decl);
  }

  // `called` has every function that device code calls, with or without a body. Returns the
  // `device_global` variables that the code needs.
  json::Array write(const Source &source, const Kernels &kernels,
                    llvm::SetVector<const FunctionDecl *> called) {
    reached = std::move(called);
    for (const FunctionDecl *function : reached) {
      keepDefaultVersion(const_cast<FunctionDecl *>(function));
      withholdEnclosingFunctions(function);
    }
    setTarget(compiler, compiler.getTarget());
    // The initial value of one static variable may point to another.
    std::unique_ptr<llvm::Module> module;
    json::Array globals;
    for (size_t known = -1; known != statics.size();) {
      known = statics.size();
      module = generate(source, globals);
      if (!module)
        return {};
    }
    // Only the host runs these, and LLVM cannot read them with the device's address spaces.
    for (const StringRef name : {"llvm.global_ctors", "llvm.global_dtors"})
      if (llvm::GlobalVariable *list = module->getNamedGlobal(name))
        list->eraseFromParent();
    // In the order of the module, so that the output is reproducible.
    llvm::StringMap<StringRef> names;
    for (const auto &kernel : kernels)
      names[kernel.getValue()] = kernel.getKey();
    for (llvm::Function &function : *module)
      if (const StringRef name = names.lookup(function.getName()); !name.empty())
        function.setName(name);
    writeFile(path, context.getDiagnostics(), [&](llvm::raw_ostream &file) {
      llvm::WriteBitcodeToFile(*module, file, /*ShouldPreserveUseListOrder=*/true);
    });
    return globals;
  }

private:
  static void keepDefaultVersion(FunctionDecl *function) {
    if (!function->isMultiVersion() ||
        (function->isTargetMultiVersion() && !function->isTargetMultiVersionDefault()))
      return;
    function->setIsMultiVersion(false);
    for (FunctionDecl *declaration : function->redecls())
      declaration->dropAttrs<TargetAttr, TargetClonesAttr, TargetVersionAttr>();
  }

  // To initialise a static variable, clang would emit its whole function with all that it calls.
  void withholdEnclosingFunctions(const FunctionDecl *function) {
    const auto isStatic = [](const Decl *decl) {
      return isa<VarDecl>(decl) && cast<VarDecl>(decl)->isStaticLocal();
    };
    for (const DeclContext *scope = function->getParent(); scope; scope = scope->getParent()) {
      auto *outer = const_cast<FunctionDecl *>(dyn_cast<FunctionDecl>(scope));
      if (!outer || reached.contains(outer) || llvm::none_of(outer->decls(), isStatic) ||
          !withheld.insert(outer).second)
        continue;
      outer->setBody(nullptr);
      outer->setIsMultiVersion(false);
    }
  }

  // Also adds to `statics` what the module turns out to use.
  std::unique_ptr<llvm::Module> generate(const Source &source, json::Array &globals) {
    const std::unique_ptr<CodeGenerator> owner =
        CreateLLVMCodeGen(compiler, compiler.getFrontendOpts().Inputs[0].getFile(), llvmContext);
    llvmContext.setDiscardValueNames(compiler.getCodeGenOpts().DiscardValueNames);
    owner->Initialize(context);
    generator = owner.get();
    for (size_t index = 0, count = declarations.size(); index != count; ++index)
      offer(declarations[index]);
    if (!statics.empty())
      offer(staticsDefiner());
    generator->HandleTranslationUnit(context);
    generator = nullptr;
    if (!owner->GetModule())
      return nullptr;
    for (const llvm::GlobalVariable &global : owner->GetModule()->globals()) {
      const auto *variable =
          dyn_cast_or_null<VarDecl>(owner->GetDeclForMangledName(global.getName()));
      if (variable && variable->isStaticLocal() && withheld.contains(variable->getDeclContext()))
        statics.insert(const_cast<VarDecl *>(variable));
    }
    WorkGroupStatics(context, *owner).move(*owner->GetModule());
    SharedConstants(context).offer(*owner->GetModule(), *owner, declarations);
    DeviceGlobals variables(source);
    for (const Decl *decl : declarations)
      variables.noteShared(decl);
    globals = variables.move(*owner->GetModule(), *owner);
    return owner->ReleaseModule();
  }

  void offer(Decl *decl) {
    if (isa<NamespaceDecl, LinkageSpecDecl, ExportDecl>(decl)) {
      for (Decl *member : cast<DeclContext>(decl)->decls())
        offer(member);
    } else if (!isEmittedForHost(decl)) {
      generator->HandleTopLevelDecl(DeclGroupRef(decl));
    }
  }

  // Clang acts on these whether or not anything needs them.
  bool isEmittedForHost(const Decl *decl) const {
    if (const auto *function = dyn_cast<FunctionDecl>(decl))
      return function->isMultiVersion() ||
             (function->hasDefiningAttr() && !reached.contains(function));
    return isa<FileScopeAsmDecl>(decl) || decl->hasAttr<AliasAttr>();
  }

  // A function that only defines `statics`. Nothing calls it, so packaging removes it.
  FunctionDecl *staticsDefiner() const {
    std::vector<Stmt *> definitions;
    for (VarDecl *variable : statics)
      definitions.push_back(new (context) DeclStmt(DeclGroupRef(variable), variable->getLocation(),
                                                   variable->getLocation()));
    const SourceLocation location = statics.front()->getLocation();
    const QualType type = context.getFunctionType(context.VoidTy, {}, {});
    FunctionDecl *definer =
        FunctionDecl::Create(context, context.getTranslationUnitDecl(), location, location,
                             &context.Idents.get("__olsycl_statics"), type, nullptr, SC_None);
    definer->addAttr(SYCLExternalAttr::CreateImplicit(context));
    definer->setBody(CompoundStmt::Create(context, definitions, {}, location, location));
    return definer;
  }

  CompilerInstance &compiler;
  ASTContext &context;
  std::string path;
  llvm::LLVMContext llvmContext;
  CodeGenerator *generator = nullptr;
  std::vector<Decl *> declarations;
  llvm::SetVector<const FunctionDecl *> reached;
  llvm::SmallPtrSet<const DeclContext *, 16> withheld;
  // The variables of withheld functions that device code uses.
  llvm::SetVector<VarDecl *> statics;
};

} // namespace olsycl
