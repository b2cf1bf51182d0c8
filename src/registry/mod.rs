//! Registries: sets of kernels with their descriptors.
//!
//! A program that only reads and writes registries needs just the `kernel-desc` and
//! `integration-header` crates, which these types come from.

pub(crate) mod derived;

pub use derived::derived;
pub use kernel_desc::{
    KernelInfo, Param, ParamDesc, ParamKind, Registry, RegistryError, kernel_param_desc_t,
};

use crate::{Error, Result};

/// Reads an integration header, olsycl's or DPC++'s, or a registry in JSON.
///
/// ```
/// let registry = olsycl::registry::parse(
///     r#"{"format": 1, "kernels": [
///         {"name": "clear", "params": [{"kind": "pointer", "info": 8, "offset": 0}]}
///     ]}"#,
/// )?;
/// assert_eq!(registry.kernels()[0].name, "clear");
/// # Ok::<(), olsycl::Error>(())
/// ```
pub fn parse(text: &str) -> Result<Registry> {
    integration_header::read_either(text).map_err(Error::program)
}

/// Writes `registry` as an integration header, for C++ to include.
///
/// ```
/// #[derive(olsycl::KernelObject)]
/// #[repr(C)]
/// struct Count {
///     limit: u32,
/// }
///
/// let header = olsycl::registry::to_header(olsycl::registry::derived()?);
/// assert!(header.contains(r#"{ kernel_param_kind_t::kind_std_layout, 4, 0 }, // "limit""#));
/// # Ok::<(), olsycl::Error>(())
/// ```
pub fn to_header(registry: &Registry) -> String {
    integration_header::write_registry(registry)
}
