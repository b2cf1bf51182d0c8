//! Links an object into a shared object.
//!
//! Starting lld takes longer than compiling a small kernel. So CPU code is linked here, by
//! [`objects`] and [`output`], wherever [`x86_64`] knows its relocations. lld links the rest.

mod host;
mod lld;
mod objects;
mod output;
mod tables;
mod x86_64;

pub use lld::Linker;

use crate::error::Error;

/// Links CPU code against the host's libraries.
pub fn for_host(object: &[u8]) -> Result<Vec<u8>, Error> {
    match objects::Object::parse(object).and_then(|object| output::link(&object)) {
        Some(linked) => Ok(linked),
        // If the object is at fault, lld also says why.
        None => Linker::start(&host::libraries())?.link(object),
    }
}
