//! The install under CMake, make, pkg-config, clangd, MPI and oneDPL.

mod cmake;
mod compat;
mod editors;
mod headers;
mod makefile;
mod mpi;
mod onedpl;
mod workspace;
