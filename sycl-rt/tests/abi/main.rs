//! The runtime's functions, structs and numbers are those that the headers declare.

mod declarations;
mod numbers;

use declarations::{Bound, Declarations};
use std::collections::BTreeSet;
use std::fs;
use syn::{FnArg, Item, ReturnType, Signature};
use test_support::{checkout, llvm};

/// Structs that cross behind `void *`, so that no signature pairs them.
const UNTYPED: [(&str, &str); 3] = [
    ("ErrorList", "olsycl_error_list"),
    ("Object<Exception>", "olsycl_exception"),
    ("kernel_param_desc_t", "sycl_detail_kernel_param_desc_t"),
];

fn read(file: &str) -> String {
    fs::read_to_string(checkout().join(file)).unwrap()
}

/// The runtime's declarations, after `edit` of each source.
fn rust(edit: impl Fn(String) -> String) -> Declarations {
    let mut declarations = Declarations::default();
    for file in toolchain::files_under(&checkout().join("sycl-rt/src")).unwrap() {
        declarations.add(&edit(read(&format!("sycl-rt/src/{}", file.display()))));
    }
    declarations.add(&edit(read("kernel-desc/src/descriptor.rs")));
    declarations
}

fn headers() -> Declarations {
    let include = checkout().join("include").display().to_string();
    let own_headers = &format!("{}/lib/clang/{}/include", llvm::BUILD_PREFIX, llvm::MAJOR);
    let bindings = bindgen::builder()
        .header(format!("{include}/sycl/detail/runtime_abi.h"))
        .header(format!("{include}/sycl/detail/kernel_desc.hpp"))
        .clang_args(["-xc++", "-std=c++17", "-I", &include, "-I", own_headers])
        .detect_include_paths(false)
        .allowlist_item("olsycl_.*|.*kernel_param_desc_t")
        .formatter(bindgen::Formatter::None)
        .generate();
    let mut declarations = Declarations::default();
    declarations.add(&bindings.unwrap().to_string());
    declarations
}

struct Comparison<'a> {
    rust: &'a Declarations,
    c: &'a Declarations,
    faults: Vec<String>,
    /// The C structs that have been compared.
    seen: BTreeSet<String>,
}

impl<'a> Comparison<'a> {
    fn of(rust: &'a Declarations, c: &'a Declarations) -> Self {
        let mut comparison = Self { rust, c, faults: Vec::new(), seen: BTreeSet::new() };
        for name in BTreeSet::from_iter(rust.functions.keys().chain(c.functions.keys())) {
            match [rust, c].map(|side| side.functions.get(name).map(types)) {
                [Some(ours), Some(theirs)] if ours.len() == theirs.len() => {
                    for (index, (ours, theirs)) in ours.iter().zip(&theirs).enumerate() {
                        comparison.compare(&format!("{name} #{index}"), ours, theirs, false);
                    }
                }
                _ => comparison.faults.push(format!("{name} is missing or has other parameters")),
            }
        }
        for (ours, theirs) in UNTYPED {
            comparison.compare(theirs, &Bound::named(ours), &Bound::named(theirs), false);
        }
        comparison
    }

    /// Behind a pointer, the runtime may keep more after what C sees.
    fn compare(&mut self, place: &str, ours: &Bound, theirs: &Bound, is_pointee: bool) {
        let (our_layout, their_layout) = (self.rust.layout(ours), self.c.layout(theirs));
        let (our_count, their_count) = (our_layout.scalars.len(), their_layout.scalars.len());
        let is_opaque = their_count == 0 || their_layout.is_cut_short;
        if is_pointee && is_opaque {
            return;
        }
        let whole = theirs.name();
        self.seen.extend(whole.clone());
        let is_start = is_pointee && (our_layout.is_cut_short || is_object(theirs));
        if our_count < their_count || (our_count > their_count && !is_start) {
            return self.faults.push(format!("{place}: {our_count} fields, not {their_count}"));
        }
        for (ours, theirs) in our_layout.scalars.iter().zip(&their_layout.scalars) {
            let place = format!("{place}.{}", theirs.field.as_deref().unwrap_or_default());
            // `value` is whatever a shared object holds.
            let names =
                ours.field.as_ref().filter(|name| *name != "value").zip(theirs.field.as_ref());
            if (ours.offset, ours.size) != (theirs.offset, theirs.size) {
                self.faults.push(format!("{place}: {} bytes at {}", ours.size, ours.offset));
            } else if let Some((name, _)) = names.filter(|(ours, theirs)| ours != theirs) {
                self.faults.push(format!("{place}: the runtime has {name} there"));
            } else if let (Some(ours), Some(theirs)) = (&ours.pointee, &theirs.pointee)
                // A struct may point to its own kind.
                && (whole.is_none() || theirs.name() != whole)
            {
                self.compare(&place, ours, theirs, true);
            }
        }
    }
}

fn is_object(c_type: &Bound) -> bool {
    c_type.name().is_some_and(|name| name == "olsycl_object")
}

/// The result's, then the parameters'.
fn types(signature: &Signature) -> Vec<Bound> {
    let result = match &signature.output {
        ReturnType::Type(_, ty) => Bound((**ty).clone(), None),
        ReturnType::Default => Bound::named("()"),
    };
    let parameters = signature.inputs.iter().map(|parameter| match parameter {
        FnArg::Typed(parameter) => Bound((*parameter.ty).clone(), None),
        FnArg::Receiver(_) => unreachable!("C functions have no `self`"),
    });
    [result].into_iter().chain(parameters).collect()
}

#[test]
fn functions_and_structs_match_the_headers() {
    let (ours, headers) = (rust(|source| source), headers());
    let Comparison { faults, seen, .. } = Comparison::of(&ours, &headers);
    assert_eq!(faults, [""; 0]);
    let structs = headers.types.iter().filter(|(_, item)| matches!(item, Item::Struct(_)));
    let unseen = Vec::from_iter(structs.map(|(name, _)| name).filter(|name| !seen.contains(*name)));
    assert_eq!(unseen, ["olsycl_command"], "only that one is opaque");

    // The comparison notices each kind of slip.
    for (right, wrong, fault) in [
        ("moment: c_int", "moment: u64", "olsycl_event_time #2"),
        ("    moment: c_int,\n", "", "olsycl_event_time is missing or"),
        ("esimd: u32", "esimd: u64", ".esimd: 8 bytes at 32"),
        ("cache_bytes: u64", "spare: u64", ".cache_bytes: the runtime has spare"),
        ("pub offset: i32,", "pub offset: i32, more: i32,", "kernel_param_desc_t: 4 fields"),
    ] {
        let faults = Comparison::of(&rust(|source| source.replace(right, wrong)), &headers).faults;
        assert!(faults.iter().any(|found| found.contains(fault)), "{fault}: {faults:?}");
    }
}
