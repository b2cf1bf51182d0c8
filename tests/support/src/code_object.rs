//! Holds an AMD code object against the image that it was compiled from.

use device_image::amd::CodeObject;
use device_image::{Code, CompiledKernel, Image, MIN_GPU_SUB_GROUP, Target};
use kernel_desc::{ArgKind, Plan, Signature};
use object::{Object, ObjectSymbol};
use std::ops::Range;

/// Fails the test unless `code` has no undefined symbol, and its metadata puts each kernel's
/// arguments where a launch by the kernel's descriptors does.
pub fn check_code_object(image: &Image, code: &Code) {
    let file = object::File::parse(&*code.bytes).unwrap();
    let undefined = file.dynamic_symbols().find(|symbol| symbol.is_undefined());
    assert_eq!(undefined.map(|symbol| symbol.name()), None);
    let exports = |name: &str| file.dynamic_symbols().any(|symbol| symbol.name() == Ok(name));
    image.globals.iter().for_each(|global| assert!(exports(&global.name), "{}", global.name));

    let metadata = CodeObject::parse(&code.bytes).unwrap();
    assert_eq!(Target::Hip { processor: metadata.processor().into() }, code.target);
    for kernel in &image.kernels {
        let (signature, name) = (&kernel.signature, &kernel.signature.name);
        let compiled = code.kernels.iter().find(|compiled| compiled.name == *name).expect(name);
        let found = metadata.kernel(&compiled.entry).expect(name);
        assert!(exports(&format!("{}.kd", compiled.entry)), "{name} has no kernel descriptor");
        let wanted = signature.attributes.sub_group_size.filter(|size| *size >= MIN_GPU_SUB_GROUP);
        let width = wanted.unwrap_or(u32::MAX).min(found.wavefront_size);
        assert_eq!(compiled.sub_group_size, width, "{name}");
        if let Some(info) = &kernel.info {
            Plan::new(info, signature, None).expect(name);
        }

        let kinds = signature.args.iter().map(|arg| match arg.kind {
            ArgKind::GlobalPointer => "global_buffer",
            ArgKind::Value | ArgKind::LocalPointer => "by_value",
        });
        let kinds = kinds.chain(["by_value"; 3]);
        let wanted: Vec<_> = launch_spans(signature, compiled).into_iter().zip(kinds).collect();
        let given: Vec<_> = found.args().map(|arg| (arg.span(), arg.kind.as_str())).collect();
        assert_eq!(given, wanted, "the arguments of {name}");
    }
}

/// The bytes of each parameter that a launch on a GPU passes.
pub(crate) fn launch_spans(signature: &Signature, compiled: &CompiledKernel) -> Vec<Range<usize>> {
    let starts = (signature.buffer_size().next_multiple_of(8)..).step_by(8);
    let range = starts.take(if compiled.takes_range { 3 } else { 0 });
    signature.arg_spans().chain(range.map(|start| start..start + 8)).collect()
}
