// Teaches clang SYCL's kernel attributes and SYCL_EXTERNAL.
//
// On a lambda, a kernel attribute stands where C++ gives it to the function's type. Clang shows
// plug-ins no such attribute, and would not substitute template arguments into it. So as the tokens
// go by, the arguments are repeated in a `kernel_attribute(kind, arguments...)`, at a place where
// clang does instantiate them: an annotation of the declaration, or a constant in the body.
#pragma once

#include "source.hpp"

#include <clang/AST/StmtCXX.h>
#include <clang/Basic/ParsedAttrInfo.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/ParsedAttr.h>

#include <array>

namespace olsycl {

enum class AttributeKind : uint8_t { WorkGroupSize, SubGroupSize, Aspects, ArgsRestrict };
inline constexpr std::array<StringRef, 4> attributeNames = {
    "reqd_work_group_size", "reqd_sub_group_size", "device_has", "kernel_args_restrict"};
// Accepted, and of no effect.
inline constexpr std::array<StringRef, 2> hintNames = {"work_group_size_hint", "vec_type_hint"};
inline constexpr std::array<StringRef, 3> attributeScopes = {"sycl", "intel", "cl"};
inline constexpr StringRef clSubGroupSize = "intel_reqd_sub_group_size";
inline constexpr StringRef attributeVariable = "__olsycl_attribute";
inline constexpr StringRef attributeAnnotation = "olsycl.attribute.";

// Makes the attributes as written known. Clang skips their arguments, and then ignores them.
class KernelAttributeInfo final : public ParsedAttrInfo {
public:
  KernelAttributeInfo() : ParsedAttrInfo(AttributeCommonInfo::IgnoredAttribute) {
    for (const StringRef scope : attributeScopes)
      for (const StringRef name : llvm::concat<const StringRef>(attributeNames, hintNames))
        names.push_back((scope + "::" + name).str());
    names.push_back(("cl::" + clSubGroupSize).str());
    for (const std::string &name : names)
      spellings.push_back({AttributeCommonInfo::AS_CXX11, name.c_str()});
    Spellings = spellings;
  }

private:
  std::vector<std::string> names;
  std::vector<Spelling> spellings;
};

// Clang's own [[clang::sycl_external]] may only start a declaration.
class ExternalAttributeInfo final : public ParsedAttrInfo {
public:
  ExternalAttributeInfo() {
    static constexpr std::array<Spelling, 2> spellings = {
        {{AttributeCommonInfo::AS_GNU, "olsycl_external"},
         {AttributeCommonInfo::AS_CXX11, "sycl::olsycl_external"}}};
    Spellings = spellings;
  }

  AttrHandling handleDeclAttribute(Sema &, Decl *decl, const ParsedAttr &parsed) const override {
    auto *function = dyn_cast<FunctionDecl>(decl);
    if (!function || !decl->getLangOpts().SYCLIsDevice || function->isInAnonymousNamespace() ||
        (function->isStatic() && !isa<CXXMethodDecl>(function)))
      return AttributeNotApplied;
    function->addAttr(SYCLExternalAttr::CreateImplicit(decl->getASTContext(), parsed.getRange()));
    return AttributeApplied;
  }
};

// Watches the tokens that the parser receives, and adds to them.
class AttributeRepeater {
public:
  explicit AttributeRepeater(Preprocessor &preprocessor) : preprocessor(preprocessor) {}

  void operator()(const Token &token) {
    if (token.isAnnotation())
      return;
    if (inArguments)
      readArgument(token);
    else if (squares != 0)
      readSpecifier(token);
    else if (token.is(tok::l_square) && recent[0] == tok::l_square)
      openSpecifier();
    else if (!forBody.empty())
      awaitBody(token);
    recent = {token.getKind(), recent[0], recent[1], recent[2]};
    if (startsExternal(token))
      respellExternal(token);
  }

private:
  using Tokens = std::vector<Token>;

  [[nodiscard]] bool startsExternal(const Token &token) const {
    return token.is(tok::kw___attribute) && token.getLocation().isMacroID() &&
           preprocessor.getImmediateMacroName(token.getLocation()) == "SYCL_EXTERNAL";
  }

  // In a template, `[[` cannot follow `__attribute__`, so SYCL_EXTERNAL then takes that form too.
  void respellExternal(const Token &start) {
    // These are `( ( olsycl_external ) )`. The watcher sees tokens as they are looked at.
    constexpr unsigned restOfMacro = 5;
    if (preprocessor.LookAhead(restOfMacro).isNot(tok::l_square))
      return;
    preprocessor.LookAhead(restOfMacro + 1);
    trailing = false;
    Token skipped;
    for (unsigned count = 0; count != restOfMacro; ++count)
      preprocessor.Lex(skipped);
    location = start.getLocation();
    const Tokens tokens = spell("[ [ sycl :: olsycl_external ] ]");
    const_cast<Token &>(start) = tokens.front();
    insert({tokens.begin() + 1, tokens.end()});
  }

  void openSpecifier() {
    squares = 2;
    usesKnownScope = false;
    // In a run of specifiers, the first decides.
    if (recent[1] == tok::r_square && recent[2] == tok::r_square)
      return;
    const bool afterOperatorName = recent[2] == tok::l_paren && recent[3] == tok::kw_operator;
    trailing = recent[1] == tok::r_paren
                   ? !afterOperatorName
                   : llvm::is_contained({tok::kw_const, tok::kw_volatile, tok::kw_mutable,
                                         tok::kw_constexpr, tok::kw_static, tok::kw_noexcept,
                                         tok::amp, tok::ampamp},
                                        recent[1]);
  }

  void readSpecifier(const Token &token) {
    squares += int{token.is(tok::l_square)} - int{token.is(tok::r_square)};
    if (squares == 0 && !forDeclaration.empty())
      insert(std::exchange(forDeclaration, {}));
    if (token.isNot(tok::identifier))
      return;
    const StringRef name = token.getIdentifierInfo()->getName();
    const bool scoped = recent[0] == tok::coloncolon ? inKnownScope
                                                     : usesKnownScope && (recent[0] == tok::colon ||
                                                                          recent[0] == tok::comma);
    inKnownScope = llvm::is_contained(attributeScopes, name);
    if (recent[0] == tok::kw_using)
      usesKnownScope = inKnownScope;
    const auto *known = llvm::find(attributeNames, name);
    if (scoped && name == clSubGroupSize)
      kind = AttributeKind::SubGroupSize;
    else if (scoped && known != attributeNames.end())
      kind = static_cast<AttributeKind>(known - attributeNames.begin());
    else
      return;
    location = token.getLocation();
    arguments.clear();
    parentheses = 0;
    inArguments = kind != AttributeKind::ArgsRestrict;
    if (!inArguments)
      repeat();
  }

  void readArgument(const Token &token) {
    parentheses += int{token.is(tok::l_paren)} - int{token.is(tok::r_paren)};
    if (parentheses > 0) {
      arguments.push_back(token);
      return;
    }
    inArguments = false;
    if (arguments.empty())
      readSpecifier(token);
    else
      repeat();
  }

  void repeat() {
    if (trailing) {
      append(forBody, "__attribute__ ( ( __unused__ ) ) constexpr auto");
      append(forBody, (attributeVariable + Twine(++variables) + " =").str());
      appendValues(forBody);
      append(forBody, ";");
      append(forPrototype, "__attribute__ ( (");
      appendAnnotation(forPrototype);
      append(forPrototype, ") )");
    } else {
      // In a specifier of its own, since one with `using` can hold no other namespace.
      append(forDeclaration, "[ [ _Clang ::");
      appendAnnotation(forDeclaration);
      append(forDeclaration, "] ]");
    }
  }

  void awaitBody(const Token &token) {
    parentheses += int{token.is(tok::l_paren)} - int{token.is(tok::r_paren)};
    if (parentheses > 0)
      return;
    // After the `requires` that starts a clause, each further one has braces of its own.
    if (token.is(tok::kw_requires) && braces == 0)
      inRequirement = std::exchange(inClause, true);
    if (inRequirement) {
      braces += int{token.is(tok::l_brace)} - int{token.is(tok::r_brace)};
      inRequirement = braces != 0 || token.isNot(tok::r_brace);
      return;
    }
    if (!token.isOneOf(tok::l_brace, tok::semi))
      return;
    inClause = false;
    if (token.is(tok::l_brace)) {
      insert(forBody);
    } else {
      // The annotation must precede the semicolon, so its first token takes that one's place.
      forPrototype.push_back(token);
      const_cast<Token &>(token) = forPrototype.front();
      insert({forPrototype.begin() + 1, forPrototype.end()});
    }
    forBody.clear();
    forPrototype.clear();
  }

  // Each kind has a text of its own, since a definition inherits only one annotation of each text.
  void appendAnnotation(Tokens &tokens) {
    const StringRef name = attributeNames.at(static_cast<size_t>(kind));
    append(tokens, ("__annotate__ ( \"" + attributeAnnotation + name + "\" ,").str());
    appendValues(tokens);
    append(tokens, ")");
  }

  void appendValues(Tokens &tokens) {
    append(tokens, ":: sycl :: detail :: kernel_attribute (");
    append(tokens, std::to_string(static_cast<int>(kind)));
    // The first argument token is the opening parenthesis.
    if (arguments.size() > 1) {
      append(tokens, ",");
      llvm::append_range(tokens, llvm::drop_begin(arguments));
    }
    append(tokens, ")");
  }

  void append(Tokens &tokens, StringRef words) { llvm::append_range(tokens, spell(words)); }

  // Makes a token of each of the space-separated `words`.
  Tokens spell(StringRef words) {
    Tokens tokens;
    for (const StringRef word : llvm::split(words, ' ')) {
      Token &token = tokens.emplace_back();
      token.startToken();
      preprocessor.CreateString(word, token, location, location);
      // The lexer's buffer must outlive a literal's token, as the scratch copy does.
      const char *copy = preprocessor.getSourceManager().getCharacterData(token.getLocation());
      const SourceLocation place = token.getLocation();
      Lexer(SourceLocation(), preprocessor.getLangOpts(), copy, copy, copy + word.size())
          .LexFromRawLexer(token);
      // Clang warns of `[[` or `]]` whose halves come from different places.
      token.setLocation(token.isOneOf(tok::l_square, tok::r_square) ? location : place);
      token.clearFlag(Token::StartOfLine);
      if (token.is(tok::raw_identifier))
        preprocessor.LookUpIdentifierInfo(token);
    }
    return tokens;
  }

  // Reinjected tokens do not come back to the watcher.
  void insert(const Tokens &tokens) {
    preprocessor.EnterTokenStream(ArrayRef(tokens).copy(preprocessor.getPreprocessorAllocator()),
                                  /*DisableMacroExpansion=*/true, /*IsReinject=*/true);
  }

  Preprocessor &preprocessor;
  // The latest first.
  std::array<tok::TokenKind, 4> recent{};
  int squares = 0;
  int parentheses = 0;
  int braces = 0;
  bool inClause = false;
  bool inRequirement = false;
  bool trailing = false;
  bool inKnownScope = false;
  // After `[[using sycl:`.
  bool usesKnownScope = false;
  bool inArguments = false;
  AttributeKind kind{};
  SourceLocation location;
  Tokens arguments;
  Tokens forDeclaration;
  // An attribute after the parameters takes one of these forms, by what ends the declaration.
  Tokens forBody;
  Tokens forPrototype;
  unsigned variables = 0;
};

// The attributes of a kernel's call operator, with their arguments as written.
inline json::Array kernelAttributes(const Source &source, const FunctionDecl *callOperator) {
  json::Array attributes;
  const auto add = [&](const Expr *call, SourceLocation location) {
    Expr::EvalResult result;
    if (!call->EvaluateAsRValue(result, source.context) || !result.Val.isStruct())
      return;
    const APValue &values = result.Val.getStructField(0);
    const auto value = [&](unsigned index) {
      return values.getArrayInitializedElt(index).getInt().getExtValue();
    };
    json::Array arguments;
    for (unsigned index = 1; index < values.getArrayInitializedElts(); ++index)
      arguments.push_back(value(index));
    attributes.push_back(json::Object{{"name", attributeNames.at(value(0))},
                                      {"arguments", std::move(arguments)},
                                      {"position", source.position(location)}});
  };
  // A definition's own attribute hides that of a declaration, with which it must agree.
  for (const FunctionDecl *declaration : callOperator->redecls())
    for (const auto *attribute : declaration->specific_attrs<AnnotateAttr>())
      if (attribute->getAnnotation().starts_with(attributeAnnotation) &&
          attribute->args_size() == 1)
        add(*attribute->args_begin(), attribute->getLocation());
  const Stmt *outermost = callOperator->getBody();
  if (const auto *attempt = dyn_cast<CXXTryStmt>(outermost))
    outermost = attempt->getTryBlock();
  if (const auto *body = dyn_cast<CompoundStmt>(outermost))
    for (const Stmt *statement : body->body()) {
      const auto *declaration = dyn_cast<DeclStmt>(statement);
      const auto *constant = declaration ? dyn_cast<VarDecl>(*declaration->decl_begin()) : nullptr;
      if (!constant || !constant->getName().starts_with(attributeVariable))
        break;
      add(constant->getInit(), constant->getLocation());
    }
  return attributes;
}

// If `function` is the headers' `declare_attributes`, adds those that a kernel's properties stand
// for. Each of its template arguments is a list of numbers: a kind and its arguments, or none.
inline void addPropertyAttributes(json::Array &attributes, const Source &source,
                                  const FunctionDecl *function, SourceLocation kernel) {
  if (!function->getIdentifier() || function->getName() != "declare_attributes" ||
      !function->getPrimaryTemplate() || !source.isLibrary(function->getLocation()))
    return;
  for (const TemplateArgument &list :
       function->getTemplateSpecializationArgs()->get(0).pack_elements()) {
    const auto *type =
        cast<ClassTemplateSpecializationDecl>(list.getAsType()->getAsCXXRecordDecl());
    const ArrayRef<TemplateArgument> numbers = type->getTemplateArgs()[0].pack_elements();
    if (numbers.empty())
      continue;
    json::Array arguments;
    for (const TemplateArgument &number : numbers.drop_front())
      arguments.push_back(number.getAsIntegral().getExtValue());
    attributes.push_back(
        json::Object{{"name", attributeNames.at(numbers[0].getAsIntegral().getExtValue())},
                     {"arguments", std::move(arguments)},
                     {"position", source.position(kernel)}});
  }
}

} // namespace olsycl
