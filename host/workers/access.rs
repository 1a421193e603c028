//! What the executor and the project's commands have in common: the places that building needs, and no credentials.

use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::places::Places;
use super::sandbox::Protection;
use super::{caches, credentials};

pub struct Access {
    pub writable: Vec<PathBuf>,
    /// These point package managers at a cache that they can write.
    pub variables: Vec<(&'static str, PathBuf)>,
}

impl Access {
    pub fn to_build_in(worktree: &Path, places: &Places, protection: Protection) -> io::Result<Self> {
        let mut access = Self { writable: vec![worktree.canonicalize()?], variables: Vec::new() };
        if protection.is_sandbox() {
            let caches = caches::of_this_machine(places)?;
            access.writable.extend(caches.writable);
            access.variables = caches.variables;
        }
        // Test runners share memory between their processes. bubblewrap gives them a folder of their own for that.
        if protection == Protection::Landlock {
            access.writable.extend(places.writable(Path::new("/dev/shm")).ok());
        }
        Ok(access)
    }
}

/// Removes the variables that lead to the user's repository, forge or build folder.
pub fn withhold_variables(command: &mut Command) {
    // A build folder outside the worktree cannot be written, and would mix this tree's artefacts with the user's.
    command.env_remove("CARGO_TARGET_DIR");
    for (name, _) in std::env::vars_os() {
        if credentials::is_withheld(&name.to_string_lossy()) {
            command.env_remove(name);
        }
    }
}
