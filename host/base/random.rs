//! Random names, for files and entries that must not collide with those of another process or machine.

use super::error::{Error, Result};

/// Returns 16 hex digits from the operating system's source of randomness.
pub fn random_hex() -> Result<String> {
    let number = getrandom::u64()
        .map_err(|cause| Error::new("io", format!("Cannot get a random number: {cause}.")))?;
    Ok(format!("{number:016x}"))
}
