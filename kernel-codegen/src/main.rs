//! The code generator, run as a helper process.

fn main() {}
