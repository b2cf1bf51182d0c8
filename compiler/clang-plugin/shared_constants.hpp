// Gives a kernel the specialization constants that other files' functions may read for it.
#pragma once

#include "source.hpp"

#include <clang/CodeGen/ModuleBuilder.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

namespace olsycl {

// A kernel's buffer of constants is laid out when its own file is compiled. So in a file that calls
// into another, making a `kernel_handler` asks for every constant that both files could name.
class SharedConstants {
public:
  explicit SharedConstants(ASTContext &context) : context(context) {}

  void offer(llvm::Module &module, CodeGenerator &generator, ArrayRef<Decl *> declarations) {
    std::vector<llvm::Function *> constructors;
    bool hasImports = false;
    for (llvm::Function &function : module) {
      const Decl *decl = generator.GetDeclForMangledName(function.getName());
      if (decl && function.isDeclaration())
        hasImports |= decl->getMostRecentDecl()->hasAttr<SYCLExternalAttr>();
      else if (makesHandler(decl))
        constructors.push_back(&function);
    }
    if (!hasImports || constructors.empty())
      return;
    const auto *sycl = find<NamespaceDecl>(context.getTranslationUnitDecl(), "sycl");
    names = find<ClassTemplateDecl>(find<NamespaceDecl>(sycl, "detail"), "spec_constant_name");
    // These include the instances of variable templates.
    for (const ClassTemplateSpecializationDecl *name : names->specializations())
      if (const TemplateArgument &id = name->getTemplateArgs()[0];
          id.getKind() == TemplateArgument::Declaration)
        note(id.getAsDecl());
    for (Decl *decl : declarations)
      note(decl);
    for (llvm::Function *constructor : constructors)
      for (VarDecl *constant : constants)
        ask(*constructor, constant);
  }

private:
  static bool isSyclClass(const CXXRecordDecl *record, StringRef name) {
    return record && record->getIdentifier() && record->getName() == name &&
           StringRef(record->getQualifiedNameAsString()).starts_with("sycl::");
  }

  static bool makesHandler(const Decl *decl) {
    const auto *constructor = dyn_cast_or_null<CXXConstructorDecl>(decl);
    return constructor && !constructor->isCopyOrMoveConstructor() &&
           isSyclClass(constructor->getParent(), "kernel_handler");
  }

  void note(Decl *decl) {
    if (isa<NamespaceDecl, LinkageSpecDecl, CXXRecordDecl>(decl))
      for (Decl *member : cast<DeclContext>(decl)->decls())
        note(member);
    auto *variable = dyn_cast<VarDecl>(decl);
    if (variable && !variable->isTemplated() && !variable->getType()->isIncompleteType() &&
        isSyclClass(variable->getType()->getAsCXXRecordDecl(), "specialization_id") &&
        variable->isExternallyVisible())
      constants.insert(variable->getCanonicalDecl());
  }

  // As `SpecConstantInfo` spells it.
  std::string identify(VarDecl *constant) const {
    const TemplateArgument id(
        constant, context.getCanonicalType(context.getLValueReferenceType(constant->getType())));
    const auto *name = ClassTemplateSpecializationDecl::Create(
        context, TagTypeKind::Struct, names->getDeclContext(), {}, {}, names, id,
        /*StrictPackMatch=*/false, /*PrevDecl=*/nullptr);
    return SYCLUniqueStableNameExpr::ComputeName(context, context.getCanonicalTagType(name));
  }

  void ask(llvm::Function &function, VarDecl *constant) const {
    llvm::IRBuilder<> builder(function.getEntryBlock().getTerminator());
    llvm::Type *pointer = builder.getPtrTy();
    const llvm::FunctionCallee slot = function.getParent()->getOrInsertFunction(
        "__olsycl_spec_constant", pointer, pointer, builder.getInt64Ty());
    const int64_t size = context.getTypeSizeInChars(constant->getType()).getQuantity();
    builder.CreateAssumption(builder.CreateIsNotNull(builder.CreateCall(
        slot, {builder.CreateGlobalString(identify(constant)), builder.getInt64(size)})));
  }

  ASTContext &context;
  ClassTemplateDecl *names = nullptr;
  llvm::SetVector<VarDecl *> constants;
};

} // namespace olsycl
