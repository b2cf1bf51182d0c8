fn main() {
    olsycl_build::Build::new()
        .file("kernels/solver.cpp")
        .targets("cpu,cuda,hip:gfx90a,hip:gfx942")
        .compile("kernels");
}
