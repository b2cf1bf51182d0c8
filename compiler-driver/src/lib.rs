//! The olsycl++ compiler driver.
