// Writes what only the syntax tree knows to a JSON file, which compiler/driver/src/report.rs reads.
#pragma once

#include "attributes.hpp"
#include "call_graph.hpp"
#include "captures.hpp"
#include "device_code.hpp"
#include "layout.hpp"
#include "optional_features.hpp"
#include "output.hpp"
#include "variables.hpp"

#include <clang/AST/ASTLambda.h>
#include <clang/Sema/SemaConsumer.h>

namespace olsycl {

// The user's lambda or functor inside one of our wrappers, or null if `record` is no wrapper.
inline const CXXRecordDecl *wrappedKernel(const CXXRecordDecl *record) {
  for (const FieldDecl *field : record->fields())
    if (const CXXRecordDecl *held = field->getType()->getAsCXXRecordDecl())
      if (holdsUserKernel(field)) {
        const CXXRecordDecl *inner = wrappedKernel(held);
        return inner ? inner : held;
      }
  for (const CXXBaseSpecifier &base : record->bases())
    if (const CXXRecordDecl *held = wrappedKernel(base.getType()->getAsCXXRecordDecl()))
      return held;
  return nullptr;
}

// The function around a local class. Its template arguments tell one instantiation from another.
inline std::string enclosingFunction(const Source &source, const CXXRecordDecl *record) {
  for (const DeclContext *scope = record; scope; scope = scope->getParent())
    if (const auto *function = dyn_cast<FunctionDecl>(scope))
      if (!isLambdaCallOperator(function))
        return source.name(function);
  return "";
}

inline const ClassTemplateSpecializationDecl *specializationOf(QualType type) {
  return dyn_cast_or_null<ClassTemplateSpecializationDecl>(type->getAsCXXRecordDecl());
}

// kernel-desc's `LaunchForm`, from the class of the headers that calls the kernel.
inline json::Object launchForm(QualType caller, QualType object, bool isWrapped) {
  const ClassTemplateSpecializationDecl *pattern = specializationOf(caller);
  const StringRef name = pattern ? pattern->getName() : "";
  const ClassTemplateSpecializationDecl *wrapper = isWrapped ? specializationOf(object) : nullptr;
  const bool hasExtra = wrapper && wrapper->getName() == "kernel_with";
  const auto form = [](const char *form, const TemplateArgument &dimensions) {
    return json::Object{{"form", form}, {"dimensions", dimensions.getAsIntegral().getExtValue()}};
  };
  if (name == "range_caller")
    return form(hasExtra ? "offset_range" : "range", pattern->getTemplateArgs()[1]);
  if (name == "nd_range_caller")
    return form(hasExtra ? "offset_nd_range" : "nd_range", pattern->getTemplateArgs()[1]);
  if (name == "hierarchical_caller")
    return form(hasExtra ? "sized_hierarchical" : "hierarchical", pattern->getTemplateArgs()[1]);
  if (name == "reduction_kernel") {
    const auto *work = specializationOf(pattern->getTemplateArgs()[1].getAsType());
    return form(work->getName() == "range_work" ? "range_reduction" : "nd_range_reduction",
                work->getTemplateArgs()[0]);
  }
  return json::Object{{"form", name == "task_caller" ? "task" : "other"}};
}

// What the user would call a kernel whose `name` the headers made up, or null.
inline json::Value sourceName(ASTContext &context, QualType name, QualType object,
                              const CXXRecordDecl *wrapped) {
  if (!wrapped)
    return nullptr;
  if (context.hasSameType(name, object))
    name = context.getCanonicalTagType(wrapped);
  else if (const auto *twin = specializationOf(name); twin && twin->getName() == "offset_twin")
    name = twin->getTemplateArgs()[0].getAsType();
  else
    return nullptr;
  return text(SYCLUniqueStableNameExpr::ComputeName(context, name));
}

class Reporter final : public SemaConsumer {
public:
  // `code` is null unless bitcode is wanted.
  Reporter(std::string path, std::unique_ptr<DeviceCode> code)
      : path(std::move(path)), code(std::move(code)) {}

  void InitializeSema(Sema &parser) override { sema = &parser; }

  bool HandleTopLevelDecl(DeclGroupRef group) override {
    if (sema && sema->getLangOpts().SYCLIsDevice)
      for (const Decl *decl : group)
        collectExports(decl);
    if (code)
      for (Decl *decl : group)
        code->add(decl);
    return true;
  }

  void HandleInlineFunctionDefinition(FunctionDecl *function) override {
    if (code)
      code->add(function);
  }

  void HandleCXXStaticMemberVarInstantiation(VarDecl *variable) override {
    if (code)
      code->add(variable);
  }

  void HandleTranslationUnit(ASTContext &context) override {
    if (context.getDiagnostics().hasUncompilableErrorOccurred())
      return;
    const Source source(context);
    json::Array kernels;
    json::Array mistakes;
    CaptureCheck captures(source, *sema, mistakes);
    CallGraph graph(source, mistakes);
    DeviceCode::Kernels entries;
    bool namesAreUnique = true;

    for (const FunctionDecl *handle : kernelHandles(context)) {
      const TemplateArgumentList &arguments = *handle->getTemplateSpecializationArgs();
      const std::string name =
          SYCLUniqueStableNameExpr::ComputeName(context, arguments[0].getAsType());
      const QualType object = arguments[1].getAsType();
      const CXXRecordDecl *record = object->getAsCXXRecordDecl();
      const CXXRecordDecl *wrapped = record ? wrappedKernel(record) : nullptr;
      const CXXRecordDecl *user = wrapped ? wrapped : record;
      const SourceLocation location =
          user ? user->getLocation() : handle->getPointOfInstantiation();
      json::Object kernel{
          {"name", text(name)},
          {"position", source.position(location)},
          {"function", user ? enclosingFunction(source, user) : ""},
          {"with_handler", arguments[3].getAsIntegral().getBoolValue()},
          {"launch", launchForm(arguments[2].getAsType(), object, wrapped != nullptr)},
          {"source_name", sourceName(context, arguments[0].getAsType(), object, wrapped)},
          {"layout", LayoutTable::of(source, object)}};
      if (const SYCLKernelInfo *device = entryPoint(context, arguments)) {
        namesAreUnique &= entries.try_emplace(name, device->GetKernelName()).second;
        const FunctionDecl *entry = device->getKernelEntryPointDecl();
        captures.checkKernel(object, location);
        graph.check(entry, location, /*isKernel=*/true);
        json::Array attributes;
        const auto addProperties = [&](const FunctionDecl *function) {
          addPropertyAttributes(attributes, source, function, location);
        };
        if (const FunctionDecl *body =
                user ? graph.callOperator(entry, user, addProperties) : nullptr) {
          for (json::Value &attribute : kernelAttributes(source, body))
            attributes.push_back(std::move(attribute));
          json::Array parameters;
          for (const ParmVarDecl *parameter : body->parameters())
            parameters.push_back(text(parameter->getName()));
          kernel["parameters"] = std::move(parameters);
        }
        kernel["attributes"] = std::move(attributes);
      }
      kernels.push_back(std::move(kernel));
    }
    ASTNameGenerator mangler(context);
    json::Array symbols;
    for (const FunctionDecl *function : exports) {
      graph.check(function, function->getLocation(), /*isKernel=*/false);
      symbols.push_back(text(mangler.getName(function)));
      // A constructor or destructor has several.
      for (const std::string &symbol : mangler.getAllManglings(function))
        symbols.push_back(text(symbol));
    }

    FeatureCheck features(source, graph);
    for (const FunctionDecl *function : graph.called())
      features.check(function);

    // A function with no body may yet be the code generator's.
    const bool isSound = llvm::all_of(mistakes, [](const json::Value &mistake) {
      return mistake.getAsObject()->getString("what") == "undefined";
    });
    json::Array globals;
    if (code && isSound && namesAreUnique && (!entries.empty() || !exports.empty()))
      globals = code->write(source, entries, graph.called());

    const json::Value report = json::Object{{"kernels", std::move(kernels)},
                                            {"exports", std::move(symbols)},
                                            {"globals", std::move(globals)},
                                            {"constants", describeConstants(source)},
                                            {"mistakes", std::move(mistakes)}};
    writeFile(path, context.getDiagnostics(), [&](llvm::raw_ostream &file) { file << report; });
  }

private:
  static std::vector<const FunctionDecl *> kernelHandles(ASTContext &context) {
    const auto *sycl = find<NamespaceDecl>(context.getTranslationUnitDecl(), "sycl");
    const auto *detail = find<NamespaceDecl>(sycl, "detail");
    std::vector<const FunctionDecl *> handles;
    if (const auto *pattern = find<FunctionTemplateDecl>(detail, "kernel_handle"))
      for (const FunctionDecl *handle : pattern->specializations())
        if (handle->hasBody())
          handles.push_back(handle);
    return handles;
  }

  // What the device pass made of the kernel_handle with these arguments.
  static const SYCLKernelInfo *entryPoint(ASTContext &context,
                                          const TemplateArgumentList &arguments) {
    const auto *sycl = find<NamespaceDecl>(context.getTranslationUnitDecl(), "sycl");
    auto *tags = find<ClassTemplateDecl>(find<NamespaceDecl>(sycl, "detail"), "entry_tag");
    void *place = nullptr;
    const auto *tag =
        tags ? tags->findSpecialization(arguments.asArray().take_front(3), place) : nullptr;
    return tag ? context.findSYCLKernelInfo(context.getCanonicalTagType(tag)) : nullptr;
  }

  void collectExports(const Decl *decl) {
    if (isa<NamespaceDecl, LinkageSpecDecl>(decl))
      for (const Decl *member : cast<DeclContext>(decl)->decls())
        collectExports(member);
    const auto *function = dyn_cast<FunctionDecl>(decl);
    if (function && function->hasAttr<SYCLExternalAttr>() && !function->isDependentContext() &&
        function->doesThisDeclarationHaveABody())
      exports.push_back(function);
  }

  std::string path;
  std::unique_ptr<DeviceCode> code;
  Sema *sema = nullptr;
  std::vector<const FunctionDecl *> exports;
};

} // namespace olsycl
