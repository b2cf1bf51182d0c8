//! Writes and reads integration headers and footers.
