//! The one description of the Offload API, and what is generated from it.
