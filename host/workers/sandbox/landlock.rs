//! The kernel's own write rules, which need no program and no privilege.

use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::{io, thread};

use landlock::{
    ABI, AccessFs, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetError, RulesetStatus, Scope,
    path_beneath_rules,
};

/// No terminal is among them: a worker must not type into the user's.
const HARMLESS_DEVICES: [&str; 5] = ["/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom"];

/// Landlock's rules bind a thread and its children for good, so each worker is started from a thread of its own.
pub fn spawn(command: &mut Command, writable: &[PathBuf]) -> io::Result<Child> {
    let confined = || match restrict_this_thread(writable).map_err(io::Error::other)? {
        RulesetStatus::NotEnforced => Err(io::Error::other("this kernel has no Landlock")),
        _ => command.spawn(),
    };
    thread::scope(|scope| scope.spawn(confined).join())
        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

fn restrict_this_thread(writable: &[PathBuf]) -> Result<RulesetStatus, RulesetError> {
    let writes = AccessFs::from_write(ABI::V6);
    let granted = writable.iter().map(PathBuf::as_path).chain(HARMLESS_DEVICES.map(Path::new));
    let rules = Ruleset::default().handle_access(writes)?.scope(Scope::Signal)?.create()?;
    Ok(rules.add_rules(path_beneath_rules(granted, writes))?.restrict_self()?.ruleset)
}
