//! Reads Kernel-model SPIR-V and translates it into portable IR.
