// Reports specialization constants and `device_global` variables as kernel-desc's `Variable`.
#pragma once

#include "layout.hpp"

#include <clang/AST/Expr.h>

namespace olsycl {

// The bytes of a constant, up to the last that is not zero.
class ConstantBytes {
public:
  // Null if the variable is not defined here, or its value is not plain bytes.
  static json::Value of(const VarDecl *variable) {
    const VarDecl *definition = variable->getDefinition();
    const APValue *value =
        definition && definition->getInit() ? definition->evaluateValue() : nullptr;
    ConstantBytes constant(variable->getASTContext());
    if (!value || !constant.add(*value, variable->getType(), 0))
      return nullptr;
    return llvm::toHex(constant.bytes, /*LowerCase=*/true);
  }

private:
  // Every object file that uses the variable would carry them.
  static constexpr uint64_t maxBytes = 1 << 20;

  explicit ConstantBytes(const ASTContext &context) : context(context) {}

  // `bit` is where the value starts.
  bool add(const APValue &value, QualType type, uint64_t bit) {
    if (value.isInt())
      return addBits(value.getInt(), bit);
    if (value.isFloat())
      return addBits(value.getFloat().bitcastToAPInt(), bit);
    if (value.isComplexFloat())
      return addBits(value.getComplexFloatReal().bitcastToAPInt(), bit) &&
             addBits(value.getComplexFloatImag().bitcastToAPInt(),
                     bit + context.getTypeSize(type) / 2);
    if (value.isArray())
      return addArray(value, context.getAsArrayType(type)->getElementType(), bit);
    if (value.isStruct())
      return addRecord(value, type->getAsCXXRecordDecl(), bit);
    if (value.isUnion())
      return !value.getUnionField() || addField(value.getUnionValue(), value.getUnionField(), bit);
    return !value.hasValue() || (value.isLValue() && value.isNullPointer());
  }

  bool addArray(const APValue &array, QualType element, uint64_t bit) {
    const unsigned given = array.getArrayInitializedElts();
    for (unsigned index = 0; index != array.getArraySize(); ++index) {
      const size_t before = ones;
      if (!add(index < given ? array.getArrayInitializedElt(index) : array.getArrayFiller(),
               element, bit + index * context.getTypeSize(element)))
        return false;
      if (index >= given && ones == before)
        break;
    }
    return true;
  }

  bool addRecord(const APValue &value, const CXXRecordDecl *record, uint64_t bit) {
    if (record->getNumVBases() != 0)
      return false;
    const ASTRecordLayout &layout = context.getASTRecordLayout(record);
    unsigned index = 0;
    for (const CXXBaseSpecifier &base : record->bases()) {
      const CharUnits offset = layout.getBaseClassOffset(base.getType()->getAsCXXRecordDecl());
      if (!add(value.getStructBase(index++), base.getType(), bit + context.toBits(offset)))
        return false;
    }
    return llvm::all_of(record->fields(), [&](const FieldDecl *field) {
      return addField(value.getStructField(field->getFieldIndex()), field, bit);
    });
  }

  bool addField(const APValue &value, const FieldDecl *field, uint64_t bit) {
    bit += context.getFieldOffset(field);
    if (field->isBitField() && value.isInt())
      return addBits(value.getInt().zextOrTrunc(field->getBitWidthValue()), bit);
    return add(value, field->getType(), bit);
  }

  // Every device is little-endian.
  bool addBits(const llvm::APInt &number, uint64_t first) {
    for (unsigned index = 0; index != number.getActiveBits(); ++index) {
      if (!number[index])
        continue;
      const uint64_t bit = first + index;
      if (bit / 8 >= maxBytes)
        return false;
      bytes.resize(std::max<size_t>(bytes.size(), bit / 8 + 1));
      bytes[bit / 8] |= 1U << bit % 8;
      ++ones;
    }
    return true;
  }

  const ASTContext &context;
  std::vector<uint8_t> bytes;
  size_t ones = 0;
};

// `variable` is of a class template whose first argument is the type of its value.
inline json::Object describeVariable(const Source &source, StringRef id, const VarDecl *variable) {
  const auto *holder =
      cast<ClassTemplateSpecializationDecl>(variable->getType()->getAsCXXRecordDecl());
  const QualType value = holder->getTemplateArgs()[0].getAsType();
  const bool isConstant =
      variable->getType().isConstant(source.context) || value.isConstant(source.context);
  return json::Object{{"id", text(id)},
                      {"name", source.name(variable)},
                      {"layout", LayoutTable::of(source, value)},
                      {"read_only", isConstant && !holder->hasMutableFields()}};
}

inline json::Value describeGlobal(const Source &source, StringRef id, const VarDecl *variable) {
  json::Object described = describeVariable(source, id, variable);
  described["initial"] = ConstantBytes::of(variable);
  return described;
}

inline json::Array describeConstants(const Source &source) {
  ASTContext &context = source.context;
  const auto *sycl = find<NamespaceDecl>(context.getTranslationUnitDecl(), "sycl");
  const auto *names =
      find<ClassTemplateDecl>(find<NamespaceDecl>(sycl, "detail"), "spec_constant_name");
  json::Array constants;
  if (!names)
    return constants;
  for (const ClassTemplateSpecializationDecl *name : names->specializations()) {
    const TemplateArgument &argument = name->getTemplateArgs()[0];
    const auto *variable = argument.getKind() == TemplateArgument::Declaration
                               ? dyn_cast<VarDecl>(argument.getAsDecl())
                               : nullptr;
    if (!variable || variable->getType()->isIncompleteType() ||
        !isa_and_nonnull<ClassTemplateSpecializationDecl>(
            variable->getType()->getAsCXXRecordDecl()))
      continue;
    const std::string id =
        SYCLUniqueStableNameExpr::ComputeName(context, context.getCanonicalTagType(name));
    constants.push_back(describeVariable(source, id, variable));
  }
  return constants;
}

} // namespace olsycl
