//! The Rust types that stand for C++'s, and the definitions of those that are structs.

use crate::enums;
use crate::members::{Member, members};
use crate::names::{ALLOW, NameScope, candidates, upper_camel};
use kernel_desc::{AccessorInfo, AccessorTarget, Layout, ParamKind, Shape, Type, TypeId};
use std::collections::HashMap;

/// From the least to the most that a type asks of the struct that holds it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Holds {
    Data,
    /// A raw pointer or local memory.
    Address,
    /// Something with the lifetime `'a`.
    Borrow,
}

impl Holds {
    pub fn generics(self) -> &'static str {
        if self == Self::Borrow { "<'a>" } else { "" }
    }
}

/// In a kernel object, it has the size and alignment of its C++ type.
#[derive(Clone)]
pub struct RustType {
    pub spelled: String,
    pub holds: Holds,
}

impl RustType {
    pub fn new(spelled: impl Into<String>, holds: Holds) -> Self {
        Self { spelled: spelled.into(), holds }
    }

    pub fn slice(element: &str, read_only: bool) -> Self {
        let borrow = if read_only { "&'a" } else { "&'a mut" };
        Self::new(format!("{borrow} ::olsycl::DeviceSlice<{element}>"), Holds::Borrow)
    }

    fn bytes(size: u32) -> Self {
        Self::new(format!("[u8; {size}]"), Holds::Data)
    }
}

pub struct RustField {
    pub name: String,
    pub offset: u32,
    pub rust: RustType,
    /// Its documentation.
    pub about: String,
}

impl RustField {
    pub fn declaration(&self) -> String {
        format!("    #[doc = {:?}]\n    pub {}: {},\n", self.about, self.name, self.rust.spelled)
    }
}

/// What all kernels of a module share.
pub struct Definitions {
    pub scope: NameScope,
    pub source: String,
    /// By a struct's C++ name and its body.
    known: HashMap<(String, String), RustType>,
}

impl Definitions {
    pub fn new(scope: NameScope) -> Self {
        Self { scope, source: String::new(), known: HashMap::new() }
    }
}

/// Translates the types of one kernel. An error is the rest of a sentence about that kernel.
pub struct TypeTranslator<'a> {
    layout: &'a Layout,
    definitions: &'a mut Definitions,
    done: HashMap<TypeId, RustType>,
}

impl<'a> TypeTranslator<'a> {
    pub fn new(layout: &'a Layout, definitions: &'a mut Definitions) -> Self {
        Self { layout, definitions, done: HashMap::new() }
    }

    pub fn fields(
        &mut self,
        members: &[Member],
        scope: &mut NameScope,
    ) -> Result<Vec<RustField>, String> {
        let field = |member: &Member| {
            let (rust, about) = match member.type_id {
                Some(id) => {
                    (self.translate(id, &member.name)?, format!("`{}`", self.layout.types[id].name))
                }
                None => (RustType::bytes(member.size), "The bytes of bit-fields.".into()),
            };
            Ok(RustField {
                name: scope.take_field(&member.name),
                offset: member.offset,
                rust,
                about,
            })
        };
        members.iter().map(field).collect()
    }

    /// As [`translate`](Self::translate), for a value that must be plain data. A pointer is its
    /// address, and what else has no such type is its bytes.
    pub fn plain(&mut self, id: TypeId, holder: &str) -> String {
        let cxx = &self.layout.types[id];
        if cxx.shape == Shape::Pointer {
            return "u64".into();
        }
        let rust = self.translate(id, holder).ok().filter(|rust| rust.holds == Holds::Data);
        rust.unwrap_or_else(|| self.opaque(cxx, holder)).spelled
    }

    /// A type without a name is named after its `holder`.
    pub fn translate(&mut self, id: TypeId, holder: &str) -> Result<RustType, String> {
        if let Some(done) = self.done.get(&id) {
            return Ok(done.clone());
        }
        let cxx = &self.layout.types[id];
        let rust = match cxx.shape {
            _ if narrow_float(cxx).is_some() => {
                RustType::new(narrow_float(cxx).unwrap_or_default(), Holds::Data)
            }
            Shape::Scalar => match number(cxx) {
                Some(integer) if cxx.underlying.is_some() && cxx.name != "std::byte" => {
                    self.enumeration(cxx, if integer == "bool" { "u8" } else { &integer }, holder)
                }
                Some(number) => RustType::new(number, Holds::Data),
                None => self.opaque(cxx, holder),
            },
            Shape::Pointer => match (self.element(cxx, holder)?, cxx.read_only) {
                (Some(element), read_only) => RustType::slice(&element, read_only),
                (None, true) => RustType::new("*const ::core::ffi::c_void", Holds::Address),
                (None, false) => RustType::new("*mut ::core::ffi::c_void", Holds::Address),
            },
            Shape::Special { kind, info } => self.special(cxx, kind, info, holder)?,
            Shape::Array { element, count } => {
                let element = self.translate(element, holder)?;
                RustType::new(format!("[{}; {count}]", element.spelled), element.holds)
            }
            Shape::Union { .. } => self.opaque(cxx, holder),
            Shape::Record { .. } => self.record(id, holder)?,
        };
        self.done.insert(id, rust.clone());
        Ok(rust)
    }

    /// What `cxx` reaches, if memory can hold that.
    pub fn element(&mut self, cxx: &Type, holder: &str) -> Result<Option<String>, String> {
        let element = cxx.pointee.map(|id| self.translate(id, holder)).transpose()?;
        Ok(element.filter(|element| element.holds == Holds::Data).map(|element| element.spelled))
    }

    fn special(
        &mut self,
        cxx: &Type,
        kind: ParamKind,
        info: i32,
        holder: &str,
    ) -> Result<RustType, String> {
        match kind {
            ParamKind::Stream => return Ok(RustType::new("::olsycl::Stream", Holds::Address)),
            ParamKind::Sampler => return Ok(RustType::new("::olsycl::Sampler", Holds::Address)),
            _ => {}
        }
        let unsupported = || no_type(cxx, holder);
        let element = self.element(cxx, holder)?.ok_or_else(unsupported)?;
        if kind == ParamKind::WorkGroupMemory {
            return Ok(RustType::new(format!("::olsycl::LocalMemory<{element}>"), Holds::Address));
        }
        let accessor = AccessorInfo::decode(info).filter(|_| kind == ParamKind::Accessor);
        let AccessorInfo { target, dimensions } = accessor.ok_or_else(unsupported)?;
        let (start, holds) = match (target, cxx.read_only) {
            (AccessorTarget::Image, _) => return Err(unsupported()),
            (AccessorTarget::Local, _) => ("LocalAccessor<", Holds::Address),
            (_, true) => ("Accessor<'a, ", Holds::Borrow),
            (_, false) => ("AccessorMut<'a, ", Holds::Borrow),
        };
        Ok(RustType::new(format!("::olsycl::{start}{element}, {}>", dimensions.max(1)), holds))
    }

    fn record(&mut self, id: TypeId, holder: &str) -> Result<RustType, String> {
        let (cxx, members) = (&self.layout.types[id], members(self.layout, id));
        let first = members.first().and_then(|member| member.type_id);
        if let Some(accessor) = first.and_then(|id| image_accessor(cxx, &self.layout.types[id])) {
            return Ok(accessor);
        }
        // Their insides are a library's own affair.
        if ["std::optional<", "std::variant<"].iter().any(|start| cxx.name.starts_with(start)) {
            return Err(no_type(cxx, holder));
        }
        let align = |member: &Member| member.type_id.map_or(1, |id| self.layout.types[id].align);
        let aligns: Vec<_> = members.iter().map(align).collect();
        let mut fields = self.fields(&members, &mut NameScope::new())?;

        let Some(gaps) = gaps(cxx, &members, &aligns) else {
            if fields.iter().any(|field| field.rust.holds != Holds::Data) {
                return Err(format!(
                    "captures `{}`, which is packed and holds an address",
                    cxx.name
                ));
            }
            return Ok(self.opaque(cxx, holder));
        };
        let holds = fields.iter().map(|field| field.rust.holds).max().unwrap_or(Holds::Data);
        // A library's private names change with its releases, so users' code must not spell them.
        let is_of_library = ["std::", "sycl::"].iter().any(|start| cxx.name.starts_with(start));
        let is_private =
            |member: &Member| member.name.starts_with('_') || member.name.ends_with('_');
        if is_of_library && gaps.is_empty() && members.iter().any(is_private) {
            let parts: Vec<_> = fields.into_iter().map(|field| field.rust.spelled).collect();
            if aligns == [cxx.align] {
                return Ok(RustType::new(parts.concat(), holds));
            }
            return Ok(self.define(
                cxx,
                holder,
                format!("(pub {});", parts.join(", pub ")),
                holds,
                &[],
            ));
        }
        fields.extend(gaps.into_iter().map(|(offset, size)| RustField {
            name: format!("_padding_at_{offset}"),
            offset,
            rust: RustType::bytes(size),
            about: "Bytes that C++ leaves unused.".into(),
        }));
        fields.sort_by_key(|field| field.offset);
        let body: String = fields.iter().map(RustField::declaration).collect();
        Ok(self.define(cxx, holder, format!(" {{\n{body}}}"), holds, &fields))
    }

    fn enumeration(&mut self, cxx: &Type, integer: &str, holder: &str) -> RustType {
        let Definitions { scope, source, known } = &mut *self.definitions;
        let key = (cxx.name.clone(), format!("{integer} {:?}", cxx.enumerators));
        let defined = known.entry(key).or_insert_with(|| {
            let name = take_name(scope, cxx, holder);
            *source += &enums::definition(cxx, &name, integer);
            RustType::new(name, Holds::Data)
        });
        defined.clone()
    }

    /// For what Rust cannot express: its bytes, with its alignment.
    fn opaque(&mut self, cxx: &Type, holder: &str) -> RustType {
        self.define(cxx, holder, format!("(pub [u8; {}]);", cxx.size), Holds::Data, &[])
    }

    fn define(
        &mut self,
        cxx: &Type,
        holder: &str,
        body: String,
        holds: Holds,
        fields: &[RustField],
    ) -> RustType {
        let (Definitions { scope, source, known }, Type { size, align, .. }) =
            (&mut *self.definitions, cxx);
        let key = (format!("{} {size} {align}", cxx.name), body.clone());
        let defined = known.entry(key).or_insert_with(|| {
            let (name, generics) = (take_name(scope, cxx, holder), holds.generics());
            let derives = match holds {
                Holds::Data => "Clone, Copy, Debug, PartialEq, ::olsycl::Plain",
                _ => "Debug, ::olsycl::Argument",
            };
            let offsets = fields.iter().enumerate().map(|(index, RustField { offset, .. })| {
                format!("    assert!(described.offset({index}) == {offset});\n")
            });
            *source += &format!(
                "#[doc = {about:?}]\n{ALLOW}\n#[derive({derives})]\n#[repr(C, align({align}))]\n\
                 pub struct {name}{generics}{body}\n\nconst _: () = {{\n    \
                 let described = <{name} as ::olsycl::Argument>::TYPE;\n    \
                 assert!(described.size == {size} && described.align == {align});\n\
                 {offsets}}};\n\n",
                about = format!("C++'s `{}`.", cxx.name),
                offsets = offsets.collect::<String>(),
            );
            RustType::new(format!("{name}{generics}"), holds)
        });
        defined.clone()
    }
}

fn take_name(scope: &mut NameScope, cxx: &Type, holder: &str) -> String {
    let named = Some(&cxx.name).filter(|name| !name.ends_with(')'));
    // Words such as `long double` are all of one name.
    let named = named.and_then(|name| candidates(&name.replace(' ', "_")));
    let names = named.map_or_else(|| vec![format!("TypeOf{}", upper_camel(holder))], Vec::from);
    scope.take_first(&names, "")
}

fn narrow_float(cxx: &Type) -> Option<&'static str> {
    match cxx.name.as_str() {
        "sycl::half" | "_Float16" => Some("::olsycl::half::f16"),
        "sycl::ext::oneapi::bfloat16" | "__bf16" => Some("::olsycl::half::bf16"),
        _ => None,
    }
}

/// The type for `cxx` if it is an image's accessor, whose `first` member has the descriptor.
fn image_accessor(cxx: &Type, first: &Type) -> Option<RustType> {
    let (class, arguments) = cxx.name.split_once('<')?;
    let rust = match (class, first.read_only) {
        ("sycl::sampled_image_accessor", _) => "SampledImageAccessor",
        ("sycl::unsampled_image_accessor", true) => "ImageAccessor",
        ("sycl::unsampled_image_accessor", false) => "ImageAccessorMut",
        _ => return None,
    };
    let Shape::Special { info, .. } = first.shape else { return None };
    let channel = match arguments.split_once("vec<")?.1.split_once(',')?.0 {
        "int" => "i32",
        "unsigned int" => "u32",
        _ => "f32",
    };
    let dimensions = AccessorInfo::decode(info)?.dimensions;
    Some(RustType::new(format!("::olsycl::{rust}<'a, {channel}, {dimensions}>"), Holds::Borrow))
}

fn no_type(cxx: &Type, holder: &str) -> String {
    format!("uses a `{}` in `{holder}`, for which Rust has no type", cxx.name)
}

fn number(scalar: &Type) -> Option<String> {
    let Some(part) = scalar.name.strip_prefix("_Complex ") else {
        return scalar.rust_primitive().map(String::from);
    };
    Some(format!("[{}; 2]", Type::new(part, 0, 1, Shape::Scalar).rust_primitive()?))
}

/// The offset and size of each stretch that `#[repr(C)]` would not leave free by itself. Nothing
/// if the members are packed or overlap, which it cannot express.
fn gaps(record: &Type, members: &[Member], aligns: &[u32]) -> Option<Vec<(u32, u32)>> {
    let places =
        members.iter().zip(aligns).map(|(member, &align)| (member.offset, member.size, align));
    let (mut gaps, mut end) = (Vec::new(), 0_u32);
    for (offset, size, align) in places.chain([(record.size, 0, record.align)]) {
        if offset < end || !offset.is_multiple_of(align) || align > record.align {
            return None;
        }
        gaps.extend((end.next_multiple_of(align) < offset).then_some((end, offset - end)));
        end = offset + size;
    }
    Some(gaps)
}
