//! A Rust type's description as the layout that a C++ compiler would report.

use super::{Description, Form};
use kernel_desc::{Field, Layout, Shape, Type, TypeId};

pub fn layout_of(object: &Description) -> Layout {
    let mut layout = Layout { types: Vec::new() };
    add(object, &mut layout.types);
    layout
}

fn add(description: &Description, types: &mut Vec<Type>) -> TypeId {
    let (element, read_only) = description.reach().unwrap_or_default();
    let pointee = element.map(|element| add(element, types));
    let reached = pointee.map_or("void", |id| &types[id].name);
    let reached = format!("{}{reached}", if read_only { "const " } else { "" });
    let (kind, info) = description.descriptor();
    let special = Shape::Special { kind, info };
    let (name, shape) = match description.form {
        Form::Number { cxx, .. } => (cxx.to_owned(), Shape::Scalar),
        Form::Pointer { .. } => (format!("{reached} *"), Shape::Pointer),
        Form::Accessor { dimensions, .. } => {
            (format!("sycl::accessor<{reached}, {dimensions}>"), special)
        }
        Form::LocalAccessor { dimensions, .. } => {
            (format!("sycl::local_accessor<{reached}, {dimensions}>"), special)
        }
        Form::LocalMemory { .. } => (format!("work_group_memory<{reached}[]>"), special),
        Form::Special { name, .. } => (name.to_owned(), special),
        Form::Array { element, count } => {
            let element = add(element, types);
            let shape = Shape::Array { element, count: count as u32 };
            (format!("std::array<{}, {count}>", types[element].name), shape)
        }
        Form::Record { name, fields } => {
            let fields = fields.iter().filter(|field| field.description.size > 0).map(|field| {
                Field::new(field.name, add(field.description, types), field.offset as u32)
            });
            (name.to_owned(), Shape::Record { fields: fields.collect() })
        }
    };
    let mut entry = Type::new(name, description.size as u32, description.align as u32, shape);
    (entry.pointee, entry.read_only) = (pointee, read_only);
    types.iter().position(|known| *known == entry).unwrap_or_else(|| {
        types.push(entry);
        types.len() - 1
    })
}
