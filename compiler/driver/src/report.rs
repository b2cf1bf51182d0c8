//! What the clang plug-in (`compiler/clang-plugin`) reports about one pass.
//!
//! [`describe_kernel`] turns a reported kernel into descriptors and attributes, and
//! [`describe_mistake`] turns an error in device code into a diagnostic.

use crate::console::Diagnostic;
use device_image::Image;
use device_image::job::SourceKernel;
use kernel_desc::{
    Attributes, KernelInfo, LaunchForm, Layout, ParamDesc, ParamKind, SourcePosition, Variable,
};
use serde::Deserialize;
use std::collections::HashMap;

#[derive(Debug, Deserialize)]
pub struct Report {
    pub kernels: Vec<ReportedKernel>,
    /// The symbols of the `SYCL_EXTERNAL` functions that the source defines.
    pub exports: Vec<String>,
    /// Only the device pass looks for these.
    pub mistakes: Vec<Mistake>,
    pub globals: Vec<DeviceGlobal>,
    /// The specialization constants that the source names.
    pub constants: Vec<Variable>,
}

/// A `device_global` variable that the source's kernels may ask for.
#[derive(Debug, Deserialize)]
pub struct DeviceGlobal {
    pub id: String,
    pub symbol: String,
    pub size: u64,
    pub align: u64,
    /// Otherwise only another file's functions can use it, and it need not be defined.
    pub is_used: bool,
    /// Absent if its type is incomplete.
    pub variable: Option<Variable>,
}

#[derive(Debug, Deserialize)]
pub struct ReportedKernel {
    /// The entry point.
    pub name: String,
    /// Where the user's lambda or functor is written.
    pub position: SourcePosition,
    /// The function that it is written in, with its template arguments; or empty.
    pub function: String,
    pub with_handler: bool,
    pub launch: LaunchForm,
    pub layout: Layout,
    pub source_name: Option<String>,
    /// The names of its call operator's parameters. Only the device pass has them.
    #[serde(default)]
    pub parameters: Vec<String>,
    #[serde(default)]
    pub attributes: Vec<Attribute>,
}

#[derive(Debug, Deserialize)]
pub struct Attribute {
    pub name: AttributeName,
    pub arguments: Vec<i64>,
    pub position: SourcePosition,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AttributeName {
    ReqdWorkGroupSize,
    ReqdSubGroupSize,
    DeviceHas,
    KernelArgsRestrict,
}

#[derive(Debug, Deserialize)]
pub struct Mistake {
    pub what: MistakeKind,
    /// In the user's own source, wherever the mistake itself is.
    pub position: SourcePosition,
    /// The variable's path, or the function.
    #[serde(default)]
    pub subject: String,
    /// The variable's type.
    #[serde(default, rename = "type")]
    pub type_name: String,
    /// An undefined function's symbol.
    #[serde(default)]
    pub symbol: String,
    /// The library function, called at `position`, in which the mistake is.
    pub library: Option<String>,
    /// The calls that lead to `position`, innermost first.
    #[serde(default)]
    pub calls: Vec<Call>,
    /// The kernel that it was found from, unless that was a `SYCL_EXTERNAL` function.
    pub kernel: Option<SourcePosition>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MistakeKind {
    ReferenceCapture,
    ReferenceMember,
    ImplicitThis,
    NotCopyable,
    Throw,
    Allocation,
    MutableGlobal,
    DynamicGlobal,
    VirtualCall,
    IndirectCall,
    /// A call of an `ifunc` or a `cpu_dispatch` function.
    DispatchedCall,
    Rtti,
    Assembly,
    /// A call of a function with no body and no `SYCL_EXTERNAL`. It is only a mistake if the code
    /// generator does not supply the function.
    Undefined,
}

#[derive(Debug, Deserialize)]
pub struct Call {
    pub callee: String,
    pub position: SourcePosition,
}

/// Splits the kernel object into descriptors, and checks the kernel's attributes.
pub fn describe_kernel(kernel: &ReportedKernel) -> Result<SourceKernel, Diagnostic> {
    let mut params = (kernel.layout.params())
        .map_err(|error| Diagnostic::new(&kernel.position, error.to_string()))?;
    if kernel.with_handler {
        let kind = ParamKind::SpecializationConstantsBuffer;
        params.push(ParamDesc { kind, info: 8, offset: 0 }.into());
    }
    let mut info = KernelInfo::new(&kernel.name, params);
    info.size = kernel.layout.types.last().map(|object| object.size);
    info.position = Some(kernel.position.clone());
    info.layout = Some(kernel.layout.clone());
    info.launch = Some(kernel.launch);
    info.source_name.clone_from(&kernel.source_name);
    if kernel.launch.has_reductions() {
        let end = kernel.parameters.len().saturating_sub(kernel.with_handler.into());
        info.reducers = kernel.parameters.get(1..end).unwrap_or_default().to_vec();
    }
    let mut attributes = Attributes::default();
    for attribute in &kernel.attributes {
        apply_attribute(attribute, &mut attributes)
            .map_err(|problem| Diagnostic::new(&attribute.position, problem))?;
    }
    // A range has no work-groups that the program could see, and reductions choose their own.
    if matches!(kernel.launch, LaunchForm::RangeReduction { .. }) {
        attributes.work_group_size = None;
    }
    Ok(SourceKernel { info, attributes })
}

/// Gives each kernel the variables that packaging has found it to use.
pub fn add_variables(image: &mut Image, constants: Vec<Variable>, globals: &[DeviceGlobal]) {
    let all = constants.into_iter().chain(globals.iter().filter_map(|it| it.variable.clone()));
    let mut by_id: HashMap<_, _> = all.map(|variable| (variable.id.clone(), variable)).collect();
    for kernel in &mut image.kernels {
        let Some(info) = &mut kernel.info else { continue };
        for slot in &kernel.signature.spec_constants {
            if let Some(variable) = by_id.get_mut(&slot.id) {
                info.variables.push(variable.clone());
                // It may be long, so one kernel has it for all.
                variable.initial = None;
            }
        }
    }
}

fn apply_attribute(attribute: &Attribute, attributes: &mut Attributes) -> Result<(), &'static str> {
    // Any size must compile. No device runs a kernel that asks for `u32::MAX`.
    let saturated = |argument: &i64| u32::try_from(*argument.min(&u32::MAX.into())).ok();
    let numbers: Option<Vec<u32>> = attribute.arguments.iter().map(saturated).collect();
    let sizes = numbers.as_deref().filter(|sizes| !sizes.contains(&0));
    let agrees = match attribute.name {
        AttributeName::ReqdWorkGroupSize => {
            // SYCL's last dimension is x.
            let size = match sizes {
                Some(&[x]) => [x, 1, 1],
                Some(&[y, x]) => [x, y, 1],
                Some(&[z, y, x]) => [x, y, z],
                _ => {
                    return Err("reqd_work_group_size takes one to three positive integers");
                }
            };
            *attributes.work_group_size.get_or_insert(size) == size
        }
        AttributeName::ReqdSubGroupSize => {
            let Some(&[size]) = sizes else {
                return Err("reqd_sub_group_size takes one positive integer");
            };
            *attributes.sub_group_size.get_or_insert(size) == size
        }
        AttributeName::DeviceHas => {
            for aspect in numbers.ok_or("device_has takes values of sycl::aspect")? {
                if !attributes.aspects.contains(&aspect) {
                    attributes.aspects.push(aspect);
                }
            }
            true
        }
        AttributeName::KernelArgsRestrict => {
            attributes.args_restrict = true;
            true
        }
    };
    if agrees { Ok(()) } else { Err("this attribute conflicts with an earlier one of the kernel") }
}

/// The error message, with a note for each call that leads to it.
pub fn describe_mistake(mistake: &Mistake) -> Diagnostic {
    let mut message = headline(mistake);
    if let Some(library) = &mistake.library {
        message = format!("{message} (reached through '{library}')");
    }
    let mut diagnostic = Diagnostic::new(&mistake.position, message);
    for call in &mistake.calls {
        diagnostic = diagnostic.note(&call.position, format!("'{}' is called here", call.callee));
    }
    match &mistake.kernel {
        Some(kernel) if *kernel != mistake.position => diagnostic.note(kernel, "in this kernel"),
        _ => diagnostic,
    }
}

fn headline(mistake: &Mistake) -> String {
    let Mistake { subject, type_name, .. } = mistake;
    match mistake.what {
        MistakeKind::ReferenceCapture => {
            format!("kernel captures '{subject}' by reference; capture it by value")
        }
        MistakeKind::ReferenceMember => format!(
            "kernel argument '{subject}' is a reference ('{type_name}'); \
             hold a value, or a pointer to device memory"
        ),
        MistakeKind::ImplicitThis => {
            let inside = subject.strip_suffix(".this").map(|lambda| format!(" in '{lambda}'"));
            format!(
                "kernel implicitly captures 'this'{}, which points to the host's object; \
                 copy the members that it uses to local variables, or capture '*this'",
                inside.unwrap_or_default()
            )
        }
        MistakeKind::NotCopyable => {
            let what = match subject.as_str() {
                "" => "the kernel object".to_owned(),
                path => format!("kernel argument '{path}'"),
            };
            format!(
                "{what} has type '{type_name}', which is not device copyable; pass a pointer or an \
                 accessor, or specialise sycl::is_device_copyable if copying its bytes is right"
            )
        }
        MistakeKind::Throw => "device code cannot 'throw'".into(),
        MistakeKind::Allocation => {
            "device code cannot allocate or free with 'new' or 'delete'".into()
        }
        MistakeKind::MutableGlobal => format!(
            "device code cannot use the mutable global or static variable '{subject}'; \
             make it constexpr, or capture a copy"
        ),
        MistakeKind::DynamicGlobal => format!(
            "device code cannot use '{subject}', which has no constant initialiser in this file; \
             make it constexpr, or capture a copy"
        ),
        MistakeKind::VirtualCall => {
            format!("device code cannot call the virtual function '{subject}'")
        }
        MistakeKind::IndirectCall => {
            "device code cannot call through a function pointer; use a lambda or a functor".into()
        }
        MistakeKind::DispatchedCall => format!(
            "device code cannot call '{subject}', whose version the host chooses as it starts; \
             call a plain function"
        ),
        MistakeKind::Rtti => "device code cannot use 'typeid' or 'dynamic_cast'".into(),
        MistakeKind::Assembly => "device code cannot hold inline assembly".into(),
        MistakeKind::Undefined => format!(
            "device code calls '{subject}', which has no device definition in this file; \
             if another file defines it, declare it SYCL_EXTERNAL in both"
        ),
    }
}
