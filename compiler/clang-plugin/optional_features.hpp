// Warns where a function's `device_has` leaves out an optional feature that it uses.
#pragma once

#include "attributes.hpp"
#include "call_graph.hpp"

#include <clang/AST/DynamicRecursiveASTVisitor.h>

namespace olsycl {

class FeatureCheck final : ConstDynamicRecursiveASTVisitor {
public:
  FeatureCheck(const Source &source, CallGraph &graph) : source(source), graph(graph) {}

  void check(const FunctionDecl *function) {
    if (!function->hasBody() || source.isLibrary(function->getLocation()))
      return;
    known.clear();
    bool isDecorated = false;
    for (const json::Value &each : kernelAttributes(source, function)) {
      const json::Object &attribute = *each.getAsObject();
      if (attribute.getString("name") != "device_has")
        continue;
      isDecorated = true;
      for (const json::Value &number : *attribute.getArray("arguments"))
        known.insert(aspectName(number.getAsInteger().value_or(-1)));
    }
    if (!isDecorated)
      return;
    decorated = function;
    if (known.contains(""))
      report(DiagnosticsEngine::Error, function->getLocation(),
             "device_has takes values of sycl::aspect");
    // Libraries are left out, since the headers use `double` in ways that no device sees.
    for (const FunctionDecl *reached : graph.reachedFrom(function))
      if (!source.isLibrary(reached->getLocation()))
        TraverseStmt(reached->getBody());
  }

private:
  bool TraverseLambdaExpr(const LambdaExpr *) override { return true; }
  bool TraverseUnaryExprOrTypeTraitExpr(const UnaryExprOrTypeTraitExpr *) override { return true; }

  bool VisitExpr(const Expr *expression) override {
    const StringRef needed = aspectOf(expression->getType());
    // A constant is folded away, and a promotion for `printf` is not the program's own.
    if (needed.empty() || known.contains(needed) || isa<ImplicitCastExpr>(expression) ||
        expression->isInstantiationDependent() || expression->isEvaluatable(source.context))
      return true;
    known.insert(needed);
    // Clang applies no flags to a plug-in's diagnostics.
    const DiagnosticsEngine &flags = source.context.getDiagnostics();
    if (flags.getIgnoreAllWarnings())
      return true;
    report(flags.getWarningsAsErrors() ? DiagnosticsEngine::Error : DiagnosticsEngine::Warning,
           expression->getExprLoc(),
           ("this needs aspect::" + needed + ", which device_has does not list").str());
    report(DiagnosticsEngine::Note, decorated->getLocation(), "the attribute is on this function");
    return true;
  }

  [[nodiscard]] StringRef aspectOf(QualType type) const {
    if (type.isNull())
      return "";
    if (type->isSpecificBuiltinType(BuiltinType::Double))
      return "fp64";
    const CXXRecordDecl *record = type->getAsCXXRecordDecl();
    if (!record || !record->getIdentifier() || !source.isLibrary(record->getLocation()))
      return type->isFloat16Type() ? "fp16" : "";
    const StringRef name = record->getName();
    const auto *instance = dyn_cast<ClassTemplateSpecializationDecl>(record);
    if (!instance || instance->getTemplateArgs().size() == 0 ||
        instance->getTemplateArgs()[0].getKind() != TemplateArgument::Type)
      return name == "half" ? "fp16" : "";
    const QualType element = instance->getTemplateArgs()[0].getAsType();
    if (name == "atomic_ref" || name == "atomic")
      return source.context.getTypeSize(element) == 64 ? "atomic64" : "";
    return name == "vec" || name == "marray" ? aspectOf(element) : "";
  }

  // Empty if no aspect has this number.
  [[nodiscard]] StringRef aspectName(int64_t number) const {
    const auto *sycl = find<NamespaceDecl>(source.context.getTranslationUnitDecl(), "sycl");
    if (const auto *aspects = find<EnumDecl>(sycl, "aspect"))
      for (const EnumConstantDecl *each : aspects->enumerators())
        if (each->getInitVal() == number)
          return each->getName();
    return "";
  }

  void report(DiagnosticsEngine::Level level, SourceLocation location, StringRef message) const {
    DiagnosticsEngine &engine = source.context.getDiagnostics();
    engine.Report(location, engine.getCustomDiagID(level, "%0")) << message;
  }

  const Source &source;
  CallGraph &graph;
  const FunctionDecl *decorated = nullptr;
  // The aspects that are listed, or have been warned of.
  llvm::StringSet<> known;
};

} // namespace olsycl
