//! Puts a device image into an object file, by writing C++ that the host pass compiles.

use crate::report::DeviceGlobal;
use device_image::{Image, SECTION, SourceLines};
use std::fmt::Write;
use std::os::unix::ffi::OsStrExt;

/// What the host pass reads before the source: the descriptors, then the image and its registration.
pub fn host_prelude(integration_header: &str, image: &Image, globals: &[DeviceGlobal]) -> String {
    let mut linkage = String::new();
    // The host never calls device functions, so the linker would not look for them. These marker
    // symbols make it take their objects from archives, and report a missing one.
    let marker = |function: &str| literal(format!("{function}.sycl_external").as_bytes());
    for (index, function) in image.exports.iter().enumerate() {
        let _ = writeln!(
            linkage,
            "extern const char export{index} __asm__({});\n\
             __attribute__((weak, visibility(\"default\"))) const char export{index} = 0;",
            marker(function)
        );
    }
    for (index, function) in image.imports.iter().enumerate() {
        let _ = writeln!(
            linkage,
            "extern const char import{index} __asm__({}) __attribute__((visibility(\"default\")));\n\
             __attribute__((used, retain)) static const char *const need{index} = &import{index};",
            marker(function)
        );
    }
    let mut upgrade = String::new();
    if !image.imports.is_empty() {
        let finished = finished_symbol(image);
        let _ = writeln!(linkage, "extern \"C\" {FINISHED} __attribute__((weak)) {finished};");
        upgrade = format!("if (&{finished}) image = {finished};");
    }
    let has_globals = !globals.is_empty();
    let mut register_globals = String::new();
    if has_globals {
        linkage += &table_of(globals);
        register_globals = format!("olsycl_register_globals(&image, globals, {});", globals.len());
    }
    let bytes = image.to_bytes();
    format!(
        r#"#pragma clang system_header
#line 1 "<olsycl>"
{integration_header}
#include <sycl/detail/kernel_entry.hpp>
namespace __olsycl_object {{
{linkage}
{}
static olsycl_image image = {{bytes, {}, nullptr}};
__attribute__((constructor(101))) static void load() {{ {upgrade} olsycl_register_image(&image); {register_globals} }}
__attribute__((destructor(101))) static void unload() {{ olsycl_unregister_image(&image); }}
}}
template <class Name> struct sycl::detail::object_image<Name, void> {{
  static constexpr olsycl_image *address = &__olsycl_object::image;
  static constexpr bool has_globals = {has_globals};
}};
"#,
        array("bytes", &bytes),
        bytes.len()
    )
}

/// The source declares the variables later, so they are named by their symbols.
fn table_of(globals: &[DeviceGlobal]) -> String {
    let (mut declarations, mut rows) = (String::new(), String::new());
    for (index, DeviceGlobal { id, symbol, size, align, is_used, .. }) in globals.iter().enumerate()
    {
        let [id, symbol] = [id, symbol].map(|text| literal(text.as_bytes()));
        let weak = if *is_used { "" } else { "__attribute__((weak))" };
        let _ = writeln!(declarations, "extern char global{index} __asm__({symbol}) {weak};");
        let _ = write!(rows, "{{{id}, &global{index}, {size}, {align}}},");
    }
    format!("{declarations}static const olsycl_global globals[] = {{{rows}}};\n")
}

const FINISHED: &str = "__attribute__((visibility(\"hidden\"))) const olsycl_image";

/// A source that gives objects their finished images, once the link has found their imports.
pub fn finished_images(images: &[Image]) -> String {
    let mut source = String::from("#include <sycl/detail/kernel_abi.h>\n");
    for (index, image) in images.iter().enumerate() {
        let (name, bytes) = (format!("bytes{index}"), image.to_bytes());
        let _ = writeln!(
            source,
            "{}\nextern \"C\" {FINISHED} {} = {{{name}, {}, nullptr}};",
            array(&name, &bytes),
            finished_symbol(image),
            bytes.len()
        );
    }
    source
}

pub fn finished_symbol(image: &Image) -> String {
    format!("olsycl_finished_{:032x}", xxhash_rust::xxh3::xxh3_128(&image.ir))
}

fn array(name: &str, bytes: &[u8]) -> String {
    format!(
        "__attribute__((section(\"{SECTION}\"), used, retain, aligned(8))) \
         static const char {name}[] = {};",
        literal(bytes)
    )
}

/// A string literal, which clang reads far faster than a list of numbers.
fn literal(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(4 * bytes.len() + 2);
    text.push('"');
    for &byte in bytes {
        if byte.is_ascii_alphanumeric() || byte == b'_' {
            text.push(byte.into());
        } else {
            text.push('\\');
            text.extend([6, 3, 0].map(|shift| char::from(b'0' + (byte >> shift & 7))));
        }
    }
    text.push('"');
    text
}

/// A host function that never runs, with an instruction at each of device code's `lines`.
///
/// Kernels are loaded late. Until then a debugger would refuse a breakpoint in one, or move it to
/// the next line of host code and stop there.
pub fn breakpoint_anchors(lines: &SourceLines) -> String {
    if lines.is_empty() {
        return String::new();
    }
    let mut source = String::from(
        "__attribute__((used, retain, no_profile_instrument_function))\n\
         static void __olsycl_device_lines() {\n",
    );
    for (file, numbers) in lines {
        let file = literal(file.as_os_str().as_bytes());
        for number in numbers {
            let _ = writeln!(source, "#line {number} {file}\n__asm__ volatile(\"nop\");");
        }
    }
    source + "#line 1 \"<olsycl>\"\n}\n"
}
