// Reports a kernel object's types as kernel-desc's `Layout`.
#pragma once

#include "source.hpp"

#include <clang/AST/RecordLayout.h>
#include <llvm/ADT/StringExtras.h>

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
    if (const auto *enumeration = type->getAsEnumDecl()) {
      entry["underlying"] = source.name(enumeration->getIntegerType());
      entry["enumerators"] = enumerators(enumeration);
    }
    if (const QualType reached = pointee(type); !reached.isNull()) {
      if (reached.isConstant(context) && !hasMutableMember(reached))
        entry["read_only"] = true;
      if (isPlainData(reached))
        entry["pointee"] = add(reached);
    }
    const TypeInfoChars info = context.getTypeInfoInChars(type);
    entry["name"] = source.name(type);
    entry["size"] = info.Width.getQuantity();
    entry["align"] = info.Align.getQuantity();
    types.push_back(std::move(entry));
    return ids[type] = types.size() - 1;
  }

  static json::Array enumerators(const EnumDecl *enumeration) {
    json::Array all;
    for (const EnumConstantDecl *each : enumeration->enumerators())
      all.push_back(json::Object{{"name", text(each->getName())},
                                 {"value", llvm::toString(each->getInitVal(), 10)}});
    return all;
  }

  // What a pointer, an accessor or work-group memory reaches; const if it only reads.
  QualType pointee(QualType type) const {
    if (type->isObjectPointerType())
      return type->getPointeeType();
    const auto *view =
        dyn_cast_or_null<ClassTemplateSpecializationDecl>(type->getAsCXXRecordDecl());
    if (!view || !specialClass(view))
      return {};
    const TemplateArgumentList &arguments = view->getTemplateArgs();
    const QualType element = arguments[0].getAsType();
    if (const IncompleteArrayType *array = context.getAsIncompleteArrayType(element))
      return array->getElementType();
    constexpr int readMode = 1024;
    const bool onlyReads = arguments.size() > 2 && arguments[2].getAsIntegral() == readMode;
    return onlyReads ? element.withConst() : element;
  }

  // A kernel may write such a member even through a const pointer.
  bool hasMutableMember(QualType type) const {
    const CXXRecordDecl *record = context.getBaseElementType(type)->getAsCXXRecordDecl();
    return record && record->hasDefinition() && record->hasMutableFields();
  }

  // Whether it is bytes that mean the same on host and device. Such a type cannot reach itself.
  bool isPlainData(QualType written) {
    const QualType type = written.getCanonicalType().getUnqualifiedType();
    if (type->isIncompleteType() || type->isVariablyModifiedType() || type->isSizelessType() ||
        type->isPointerOrReferenceType() ||
        context.getTypeSizeInChars(type).getQuantity() > INT32_MAX)
      return false;
    if (const ArrayType *array = context.getAsArrayType(type))
      return isPlainData(array->getElementType());
    const CXXRecordDecl *record = type->getAsCXXRecordDecl();
    if (!record)
      return true;
    if (const auto known = plainRecords.find(record); known != plainRecords.end())
      return known->second;
    const auto holdsPlain = [&](const auto &part) { return isPlainData(part.getType()); };
    const bool isPlain = !record->isDynamicClass() && llvm::all_of(record->bases(), holdsPlain) &&
                         llvm::all_of(llvm::make_pointee_range(record->fields()), holdsPlain);
    return plainRecords[record] = isPlain;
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
  llvm::DenseMap<const CXXRecordDecl *, bool> plainRecords;
  json::Array types;
};

} // namespace olsycl
