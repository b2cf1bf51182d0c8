//! Specialization constants, which become fields, and `device_global`s, which become statics.

use crate::images::Kernel;
use crate::names::{ALLOW, last_scope, upper_snake};
use crate::packing::Packing;
use crate::types::{Definitions, Holds, RustType, TypeTranslator};
use kernel_desc::{KernelInfo, Shape, SpecConstant, TypeId, Variable, readable_name};
use std::collections::HashMap;

pub fn add_constants(
    kernel: &KernelInfo,
    definitions: &mut Definitions,
    packing: &mut Packing,
) -> Result<(), String> {
    let is_constant = |it: &&Variable| SpecConstant::device_global(&it.id).is_none();
    for constant in kernel.variables.iter().filter(is_constant) {
        let name = short_name(constant);
        let value = TypeTranslator::new(&constant.layout, definitions).plain(root(constant)?, name);
        let rust = RustType::new(format!("::core::option::Option<{value}>"), Holds::Data);
        let about =
            format!("The specialization constant `{}`, or `None` for its default.", constant.name);
        let field = packing.add_field(name, rust, about);
        packing.statements.push(format!("_packer.constant({:?}, {field});", constant.id));
    }
    Ok(())
}

/// The `device_global` variables of a module.
pub struct Globals<'a> {
    /// By ID, each as the kernel that knows most of it has it.
    described: HashMap<&'a str, &'a Variable>,
    /// By ID, the names of the statics so far.
    defined: HashMap<&'a str, String>,
}

impl<'a> Globals<'a> {
    pub fn new(kernels: impl Iterator<Item = &'a Kernel>) -> Self {
        let mut all: Vec<_> = kernels.flat_map(|kernel| &kernel.info.variables).collect();
        all.sort_by_key(|variable| variable.initial.is_some());
        let described = all.into_iter().map(|variable| (&*variable.id, variable)).collect();
        Self { described, defined: HashMap::new() }
    }

    /// The name of the static for the variable with this ID.
    pub fn define(&mut self, id: &str, definitions: &mut Definitions) -> Result<String, String> {
        if let Some(name) = self.defined.get(id) {
            return Ok(name.clone());
        }
        let known = self.described.get(id).and_then(|it| Some((*it, it.initial.as_ref()?)));
        let (variable, hex) = known.ok_or_else(|| {
            format!(
                "uses the device_global `{}`, whose initial value is unknown; define it in a file \
                 with a kernel that uses it, as a constant without addresses of at most 1 MiB",
                readable_name(SpecConstant::device_global(id).unwrap_or(id))
            )
        })?;
        let (root, short) = (root(variable)?, short_name(variable));
        let (element, len) = match variable.layout.types[root].shape {
            Shape::Array { element, count } => (element, count),
            _ => (root, 1),
        };
        let element = TypeTranslator::new(&variable.layout, definitions).plain(element, short);
        let name = definitions.scope.take_first(&[short, &variable.name].map(upper_snake), "_");
        let digits: Vec<_> = hex.chars().filter(char::is_ascii_hexdigit).collect();
        let initial: String =
            digits.as_chunks().0.iter().map(|[high, low]| format!("\\x{high}{low}")).collect();
        definitions.source += &format!(
            "#[doc = {about:?}]\n{ALLOW}\n\
             // SAFETY: these are the compiler's own bytes.\n\
             pub static {name}: ::olsycl::DeviceGlobal<{element}> =\n    \
             unsafe {{ ::olsycl::DeviceGlobal::new({id:?}, {len}, b\"{initial}\", {}) }};\n\n",
            variable.read_only,
            about = format!("The `device_global` `{}`, of length {len}.", variable.name),
        );
        self.defined.insert(&variable.id, name.clone());
        Ok(name)
    }
}

fn root(variable: &Variable) -> Result<TypeId, String> {
    variable.layout.check().map_err(|error| format!("cannot be read: {error}"))
}

fn short_name(variable: &Variable) -> &str {
    last_scope(&variable.name)
}
