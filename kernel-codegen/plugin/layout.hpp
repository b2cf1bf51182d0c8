// Reports a kernel object's types as kernel-desc's `Layout`.
#pragma once

#include "source.hpp"

#include <clang/AST/RecordLayout.h>

namespace olsycl {

inline const AnnotateAttr *specialClass(const CXXRecordDecl *record) {
  return annotation(record, "olsycl.special");
}

class LayoutTable {
public:
  static json::Array of(const Source &source, QualType object) {
    LayoutTable table(source);
    table.add(object);
    return std::move(table.types);
  }

private:
  explicit LayoutTable(const Source &source) : source(source), context(source.context) {}

  size_t add(QualType written) {
    const QualType type = written.getCanonicalType().getUnqualifiedType();
    if (const auto known = ids.find(type); known != ids.end())
      return known->second;
    json::Object entry = shape(type);
    const TypeInfoChars info = context.getTypeInfoInChars(type);
    entry["name"] = source.name(type);
    entry["size"] = info.Width.getQuantity();
    entry["align"] = info.Align.getQuantity();
    types.push_back(std::move(entry));
    return ids[type] = types.size() - 1;
  }

  json::Object shape(QualType type) {
    if (const ConstantArrayType *array = context.getAsConstantArrayType(type))
      return json::Object{{"shape", "array"},
                          {"element", add(array->getElementType())},
                          {"count", array->getZExtSize()}};
    const CXXRecordDecl *record = type->getAsCXXRecordDecl();
    if (!record)
      return json::Object{{"shape", type->isObjectPointerType() ? "pointer" : "scalar"}};
    if (const AnnotateAttr *special = specialClass(record))
      return json::Object{{"shape", "special"},
                          {"kind", kindName(number(special, 0))},
                          {"info", number(special, 1)}};
    return json::Object{{"shape", record->isUnion() ? "union" : "record"},
                        {"fields", fields(record)}};
  }

  json::Array fields(const CXXRecordDecl *record) {
    const ASTRecordLayout &layout = context.getASTRecordLayout(record);
    json::Array fields;
    for (const CXXBaseSpecifier &base : record->bases()) {
      const CXXRecordDecl *decl = base.getType()->getAsCXXRecordDecl();
      const CharUnits offset =
          base.isVirtual() ? layout.getVBaseClassOffset(decl) : layout.getBaseClassOffset(decl);
      fields.push_back(json::Object{
          {"name", ""}, {"type", add(base.getType())}, {"offset", offset.getQuantity()}});
    }
    for (const FieldDecl *field : record->fields()) {
      if (field->isUnnamedBitField() || field->isZeroSize(context) ||
          context.getTypeSize(field->getType()) == 0)
        continue;
      const uint64_t bit = layout.getFieldOffset(field->getFieldIndex());
      json::Object entry{{"name", text(memberName(record, field))},
                         {"type", add(field->getType())},
                         {"offset", bit / 8}};
      if (field->isBitField())
        entry["bits"] = json::Object{{"first", bit % 8}, {"width", field->getBitWidthValue()}};
      if (const LambdaCapture *capture = captureOf(record, field))
        entry["position"] = source.position(capture->getLocation());
      fields.push_back(std::move(entry));
    }
    return fields;
  }

  int64_t number(const AnnotateAttr *special, unsigned index) const {
    if (index >= special->args_size())
      return -1;
    return special->args_begin()[index]->EvaluateKnownConstInt(context).getExtValue();
  }

  // The enumerator of kernel_param_kind_t with this value, without its prefix.
  std::string kindName(int64_t kind) const {
    const auto *sycl = find<NamespaceDecl>(context.getTranslationUnitDecl(), "sycl");
    const auto *kinds = find<EnumDecl>(find<NamespaceDecl>(sycl, "detail"), "kernel_param_kind_t");
    for (const EnumConstantDecl *known : kinds->enumerators())
      if (known->getInitVal() == kind)
        return known->getName().drop_front(StringRef("kind_").size()).str();
    return "invalid";
  }

  const Source &source;
  ASTContext &context;
  llvm::DenseMap<QualType, size_t> ids;
  json::Array types;
};

} // namespace olsycl
