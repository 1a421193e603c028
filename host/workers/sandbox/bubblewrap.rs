//! A read-only view of the machine, in a process namespace that ends with the worker.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

pub fn prefix(program: &Path, project: &Path, writable: &[PathBuf]) -> Vec<OsString> {
    let mut words = vec![program.into()];
    words.extend(["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"].map(OsString::from));
    // Without a session of its own, a worker could type into the user's terminal.
    words.extend(["--unshare-pid", "--die-with-parent", "--new-session"].map(OsString::from));
    if rustix::process::geteuid().is_root() {
        // Root would keep the right to mount everything writable again. It still needs to read other
        // users' files, and Codex needs SETFCAP to map root into its own sandbox.
        let rights = ["--cap-drop", "ALL", "--cap-add", "CAP_DAC_OVERRIDE", "--cap-add", "CAP_SETFCAP"];
        words.extend(rights.map(OsString::from));
    }
    // The fresh `/dev` would hide a project in `/dev/shm`.
    if project.starts_with("/dev") {
        words.extend(["--ro-bind".into(), project.into(), project.into()]);
    }
    for path in writable {
        words.extend(["--dev-bind".into(), path.into(), path.into()]);
    }
    words.push("--".into());
    words
}

pub fn hide(prefix: &mut Vec<OsString>, files: &[PathBuf]) {
    let end_of_options = prefix.len() - 1;
    let covers = files.iter().flat_map(|file| ["--ro-bind".into(), "/dev/null".into(), file.into()]);
    prefix.splice(end_of_options..end_of_options, covers);
}
