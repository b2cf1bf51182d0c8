// Lists what one function calls, and what it does that a device cannot.
#pragma once

#include "device_variables.hpp"
#include "source.hpp"

#include <clang/AST/ExprCXX.h>
#include <clang/AST/ExprConcepts.h>
#include <clang/AST/StmtCXX.h>
#include <clang/Basic/Builtins.h>

namespace olsycl {

class FunctionScan {
public:
  struct Call {
    const FunctionDecl *callee;
    SourceLocation location;
  };
  struct Finding {
    StringRef what;
    const NamedDecl *subject;
    SourceLocation location;
  };

  explicit FunctionScan(const FunctionDecl *function) : context(function->getASTContext()) {
    pending.push_back(function->getBody());
    if (const auto *constructor = dyn_cast<CXXConstructorDecl>(function))
      for (const CXXCtorInitializer *initializer : constructor->inits())
        pending.push_back(initializer->getInit());
    if (const auto *destructor = dyn_cast<CXXDestructorDecl>(function))
      destroyParts(destructor);
    // A work list, because generated code nests expressions deeper than a stack allows.
    for (size_t next = 0; next != pending.size(); ++next)
      if (const Stmt *statement = pending[next]; statement && !choosesChildren(statement)) {
        inspect(statement);
        llvm::append_range(pending, statement->children());
      }
    pending = {};
  }

  std::vector<Call> calls;
  std::vector<Finding> findings;

private:
  // Handles the statements of which only some parts, or none, ever run.
  bool choosesChildren(const Stmt *statement) {
    if (const auto *branch = dyn_cast<IfStmt>(statement)) {
      if (branch->isConsteval()) {
        pending.push_back(branch->isNegatedConsteval() ? branch->getThen() : branch->getElse());
        return true;
      }
      pending.push_back(branch->getInit());
      pending.push_back(branch->getConditionVariableDeclStmt());
      choose(branch->getCond(), branch->getThen(), branch->getElse());
    } else if (const auto *choice = dyn_cast<ConditionalOperator>(statement)) {
      choose(choice->getCond(), choice->getTrueExpr(), choice->getFalseExpr());
    } else if (const auto *lambda = dyn_cast<LambdaExpr>(statement)) {
      llvm::append_range(pending, lambda->capture_inits());
    } else if (const auto *attempt = dyn_cast<CXXTryStmt>(statement)) {
      pending.push_back(attempt->getTryBlock());
    } else if (const auto *declarations = dyn_cast<DeclStmt>(statement)) {
      for (const Decl *decl : declarations->decls())
        if (const auto *variable = dyn_cast<VarDecl>(decl))
          declare(variable);
    } else if (isa<CXXThrowExpr>(statement)) {
      findings.push_back({"throw", nullptr, statement->getBeginLoc()});
    } else {
      return isa<UnaryExprOrTypeTraitExpr, CXXNoexceptExpr, RequiresExpr, ConstantExpr>(statement);
    }
    return true;
  }

  void choose(const Expr *condition, const Stmt *whenTrue, const Stmt *whenFalse) {
    Expr::EvalResult constant;
    if (condition->EvaluateAsInt(constant, context))
      pending.push_back(constant.Val.getInt().getBoolValue() ? whenTrue : whenFalse);
    else
      pending.insert(pending.end(), {condition, whenTrue, whenFalse});
  }

  void declare(const VarDecl *variable) {
    if (variable->isConstexpr() || !variable->hasLocalStorage())
      return;
    pending.push_back(variable->getInit());
    destroy(variable->getType(), variable->getLocation());
    if (const auto *cleanup = variable->getAttr<CleanupAttr>())
      addCall(cleanup->getFunctionDecl(), variable->getLocation());
    if (const auto *bindings = dyn_cast<DecompositionDecl>(variable))
      for (const BindingDecl *binding : bindings->flat_bindings())
        if (const VarDecl *holder = binding->getHoldingVar())
          declare(holder);
  }

  void inspect(const Stmt *statement) {
    // Cheaper than getBeginLoc, which walks down the left side of an expression.
    const auto *expression = dyn_cast<Expr>(statement);
    const auto here = [&] { return expression->getExprLoc(); };
    if (const auto *call = dyn_cast<CallExpr>(statement))
      inspectCall(call);
    else if (const auto *name = dyn_cast<DeclRefExpr>(statement))
      use(name->getDecl(), name->isNonOdrUse(), here());
    else if (const auto *member = dyn_cast<MemberExpr>(statement))
      use(member->getMemberDecl(), member->isNonOdrUse(), here());
    else if (const auto *construction = dyn_cast<CXXConstructExpr>(statement))
      addCall(construction->getConstructor(), here());
    else if (const auto *inherited = dyn_cast<CXXInheritedCtorInitExpr>(statement))
      addCall(inherited->getConstructor(), here());
    else if (isa<CXXBindTemporaryExpr>(statement))
      destroy(expression->getType(), here());
    else if (const auto *allocation = dyn_cast<CXXNewExpr>(statement))
      addCall(allocation->getOperatorNew(), here());
    else if (const auto *release = dyn_cast<CXXDeleteExpr>(statement))
      addCall(release->getOperatorDelete(), here());
    else if (const auto *argument = dyn_cast<CXXDefaultArgExpr>(statement))
      pending.push_back(argument->getExpr());
    else if (const auto *initializer = dyn_cast<CXXDefaultInitExpr>(statement))
      pending.push_back(initializer->getExpr());
    else if (const auto *list = dyn_cast<InitListExpr>(statement))
      pending.push_back(list->getArrayFiller());
    else if (isa<CXXTypeidExpr, CXXDynamicCastExpr>(statement))
      findings.push_back({"rtti", nullptr, here()});
    else if (isa<AsmStmt>(statement))
      findings.push_back({"assembly", nullptr, statement->getBeginLoc()});
  }

  void inspectCall(const CallExpr *call) {
    const Expr *target = call->getCallee()->IgnoreParens();
    const FunctionDecl *callee = call->getDirectCallee();
    if (!callee)
      callee = constantFunction(target);
    if (!callee) {
      if (!isa<CXXPseudoDestructorExpr>(target))
        findings.push_back({"indirect_call", nullptr, call->getExprLoc()});
      return;
    }
    const auto *method = dyn_cast<CXXMethodDecl>(callee);
    const auto *member = dyn_cast<MemberExpr>(target);
    if (method && method->isVirtual() && !(member && member->hasQualifier())) {
      callee = method->getDevirtualizedMethod(member ? member->getBase() : call->getArg(0), false);
      if (!callee) {
        findings.push_back({"virtual_call", method, call->getExprLoc()});
        return;
      }
    }
    addCall(callee, call->getExprLoc());
  }

  const FunctionDecl *constantFunction(const Expr *target) const {
    Expr::EvalResult constant;
    if (!target->getType()->isFunctionPointerType() ||
        !target->EvaluateAsRValue(constant, context) || !constant.Val.isLValue())
      return nullptr;
    return dyn_cast_if_present<FunctionDecl>(
        constant.Val.getLValueBase().dyn_cast<const ValueDecl *>());
  }

  void addCall(const FunctionDecl *callee, SourceLocation location) {
    if (!callee || callee->isTrivial() || callee->isConsteval())
      return;
    const unsigned builtin = callee->getBuiltinID();
    // By name, because clang's patch releases number their built-ins differently.
    if (callee->isReplaceableGlobalAllocationFunction() ||
        (builtin != 0 && callee->getIdentifier() &&
         callee->getName().starts_with("__builtin_operator_"))) {
      findings.push_back({"allocation", nullptr, location});
      return;
    }
    // The code generator turns the standard library's failure paths into traps.
    if (callee->getIdentifier() && callee->getName().starts_with("__throw_") &&
        callee->isInStdNamespace())
      return;
    const FunctionDecl *definition = nullptr;
    if (callee->hasAttr<IFuncAttr>() || callee->isCPUDispatchMultiVersion() ||
        callee->isCPUSpecificMultiVersion())
      findings.push_back({"dispatched_call", callee, location});
    else if (callee->hasBody(definition))
      calls.push_back({definition, location});
    else if (!callee->getMostRecentDecl()->hasAttr<SYCLExternalAttr>())
      findings.push_back({"undefined", callee, location});
  }

  void use(const ValueDecl *decl, bool valueOnly, SourceLocation location) {
    const auto *variable = dyn_cast<VarDecl>(decl);
    if (valueOnly || !variable || !variable->hasGlobalStorage() || variable->isConstexpr() ||
        variable->getType().hasAddressSpace() || isDeviceGlobal(variable) ||
        isWorkGroupStatic(variable))
      return;
    const VarDecl *initialized = nullptr;
    if (!variable->getType().isConstant(context))
      findings.push_back({"mutable_global", variable, location});
    else if (!variable->getAnyInitializer(initialized) || !initialized->evaluateValue())
      findings.push_back({"dynamic_global", variable, location});
  }

  void destroy(QualType type, SourceLocation location) {
    if (const CXXRecordDecl *record = type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl())
      addCall(record->getDestructor(), location);
  }

  void destroyParts(const CXXDestructorDecl *destructor) {
    const CXXRecordDecl *record = destructor->getParent();
    if (record->isUnion())
      return;
    for (const CXXBaseSpecifier &base : record->bases())
      destroy(base.getType(), destructor->getLocation());
    for (const FieldDecl *field : record->fields())
      destroy(field->getType(), destructor->getLocation());
  }

  ASTContext &context;
  std::vector<const Stmt *> pending;
};

} // namespace olsycl
