//! The install under CMake, make, pkg-config, clangd and MPI.

mod cmake;
mod compat;
mod editors;
mod headers;
mod makefile;
mod mpi;
mod workspace;
