//! A launcher's fields so far, and the statements that pack them.

use crate::names::NameScope;
use crate::types::{RustField, RustType};

pub struct Packing {
    pub scope: NameScope,
    pub fields: Vec<RustField>,
    pub statements: Vec<String>,
}

impl Packing {
    pub fn new() -> Self {
        Self { scope: NameScope::new(), fields: Vec::new(), statements: Vec::new() }
    }

    /// Adds a field, and gives the expression for it.
    pub fn add_field(&mut self, name: &str, rust: RustType, about: String) -> String {
        let name = self.scope.take_field(name);
        self.fields.push(RustField { name: name.clone(), offset: 0, rust, about });
        format!("self.{name}")
    }

    pub fn pack(&mut self, value: &str, offset: u32) {
        self.statements.push(format!("::olsycl::Argument::pack({value}, {offset}, _packer)?;"));
    }
}
