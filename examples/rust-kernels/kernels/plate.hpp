// This comes out in Rust as a #[repr(C)] struct of the same name.
#pragma once

// A square plate whose edge is kept at a temperature of zero.
struct Plate {
  // The number of cells along each side.
  int side;
  // The share of its heat that each cell loses to the air.
  double loss;
};
