//! The Offload runtime: a validating core over one back end per device kind.
