//! For each way to launch a kernel: the fields of its struct, and the code that launches it.

use crate::images::Kernel;
use crate::members::Place;
use crate::packing::Packing;
use crate::reductions;
use crate::types::{Definitions, Holds, RustField, RustType, TypeTranslator};
use crate::variables::{self, Globals};
use kernel_desc::{KernelInfo, LaunchForm, Layout, Param, ParamKind, Shape, Type};

pub struct Launcher {
    pub fields: Vec<RustField>,
    /// Those of `launch` after the queue, each with a comma before it.
    pub parameters: String,
    pub body: String,
}

/// An error is the rest of a sentence about the kernel.
pub fn launcher(
    kernel: &Kernel,
    definitions: &mut Definitions,
    globals: &mut Globals,
) -> Result<Launcher, String> {
    use LaunchForm::*;
    let info = &kernel.info;
    let (parameters, space) = index_space(info.launch)?;
    let Some(layout) = info.layout.as_ref().filter(|layout| gives_descriptors(layout, info)) else {
        return untyped(info, parameters, space);
    };
    let object = Place::object(layout).map_err(|error| format!("cannot be read: {error}"))?;
    let has_reductions = info.launch.is_some_and(LaunchForm::has_reductions);
    let has_extra = matches!(
        info.launch,
        Some(OffsetRange { .. } | OffsetNdRange { .. } | SizedHierarchical { .. })
    );
    let user = if has_extra || has_reductions { object.field("")? } else { object };

    let mut packing = Packing::new();
    let mut types = TypeTranslator::new(layout, definitions);
    for field in types.fields(&user.members(), &mut packing.scope)? {
        packing.pack(&format!("self.{}", field.name), field.offset);
        packing.fields.push(field);
    }
    if has_extra {
        packing.pack("extra.0", object.field("extra")?.offset);
    } else if has_reductions {
        reductions::add(info, object, &mut types, &mut packing)?;
    }
    variables::add_constants(info, definitions, &mut packing)?;
    for id in &kernel.globals {
        let name = globals.define(id, definitions)?;
        packing.statements.push(format!("{name}.bind(_packer)?;"));
    }

    let statements = packing.statements.iter().map(|line| format!("                {line}\n"));
    let body = format!(
        "        {space}
        // SAFETY: as the caller promises, and these are the compiler's own offsets.
        unsafe {{
            KERNEL.launch(queue, space, {size}, |_packer| {{
{statements}                ::core::result::Result::Ok(())
            }})
        }}\n",
        size = object.cxx().size,
        statements = statements.collect::<String>(),
    );
    Ok(Launcher { fields: packing.fields, parameters, body })
}

/// A registry may have been edited, and another compiler may split an object otherwise.
fn gives_descriptors(layout: &Layout, kernel: &KernelInfo) -> bool {
    let is_capture = |it: &&Param| it.desc.kind != ParamKind::SpecializationConstantsBuffer;
    let listed = kernel.params.iter().filter(is_capture).map(|param| param.desc);
    layout.params().is_ok_and(|params| params.iter().map(|param| param.desc).eq(listed))
}

/// The parameters of `launch`, and statements that make `space` and any `extra` from them.
fn index_space(form: Option<LaunchForm>) -> Result<(String, &'static str), String> {
    use LaunchForm::*;
    const ANY: &str = ", space: impl ::core::convert::Into<::olsycl::IndexSpace>";
    let (names, dimensions, statements): (&[&str], _, _) = match form {
        None => return Ok((ANY.into(), "let space = space.into();")),
        Some(Task) => (&[], 1, "let space = ::olsycl::IndexSpace::from(1);"),
        Some(Range { dimensions }) => {
            (&["range"], dimensions, "let space = ::olsycl::IndexSpace::from(range.into());")
        }
        Some(RangeReduction { dimensions }) => (
            &["range"],
            dimensions,
            "let extra = range.into(); let space = ::olsycl::IndexSpace::from(extra);",
        ),
        Some(NdRange { dimensions } | NdRangeReduction { dimensions }) => (
            &["global", "local"],
            dimensions,
            "let space = ::olsycl::IndexSpace::nd_range(global, local);",
        ),
        Some(OffsetRange { dimensions }) => (
            &["range", "offset"],
            dimensions,
            "let (space, extra) = (::olsycl::IndexSpace::from(range.into()), offset.into());",
        ),
        Some(OffsetNdRange { dimensions }) => (
            &["global", "local", "offset"],
            dimensions,
            "let (space, extra) = (::olsycl::IndexSpace::nd_range(global, local), offset.into());",
        ),
        Some(Hierarchical { dimensions }) => {
            (&["groups"], dimensions, "let space = ::olsycl::IndexSpace::from(groups.into());")
        }
        Some(SizedHierarchical { dimensions }) => (
            &["groups", "group_size"],
            dimensions,
            "let extra = group_size.into(); \
             let space = ::olsycl::IndexSpace::groups(groups.into(), extra);",
        ),
        Some(_) => return Err("comes from another release of olsycl++; compile it again".into()),
    };
    let parameter =
        |name| format!(", {name}: impl ::core::convert::Into<::olsycl::Range<{dimensions}>>");
    Ok((names.iter().map(parameter).collect(), statements))
}

/// For a kernel without a layout: a field for each descriptor, which each launch checks.
fn untyped(kernel: &KernelInfo, parameters: String, space: &str) -> Result<Launcher, String> {
    if let Some(need) = kernel.needs_sycl_runtime() {
        return Err(format!("{need}, and its compiler recorded no types"));
    }
    let mut packing = Packing::new();
    let mut args = String::new();
    for (index, param) in kernel.params.iter().enumerate() {
        let name = param.name.as_ref().map_or(format!("arg_{index}"), |it| it.replace('.', "_"));
        let rust = param.type_name.as_deref().and_then(spelled);
        let rust = rust.unwrap_or(RustType::new("::olsycl::Arg<'a>", Holds::Borrow));
        let field = packing.add_field(&name, rust, format!("The descriptor `{}`.", param.desc));
        args += &format!("::olsycl::Arg::from({field}), ");
    }
    let body = format!(
        "        {space}
        // SAFETY: as the caller promises.
        unsafe {{ KERNEL.launch_dynamic(queue, space, [{args}]) }}\n"
    );
    Ok(Launcher { fields: packing.fields, parameters, body })
}

/// The Rust type for a number or a pointer to one, as C++ spells it.
fn spelled(cxx: &str) -> Option<RustType> {
    let number = |name: &str| Type::new(name.trim(), 0, 1, Shape::Scalar).rust_primitive();
    let Some(pointee) = cxx.strip_suffix('*') else {
        return Some(RustType::new(number(cxx)?, Holds::Data));
    };
    let element = number(pointee.trim_start_matches("const "))?;
    Some(RustType::slice(element, pointee.starts_with("const ")))
}
