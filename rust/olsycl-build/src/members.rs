//! A C++ record as the flat list of members that a Rust struct can have.

use kernel_desc::{Field, Layout, LayoutError, Shape, Type, TypeId};

/// The rest of a sentence about a kernel whose wrapper lacks a member that we know.
pub const UNKNOWN_WRAPPER: &str =
    "was compiled with the headers of another release; use the olsycl++ of this one";

/// A part of a kernel object.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    layout: &'a Layout,
    pub id: TypeId,
    pub offset: u32,
}

impl<'a> Place<'a> {
    pub fn object(layout: &'a Layout) -> Result<Self, LayoutError> {
        Ok(Self { layout, id: layout.check()?, offset: 0 })
    }

    pub fn cxx(self) -> &'a Type {
        &self.layout.types[self.id]
    }

    pub fn pointee(self) -> Option<&'a Type> {
        self.cxx().pointee.map(|id| &self.layout.types[id])
    }

    /// Its bases and members.
    pub fn fields(self) -> impl Iterator<Item = Self> {
        let place =
            move |it: &Field| Self { id: it.type_id, offset: self.offset + it.offset, ..self };
        self.cxx().shape.fields().iter().map(place)
    }

    /// A member of one of the headers' wrappers. The one without a name is the user's kernel.
    pub fn field(self, name: &str) -> Result<Self, &'static str> {
        let index = self.cxx().shape.fields().iter().position(|field| field.name == name);
        index.and_then(|index| self.fields().nth(index)).ok_or(UNKNOWN_WRAPPER)
    }

    /// Its [`members`], with their offsets in the kernel object.
    pub fn members(self) -> Vec<Member> {
        let mut members = members(self.layout, self.id);
        members.iter_mut().for_each(|member| member.offset += self.offset);
        members
    }
}

pub struct Member {
    pub name: String,
    pub offset: u32,
    pub size: u32,
    /// Nothing for a run of bit-fields.
    pub type_id: Option<TypeId>,
}

/// In order of offset. The members of bases and anonymous structs stand in their place, and what
/// is empty is left out.
pub fn members(layout: &Layout, record: TypeId) -> Vec<Member> {
    let mut members = Vec::new();
    gather(layout, record, 0, &mut members);
    members.sort_by_key(|member| member.offset);
    members
}

fn gather(layout: &Layout, record: TypeId, start: u32, members: &mut Vec<Member>) {
    let record = &layout.types[record];
    for field in record.shape.fields().iter().filter(|field| !is_empty(layout, field)) {
        let (offset, size) = (start + field.offset, layout.field_size(field));
        let name = match (&layout.types[field.type_id].shape, members.last_mut()) {
            (_, Some(run)) if field.bits.is_some() && run.type_id.is_none() => {
                run.size = run.size.max((offset + size).saturating_sub(run.offset));
                continue;
            }
            _ if field.bits.is_some() => format!("{}_bits", field.name),
            _ if !field.name.is_empty() => tuple_item(&record.name).unwrap_or(field.name.clone()),
            (Shape::Record { .. }, _) => {
                gather(layout, field.type_id, offset, members);
                continue;
            }
            (union, _) => union.fields().iter().map(|f| &*f.name).collect::<Vec<_>>().join("_or_"),
        };
        let type_id = field.bits.is_none().then_some(field.type_id);
        members.push(Member { name, offset, size, type_id });
    }
}

/// libstdc++ lays a `std::tuple` out backwards, each item in a base that has its number.
fn tuple_item(base: &str) -> Option<String> {
    Some(format!("item_{}", base.strip_prefix("std::_Head_base<")?.split_once(',')?.0))
}

fn is_empty(layout: &Layout, field: &Field) -> bool {
    match &layout.types[field.type_id].shape {
        Shape::Record { fields } => fields.iter().all(|field| is_empty(layout, field)),
        _ => layout.field_size(field) == 0,
    }
}
