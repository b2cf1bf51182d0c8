//! C++'s enums. Each becomes a struct around its integer, since C++ lets it hold any value.

use crate::names::{ALLOW, NameScope};
use kernel_desc::{Enumerator, Type};

/// The items for `cxx`, which is called `name` and is stored as `integer`.
pub fn definition(cxx: &Type, name: &str, integer: &str) -> String {
    let (mut scope, mut constants, mut arms) = (NameScope::new(), String::new(), String::new());
    let is_number =
        |it: &&Enumerator| it.value.parse::<i128>().is_ok() || it.value.parse::<u128>().is_ok();
    for Enumerator { name, value } in cxx.enumerators.iter().filter(is_number) {
        let (constant, about) = (scope.take_field(name), format!("`{name}`"));
        constants +=
            &format!("    #[doc = {about:?}]\n    pub const {constant}: Self = Self({value});\n");
        arms += &format!("            {value} => f.write_str({name:?}),\n");
    }
    format!(
        r#"#[doc = {about:?}]
{ALLOW}
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, ::olsycl::Plain)]
#[repr(transparent)]
pub struct {name}(pub {integer});

{ALLOW}
impl {name} {{
{constants}}}

{ALLOW}
impl ::core::fmt::Debug for {name} {{
    fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {{
        match self.0 {{
{arms}            _ => f.debug_tuple({name:?}).field(&self.0).finish(),
        }}
    }}
}}

"#,
        about = format!("C++'s `{}`. It may also hold a value that has no name.", cxx.name),
    )
}
