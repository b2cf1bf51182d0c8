// Follows calls from kernels and exported functions, and reports what device code may not do.
#pragma once

#include "function_scan.hpp"

#include <clang/AST/Mangle.h>

#include <unordered_map>

namespace olsycl {

class CallGraph {
public:
  CallGraph(const Source &source, json::Array &mistakes)
      : source(source), mistakes(mistakes), symbols(source.context) {}

  // Reports on every function that `root` reaches and no earlier root did.
  void check(const FunctionDecl *root, SourceLocation rootLocation, bool isKernel) {
    if (!callers.try_emplace(root).second)
      return;
    std::vector<const FunctionDecl *> reached{root};
    for (size_t next = 0; next != reached.size(); ++next) {
      const FunctionDecl *function = reached[next];
      const FunctionScan &found = scan(function);
      functions.insert(function);
      for (const FunctionScan::Finding &finding : found.findings) {
        // Most undefined functions turn out to be the code generator's, so one report will do.
        if (finding.what == "undefined" && !functions.insert(cast<FunctionDecl>(finding.subject)))
          continue;
        json::Object mistake = describe(finding, function, rootLocation);
        if (isKernel)
          mistake["kernel"] = source.position(rootLocation);
        mistakes.push_back(std::move(mistake));
      }
      for (const FunctionScan::Call &call : found.calls)
        if (callers.try_emplace(call.callee, Caller{function, call.location}).second)
          reached.push_back(call.callee);
    }
  }

  // The call operator of `object` that a kernel's entry point reaches first. `visit` sees each
  // function that is reached before it.
  const FunctionDecl *callOperator(const FunctionDecl *entry, const CXXRecordDecl *object,
                                   llvm::function_ref<void(const FunctionDecl *)> visit) {
    llvm::SetVector<const FunctionDecl *> reached;
    reached.insert(entry);
    for (size_t next = 0; next != reached.size(); ++next) {
      const auto *method = dyn_cast<CXXMethodDecl>(reached[next]);
      if (method && method->getOverloadedOperator() == OO_Call &&
          (declaresSameEntity(object, method->getParent()) ||
           object->isDerivedFrom(method->getParent())))
        return method;
      visit(reached[next]);
      for (const FunctionScan::Call &call : scan(reached[next]).calls)
        reached.insert(call.callee);
    }
    return nullptr;
  }

  // `root`, and all that it calls.
  llvm::SetVector<const FunctionDecl *> reachedFrom(const FunctionDecl *root) {
    llvm::SetVector<const FunctionDecl *> reached;
    reached.insert(root);
    for (size_t next = 0; next != reached.size(); ++next)
      for (const FunctionScan::Call &call : scan(reached[next]).calls)
        reached.insert(call.callee);
    return reached;
  }

  // The roots so far, and all that they call.
  const llvm::SetVector<const FunctionDecl *> &called() const { return functions; }

private:
  struct Caller {
    const FunctionDecl *function = nullptr;
    SourceLocation location;
  };

  const FunctionScan &scan(const FunctionDecl *function) {
    return scans.try_emplace(function, function).first->second;
  }

  // A finding inside a library is blamed on the user's call into that library.
  json::Object describe(const FunctionScan::Finding &finding, const FunctionDecl *function,
                        SourceLocation rootLocation) {
    json::Object mistake{{"what", finding.what}};
    if (finding.subject) {
      const auto *variable = dyn_cast<VarDecl>(finding.subject);
      mistake["subject"] = variable && variable->isStaticLocal() ? text(variable->getName())
                                                                 : source.name(finding.subject);
    }
    if (finding.what == "undefined")
      mistake["symbol"] = text(symbols.getName(finding.subject));

    SourceLocation location = finding.location;
    const FunctionDecl *library = nullptr;
    while (function && source.isLibrary(function->getLocation())) {
      library = function;
      const Caller caller = callers.lookup(function);
      function = caller.function;
      location = function ? caller.location : rootLocation;
    }
    if (library)
      mistake["library"] = source.name(library);
    mistake["position"] = source.position(location);

    json::Array calls;
    while (function && calls.size() != maxCallsShown) {
      const Caller caller = callers.lookup(function);
      if (caller.function && !source.isLibrary(caller.function->getLocation()))
        calls.push_back(json::Object{{"callee", source.name(function)},
                                     {"position", source.position(caller.location)}});
      function = caller.function;
    }
    mistake["calls"] = std::move(calls);
    return mistake;
  }

  static constexpr size_t maxCallsShown = 8;

  const Source &source;
  json::Array &mistakes;
  ASTNameGenerator symbols;
  // Node-based, so that a scan stays put while others are added.
  std::unordered_map<const FunctionDecl *, FunctionScan> scans;
  llvm::DenseMap<const FunctionDecl *, Caller> callers;
  llvm::SetVector<const FunctionDecl *> functions;
};

} // namespace olsycl
