// Has the device pass read the source as the host's compiler does.
//
// Clang judges assembly, attributes, types and built-in functions by its target, also in code that
// no kernel reaches. So the host is the target until the source is read, and the device only while
// device_code.hpp generates code.
#pragma once

#include "source.hpp"

#include <clang/Basic/Builtins.h>
#include <clang/Basic/TargetInfo.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <clang/Sema/SemaConsumer.h>

namespace olsycl {

// Clang has no setters for these members. An explicit instantiation may name them all the same.
template <auto Context, auto Lexer, auto StrictFloat> struct TargetSetters {
  friend void setTarget(CompilerInstance &compiler, const TargetInfo &target) {
    compiler.getASTContext().*Context = &target;
    compiler.getPreprocessor().*Lexer = &target;
  }
  friend void ignoreFloatEnvironment(TargetInfo &target) { target.*StrictFloat = false; }
};
template struct TargetSetters<&ASTContext::Target, &Preprocessor::Target, &TargetInfo::HasStrictFP>;
void setTarget(CompilerInstance &compiler, const TargetInfo &target);
void ignoreFloatEnvironment(TargetInfo &target);

class HostView final : public SemaConsumer {
public:
  explicit HostView(CompilerInstance &compiler)
      : compiler(compiler), host(*compiler.getAuxTarget()),
        isPrecompiled(!compiler.getPreprocessorOpts().ImplicitPCHInclude.empty()) {
    host.adjust(compiler.getDiagnostics(), compiler.getLangOpts(), nullptr);
    // Kernels have one rounding mode, even after `#pragma STDC FENV_ACCESS ON`.
    ignoreFloatEnvironment(host);
    setTarget(compiler, host);
    if (!isPrecompiled)
      InitializePreprocessor(compiler.getPreprocessor(), compiler.getPreprocessorOpts(),
                             compiler.getPCHContainerReader(), compiler.getFrontendOpts(),
                             compiler.getCodeGenOpts());
  }

  // Clang has declared the built-in functions of both targets, and of dialects that are off.
  void InitializeSema(Sema &) override {
    // A precompiled header keeps the corrected set, but from C++20 on clang declares them again.
    if (isPrecompiled && !compiler.getLangOpts().Modules)
      return;
    Builtin::Context builtins;
    IdentifierTable hostNames;
    builtins.InitializeTarget(host, nullptr);
    builtins.initializeBuiltins(hostNames, compiler.getLangOpts());
    for (const auto &entry : compiler.getPreprocessor().getIdentifierTable())
      if (entry.getValue()->getBuiltinID() != 0 &&
          hostNames.get(entry.getKey()).getBuiltinID() == 0)
        entry.getValue()->clearBuiltinID();
  }

private:
  CompilerInstance &compiler;
  TargetInfo &host;
  bool isPrecompiled;
};

} // namespace olsycl
