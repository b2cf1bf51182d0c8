//! The `olsycl` command.

fn main() {}
