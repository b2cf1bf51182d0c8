//! The cache of compiled code, under a SYCL program. The compiler's tests cover precompiled headers.

mod faults;
mod helper;
mod keys;
mod size;
mod trust;
mod user;
mod versions;
