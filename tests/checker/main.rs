//! `OLSYCL_CHECK=all` on faulty programs, and on correct ones that resemble them.

mod cases;
mod other_apis;
