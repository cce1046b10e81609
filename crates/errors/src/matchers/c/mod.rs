//! C and C++: compilers, linkers, sanitizers and aborts.

pub(super) mod abort;
pub(super) mod cmake;
pub(super) mod compiler;
pub(super) mod gtest;
pub(super) mod linker;
pub(super) mod sanitizer;
pub(super) mod valgrind;
