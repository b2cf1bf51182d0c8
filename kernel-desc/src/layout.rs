//! A kernel object's types as the compiler laid them out, and how they split into descriptors.
//!
//! The split follows DPC++'s rules, so that kernels from both compilers take the same parameters.

use crate::descriptor::{Param, ParamDesc, ParamKind};
use serde::{Deserialize, Serialize};
use std::fmt;

/// An index into [`Layout::types`].
pub type TypeId = usize;

/// A kernel object and every type inside it.
///
/// A table rather than a tree, so that a type is listed once and deep nesting stays flat in JSON.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Layout {
    /// Each type follows the types that it holds, so the kernel object is last.
    pub types: Vec<Type>,
}

/// One C++ type.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Type {
    /// As C++ spells it.
    pub name: String,
    /// `sizeof`.
    pub size: u32,
    /// `alignof`.
    pub align: u32,
    /// What it is made of.
    #[serde(flatten)]
    pub shape: Shape,
    /// An enum's integer type, as C++ spells it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub underlying: Option<String>,
    /// An enum's named values.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub enumerators: Vec<Enumerator>,
    /// What a pointer or an accessor reaches, if that is complete and holds no pointer.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pointee: Option<TypeId>,
    /// Whether a pointer or an accessor only reads.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub read_only: bool,
}

/// A named value of an enum.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Enumerator {
    /// Without its scopes.
    pub name: String,
    /// In decimal, since it may be wider than JSON's numbers.
    pub value: String,
}

impl Type {
    /// A type that is no enum, and of whose pointee nothing is known.
    pub fn new(name: impl Into<String>, size: u32, align: u32, shape: Shape) -> Self {
        let (name, underlying, enumerators) = (name.into(), None, Vec::new());
        Self { name, size, align, shape, underlying, enumerators, pointee: None, read_only: false }
    }

    /// The Rust primitive with the same values. Half precision is its bits, as a `u16`.
    pub fn rust_primitive(&self) -> Option<&'static str> {
        Some(match self.underlying.as_ref().unwrap_or(&self.name).as_str() {
            "bool" => "bool",
            "char" if std::ffi::c_char::MIN == 0 => "u8",
            "char" | "signed char" => "i8",
            "unsigned char" | "char8_t" => "u8",
            "short" => "i16",
            "unsigned short" | "char16_t" | "_Float16" | "__bf16" => "u16",
            "int" | "wchar_t" => "i32",
            "unsigned int" | "char32_t" => "u32",
            "long" | "long long" => "i64",
            "unsigned long" | "unsigned long long" => "u64",
            "__int128" => "i128",
            "unsigned __int128" => "u128",
            "float" => "f32",
            "double" => "f64",
            _ => return None,
        })
    }
}

/// What a [`Type`] is made of.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "shape", rename_all = "snake_case")]
pub enum Shape {
    /// A number, an enum or another type with no parts.
    Scalar,
    /// A pointer to data.
    Pointer,
    /// A class, struct or closure: its bases, then its members.
    Record {
        /// In declaration order.
        fields: Vec<Field>,
    },
    /// A union.
    Union {
        /// In declaration order.
        fields: Vec<Field>,
    },
    /// An array of known length.
    Array {
        /// The type of each element.
        element: TypeId,
        /// The number of elements.
        count: u32,
    },
    /// A class with a descriptor kind of its own, such as an accessor.
    Special {
        /// Its descriptor's kind.
        kind: ParamKind,
        /// Its descriptor's `info`.
        info: i32,
    },
}

/// A base, member or capture.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Field {
    /// The member or captured variable. Empty for a base or an anonymous member, and for the
    /// member in which one of our own wrappers holds the user's kernel object.
    pub name: String,
    /// Its type.
    #[serde(rename = "type")]
    pub type_id: TypeId,
    /// Bytes from the start of the type that holds it. For a bit-field, its first byte.
    pub offset: u32,
    /// Set for a bit-field.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bits: Option<Bits>,
    /// Where a lambda captures it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub position: Option<SourcePosition>,
}

/// The bits of a bit-field.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Bits {
    /// Its first bit within its first byte, from 0 to 7.
    pub first: u32,
    /// How many bits it has.
    pub width: u32,
}

impl Shape {
    /// The fields of a record or union; nothing else has any.
    pub fn fields(&self) -> &[Field] {
        match self {
            Self::Record { fields } | Self::Union { fields } => fields,
            _ => &[],
        }
    }

    fn held_types(&self) -> impl Iterator<Item = TypeId> {
        let element = if let Self::Array { element, .. } = self { Some(*element) } else { None };
        self.fields().iter().map(|field| field.type_id).chain(element)
    }
}

impl Field {
    /// A field that is no bit-field, with no position in the source.
    pub fn new(name: impl Into<String>, type_id: TypeId, offset: u32) -> Self {
        Self { name: name.into(), type_id, offset, bits: None, position: None }
    }

    /// How source reaches this field of the object at `holder`.
    pub fn path_in(&self, holder: &str) -> String {
        let dot = if holder.is_empty() || self.name.is_empty() { "" } else { "." };
        format!("{holder}{dot}{}", self.name)
    }
}

/// A place in a source file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SourcePosition {
    /// The file as the compiler named it.
    pub file: String,
    /// Counted from 1.
    pub line: u32,
    /// Counted from 1.
    pub column: u32,
}

impl SourcePosition {
    /// Whether both may be the same place. Folders are ignored, since one header can be reached by
    /// many paths.
    pub fn is_same_text(&self, other: &Self) -> bool {
        (self.line, self.column) == (other.line, other.column)
            && self.file.rsplit('/').next() == other.file.rsplit('/').next()
    }
}

impl fmt::Display for SourcePosition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

/// The deepest that a kernel object's types may nest.
const MAX_NESTING: usize = 512;
/// The most descriptors, or pointers, in one kernel object.
const MAX_PIECES: usize = 1 << 16;

/// Why a [`Layout`] gives no descriptors.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LayoutError {
    /// The table of types contradicts itself.
    #[error("type {index} of the layout {problem}")]
    Malformed {
        /// The type's place in the table.
        index: usize,
        /// What is wrong with it.
        problem: &'static str,
    },
    /// Its types nest more than 512 deep.
    #[error("`{0}` nests types more than {MAX_NESTING} deep; capture a pointer to it instead")]
    TooDeep(String),
    /// It has more than 65,536 descriptors or pointers.
    #[error("the kernel object has more than {MAX_PIECES} pieces; capture a pointer instead")]
    TooManyPieces,
    /// Nothing says which member of a union is alive, so none can be given its own descriptor.
    #[error("`{0}` is a union that holds an accessor or a like class; capture that on its own")]
    SpecialInUnion(String),
}

/// A pointer somewhere in a kernel object.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CapturedPointer {
    /// How the kernel's source reaches it, such as `view.rows[1]`.
    pub path: String,
    /// Its byte position in the kernel object.
    pub offset: u32,
}

impl Layout {
    /// Checks that every field and element lies inside the type that holds it, and gives the kernel
    /// object's type. Code that walks the table relies on this.
    pub fn check(&self) -> Result<TypeId, LayoutError> {
        let mut depths: Vec<usize> = Vec::with_capacity(self.types.len());
        for (index, holder) in self.types.iter().enumerate() {
            let malformed = |problem| LayoutError::Malformed { index, problem };
            if i32::try_from(holder.size).is_err() {
                return Err(malformed("is 2 GiB or larger"));
            }
            if holder.pointee.is_some_and(|id| id >= index) {
                return Err(malformed("points to a type not listed before it"));
            }
            let mut depth = 0;
            for id in holder.shape.held_types() {
                let inner = depths.get(id).ok_or(malformed("holds a type not listed before it"))?;
                depth = depth.max(inner + 1);
            }
            if depth > MAX_NESTING {
                return Err(LayoutError::TooDeep(holder.name.clone()));
            }
            depths.push(depth);
            let is_scalar = |field: &Field| self.types[field.type_id].shape == Shape::Scalar;
            if holder.shape.fields().iter().any(|field| field.bits.is_some() && !is_scalar(field)) {
                return Err(malformed("has a bit-field that is no scalar"));
            }
            let end = match &holder.shape {
                Shape::Array { element, count } if self.types[*element].size == 0 && *count > 0 => {
                    return Err(malformed("is an array of elements with no size"));
                }
                Shape::Array { element, count } => {
                    u64::from(self.types[*element].size) * u64::from(*count)
                }
                shape => (shape.fields().iter())
                    .map(|field| u64::from(field.offset) + u64::from(self.field_size(field)))
                    .fold(0, u64::max),
            };
            if end > holder.size.into() {
                return Err(malformed("has a part that ends outside it"));
            }
        }
        let missing = LayoutError::Malformed { index: 0, problem: "is missing" };
        self.types.len().checked_sub(1).ok_or(missing)
    }

    /// The bytes that `field` touches.
    ///
    /// # Panics
    /// If its type is not in the table, which [`check`](Self::check) rules out.
    pub fn field_size(&self, field: &Field) -> u32 {
        match field.bits {
            Some(bits) => bits.first.saturating_add(bits.width).div_ceil(8),
            None => self.types[field.type_id].size,
        }
    }

    /// The kernel object's descriptors: one for each base and member, and more where one of
    /// those holds a class with a kind of its own.
    pub fn params(&self) -> Result<Vec<Param>, LayoutError> {
        let root = self.check()?;
        let holds_special = self.holders(|shape| matches!(shape, Shape::Special { .. }));
        let mut splitter = Splitter { layout: self, holds_special, params: Vec::new() };
        match &self.types[root].shape {
            Shape::Record { fields } => splitter.fields(fields, "", 0, true)?,
            _ => splitter.piece(root, String::new(), 0, true)?,
        }
        Ok(splitter.params)
    }

    /// Every pointer in the kernel object but those in unions, which may not be alive.
    pub fn pointers(&self) -> Result<Vec<CapturedPointer>, LayoutError> {
        let holds_pointer = self.check().map(|_| self.holders(|shape| *shape == Shape::Pointer))?;
        let mut found = Vec::new();
        let mut pending = vec![(self.types.len() - 1, String::new(), 0)];
        let mut visited = 0;
        while let Some((id, path, offset)) = pending.pop() {
            match &self.types[id].shape {
                Shape::Pointer => found.push(CapturedPointer { path, offset }),
                Shape::Union { .. } => {}
                _ => {
                    for part in self.parts(id, &path).filter(|part| holds_pointer[part.0]) {
                        pending.push((part.0, part.1, offset + part.2));
                        visited += 1;
                        if visited > MAX_PIECES {
                            return Err(LayoutError::TooManyPieces);
                        }
                    }
                }
            }
        }
        found.reverse();
        Ok(found)
    }

    /// The path of the innermost member or element that holds byte `offset` of the kernel object,
    /// and where that starts. It does not look into unions.
    pub fn member_at(&self, offset: u32) -> Result<(String, u32), LayoutError> {
        let (mut id, mut path, mut start) = (self.check()?, String::new(), 0);
        loop {
            let within = offset - start;
            let holds = |field: &&Field| {
                within.checked_sub(field.offset).is_some_and(|at| at < self.field_size(field))
            };
            let part = match self.types[id].shape {
                // An empty base may share its place with a later member.
                Shape::Record { ref fields } => (fields.iter().rfind(holds))
                    .map(|field| (field.type_id, field.path_in(&path), field.offset)),
                Shape::Array { element, count: 1.. } if within < self.types[id].size => {
                    let index = within / self.types[element].size;
                    Some((element, format!("{path}[{index}]"), index * self.types[element].size))
                }
                _ => None,
            };
            let Some(part) = part else { return Ok((path, start)) };
            (id, path, start) = (part.0, part.1, start + part.2);
        }
    }

    /// For each type, whether it is or holds one whose shape is `wanted`.
    fn holders(&self, wanted: impl Fn(&Shape) -> bool) -> Vec<bool> {
        let mut holds: Vec<bool> = Vec::with_capacity(self.types.len());
        for ty in &self.types {
            holds.push(wanted(&ty.shape) || ty.shape.held_types().any(|id| holds[id]));
        }
        holds
    }

    /// The type, path and offset of each field or element of a type.
    fn parts<'a>(
        &'a self,
        id: TypeId,
        path: &'a str,
    ) -> impl Iterator<Item = (TypeId, String, u32)> + 'a {
        let shape = &self.types[id].shape;
        let (element, count) = match *shape {
            Shape::Array { element, count } => (element, count),
            _ => (id, 0),
        };
        let elements = (0..count)
            .map(move |i| (element, format!("{path}[{i}]"), i * self.types[element].size));
        shape.fields().iter().map(|f| (f.type_id, f.path_in(path), f.offset)).chain(elements)
    }
}

struct Splitter<'a> {
    layout: &'a Layout,
    holds_special: Vec<bool>,
    params: Vec<Param>,
}

impl Splitter<'_> {
    fn fields(
        &mut self,
        fields: &[Field],
        path: &str,
        start: u32,
        in_kernel_object: bool,
    ) -> Result<(), LayoutError> {
        for field in fields {
            let (path, offset) = (field.path_in(path), start + field.offset);
            let members = self.layout.types[field.type_id].shape.fields();
            let is_closure = members.first().is_some_and(|member| member.position.is_some());
            if field.bits.is_some() {
                // Copy whole bytes, so that bit-fields that share a byte arrive intact in either
                // order.
                let size = self.layout.field_size(field);
                self.push(ParamKind::StdLayout, size as i32, field.type_id, path, offset, size)?;
            } else if in_kernel_object && field.name.is_empty() && is_closure {
                // The user's lambda inside one of our wrappers keeps a descriptor per capture.
                self.fields(members, &path, offset, true)?;
            } else {
                self.piece(field.type_id, path, offset, in_kernel_object)?;
            }
        }
        Ok(())
    }

    fn piece(
        &mut self,
        id: TypeId,
        path: String,
        offset: u32,
        in_kernel_object: bool,
    ) -> Result<(), LayoutError> {
        let layout = self.layout;
        let size = layout.types[id].size;
        match &layout.types[id].shape {
            Shape::Special { kind, info } => self.push(*kind, *info, id, path, offset, size),
            Shape::Pointer if in_kernel_object => {
                self.push(ParamKind::Pointer, size as i32, id, path, offset, size)
            }
            _ if !self.holds_special[id] => {
                self.push(ParamKind::StdLayout, size as i32, id, path, offset, size)
            }
            Shape::Union { .. } => Err(LayoutError::SpecialInUnion(path)),
            Shape::Record { fields } => self.fields(fields, &path, offset, false),
            _ => layout
                .parts(id, &path)
                .try_for_each(|(id, path, at)| self.piece(id, path, offset + at, false)),
        }
    }

    fn push(
        &mut self,
        kind: ParamKind,
        info: i32,
        id: TypeId,
        path: String,
        offset: u32,
        size: u32,
    ) -> Result<(), LayoutError> {
        if self.params.len() == MAX_PIECES {
            return Err(LayoutError::TooManyPieces);
        }
        if size > 0 {
            self.params.push(Param {
                desc: ParamDesc { kind, info, offset: offset as i32 },
                name: Some(path).filter(|path| !path.is_empty()),
                type_name: Some(self.layout.types[id].name.clone()),
                size: Some(size),
            });
        }
        Ok(())
    }
}
