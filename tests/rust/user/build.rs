use kernel_desc::{Field, KernelInfo, Layout, Shape, Type};
use olsycl_build::Build;

const SAXPY: &str = "../../../examples/rust/saxpy";
const DPCPP: &str = "../../../compiler/driver/tests/dpcpp/stored/usm_scalars";

fn main() {
    Build::new()
        .files(["kernels/types.cpp", "kernels/memory.cpp", "kernels/forms.cpp"])
        .flag("-std=c++20")
        .define("OFFSET", "1000")
        .compile("kernels");

    let (ptx, header) = (format!("{SAXPY}.ptx"), std::env::var("OUT_DIR").unwrap() + "/saxpy.h");
    if std::fs::read_to_string(&header).ok() != Some(saxpy_header()) {
        std::fs::write(&header, saxpy_header()).unwrap();
    }
    Build::new().image_with_registry(&ptx, header).compile("from_header");
    Build::new()
        .image_with_registry(&ptx, format!("{SAXPY}.json"))
        .image_with_registry(format!("{DPCPP}.spv"), format!("{DPCPP}.header"))
        .compile("untyped");
}

fn saxpy_header() -> String {
    let pointer = |name, read_only| {
        let mut pointer = Type::new(name, 8, 8, Shape::Pointer);
        (pointer.pointee, pointer.read_only) = (Some(0), read_only);
        pointer
    };
    let fields =
        vec![Field::new("factor", 0, 0), Field::new("from", 1, 8), Field::new("to", 2, 16)];
    let types = vec![
        Type::new("float", 4, 4, Shape::Scalar),
        pointer("const float *", true),
        pointer("float *", false),
        Type::new("Saxpy", 24, 8, Shape::Record { fields }),
    ];
    let layout = Layout { types };
    let mut kernel = KernelInfo::new("_ZTS5Saxpy", layout.params().unwrap());
    kernel.layout = Some(layout);
    integration_header::write(&[kernel])
}
