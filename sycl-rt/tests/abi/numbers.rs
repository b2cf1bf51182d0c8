//! Enumerators and constants, which become assertions that clang checks against the headers.

use crate::declarations::number;
use crate::read;
use syn::{Expr, Item, Lit};
use test_support::{Run, checkout, llvm_tool, tempdir};

/// A source, an item in it, and how C++ spells each of its names.
const ITEMS: [(&str, &str, &str); 9] = [
    ("kernel-desc/src/descriptor.rs", "ParamKind", "sycl::detail::kernel_param_kind_t::kind_*"),
    ("sycl-rt/src/error.rs", "Errc", "sycl::errc::*"),
    ("sycl-rt/src/device.rs", "ASPECTS", "sycl::aspect::*"),
    ("sycl-rt/src/property.rs", "Property", "sycl::detail::*_flag"),
    ("sycl-rt/src/graph/node.rs", "NodeType", "sycl::ext::oneapi::experimental::node_type::*"),
    ("sycl-rt/src/graph/modifiable.rs", "Relation", "OLSYCL_NODES_*"),
    ("sycl-rt/src/buffer/mod.rs", "SourceKind", "OLSYCL_BUFFER_*"),
    ("sycl-rt/src/buffer/mod.rs", "PLACEHOLDER", "OLSYCL_HANDLE_*"),
    ("sycl-rt/src/buffer/mod.rs", "NO_INIT", "OLSYCL_HANDLE_*"),
];

fn snake_case(name: &str) -> String {
    let words = name.chars().flat_map(|c| c.is_uppercase().then_some('_').into_iter().chain([c]));
    words.skip(1).collect::<String>().to_lowercase()
}

/// The numbers that `item` names, if it is the one `wanted`.
fn numbers(item: &Item, wanted: &str) -> Option<Vec<(String, usize)>> {
    Some(match item {
        Item::Enum(it) if it.ident == wanted => {
            let mut next = 0;
            let variants = it.variants.iter().map(|variant| {
                let value = variant.discriminant.as_ref().map_or(next, |(_, value)| number(value));
                next = value + 1;
                (snake_case(&variant.ident.to_string()), value)
            });
            variants.collect()
        }
        Item::Const(it) if it.ident == wanted => match &*it.expr {
            Expr::Array(names) => names.elems.iter().map(text).zip(0..).collect(),
            value => vec![(wanted.into(), number(value))],
        },
        _ => return None,
    })
}

fn text(expression: &Expr) -> String {
    let Expr::Lit(syn::ExprLit { lit: Lit::Str(text), .. }) = expression else {
        panic!("expected a plain string");
    };
    text.value()
}

#[test]
fn numbers_match_the_headers() {
    let mut source =
        "#include <sycl/ext/oneapi/experimental/graph.hpp>\n#include <sycl/detail/kernel_desc.hpp>\n".to_owned();
    for (file, wanted, pattern) in ITEMS {
        let items = syn::parse_file(&read(file)).unwrap().items;
        let numbers = items.iter().find_map(|item| numbers(item, wanted));
        for (name, value) in numbers.unwrap_or_else(|| panic!("{file} has no {wanted}")) {
            let name = if pattern.starts_with("OLSYCL") { name.to_uppercase() } else { name };
            source += &format!("static_assert(int({}) == {value});\n", pattern.replace('*', &name));
        }
    }
    let folder = tempdir().unwrap();
    std::fs::write(folder.path().join("numbers.cpp"), source).unwrap();
    let mut clang = llvm_tool("clang++");
    clang.current_dir(&folder).args(["-fsyntax-only", "numbers.cpp", "-I"]);
    clang.arg(checkout().join("include")).succeeds();
}
