//! The SYCL runtime behind the C++ headers.
