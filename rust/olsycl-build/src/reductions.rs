//! The fields for a kernel's reductions, from the members of the headers' `reduction_kernel`.

use crate::members::{Place, UNKNOWN_WRAPPER};
use crate::packing::Packing;
use crate::types::{Holds, RustType, TypeTranslator};
use kernel_desc::{AccessorInfo, KernelInfo, LaunchForm, Shape};

pub fn add(
    kernel: &KernelInfo,
    object: Place,
    types: &mut TypeTranslator,
    packing: &mut Packing,
) -> Result<(), String> {
    for (index, state) in object.field("states")?.fields().enumerate() {
        let name = kernel.reducers.get(index).filter(|name| !name.is_empty());
        let name = name.cloned().unwrap_or_else(|| format!("reduction_{index}"));
        add_one(&name, state, types, packing)?;
    }
    let work = object.field("work")?;
    let detail = if matches!(kernel.launch, Some(LaunchForm::RangeReduction { .. })) {
        packing.pack("extra.0", work.field("extent")?.offset);
        work.field("team_bits")?
    } else {
        work.field("empty")?
    };
    let counter = object.field("counter")?.offset;
    packing.statements.push(format!("_packer.divide({counter}, {});", detail.offset));
    Ok(())
}

fn add_one(
    name: &str,
    state: Place,
    types: &mut TypeTranslator,
    packing: &mut Packing,
) -> Result<(), String> {
    let (variable, results) = (state.field("variable")?, state.field("group_results")?);
    let (target, combine) = (variable.field("target")?, variable.field("combine")?);
    let (Some(element), Some(partial)) = (types.element(target.cxx(), name)?, results.pointee())
    else {
        return Err(format!("reduces `{name}`, whose type holds pointers"));
    };
    let dimensions = match target.cxx().shape {
        Shape::Special { info, .. } => {
            AccessorInfo::decode(info).ok_or(UNKNOWN_WRAPPER)?.dimensions
        }
        _ => 0,
    };
    // It is the last argument of `reduction_variable`, and may have a suffix.
    let extent = variable.cxx().name.rsplit(' ').next().unwrap_or_default();
    let extent = extent.trim_end_matches(|c: char| !c.is_ascii_digit());
    let extent: usize = extent.parse().or(Err(UNKNOWN_WRAPPER))?;

    let (operation, identity) = (combine.field("op")?, combine.field("identity").ok());
    let known = known_identity(&operation.cxx().name, &element).filter(|_| identity.is_some());
    let needs = if identity.is_some() && known.is_none() { " It needs an identity." } else { "" };
    let about = format!("A reduction of length {extent} by `{}`.{needs}", operation.cxx().name);
    let rust = RustType::new(format!("::olsycl::Reduction<'a, {element}>"), Holds::Borrow);
    let field = packing.add_field(name, rust, about);
    packing.statements.push(format!(
        "{field}.bind(&::olsycl::__private::ReductionPlaces {{ name: {name:?}, target: {}, \
         dimensions: {dimensions}, identity: ::core::option::Option::{:?}, overwrite: {}, \
         group_results: {}, extent: {extent}, partial_bytes: {} }}, ::core::option::Option::{}, \
         _packer)?;",
        target.offset,
        identity.map(|identity| identity.offset),
        variable.field("overwrite")?.offset,
        results.offset,
        partial.size,
        known.map_or("None".into(), |known| format!("Some({known})")),
    ));
    if !operation.members().is_empty() {
        let name = format!("{name}_operation");
        let rust = types.translate(operation.id, &name)?;
        let field = packing.add_field(&name, rust, format!("`{}`", operation.cxx().name));
        packing.pack(&field, operation.offset);
    }
    Ok(())
}

/// SYCL's `known_identity`, as a Rust expression of the type `element`.
fn known_identity(operation: &str, element: &str) -> Option<String> {
    let operation = operation.strip_prefix("sycl::").or(operation.strip_prefix("std::"))?;
    let is_narrow = element.starts_with("::olsycl::half::");
    let is_float = is_narrow || ["f32", "f64"].contains(&element);
    // The names of generated types start with a capital.
    let is_integer = element.starts_with(['i', 'u']);
    let value = match (operation.split_once('<')?.0, element) {
        ("plus" | "bit_or" | "bit_xor" | "logical_or" | "maximum", "bool") => "false",
        ("multiplies" | "bit_and" | "logical_and" | "minimum", "bool") => "true",
        ("plus" | "bit_or" | "bit_xor", _) if is_integer => "0",
        ("multiplies", _) if is_integer => "1",
        ("bit_and", _) if is_integer => "!0",
        ("minimum", _) if is_integer => "::MAX",
        ("maximum", _) if is_integer => "::MIN",
        ("plus", _) if is_narrow => "::ZERO",
        ("multiplies", _) if is_narrow => "::ONE",
        ("plus", _) if is_float => "0.0",
        ("multiplies", _) if is_float => "1.0",
        ("minimum", _) if is_float => "::INFINITY",
        ("maximum", _) if is_float => "::NEG_INFINITY",
        _ => return None,
    };
    Some(if value.starts_with("::") { format!("{element}{value}") } else { value.into() })
}
