//! What each release stored, answered and offered, held against the binary and the library of today.
//!
//! `record.sh` writes a release's folder in `frozen/`. The released WIT is pinned by `host/runtime/tests/contract.rs`.

mod answers;
mod flags;
mod library;
mod mcp;
mod release;
mod store;
#[allow(dead_code, reason = "the command-line tests use the rest")]
#[path = "../cli/support.rs"]
mod support;
mod writing;
