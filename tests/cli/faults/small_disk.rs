//! A file system that a test can really fill.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

use crate::support::{Ran, assert_has};

const ROOM: &str = "OKSTRA_TEST_ROOM";

/// Runs the calling test again, in a mount namespace where the temporary folder is a disk of 4 MiB.
pub fn with<Test: FnOnce()>(test: Test) {
    if std::env::var_os(ROOM).is_some() {
        return test();
    }
    let name = std::any::type_name::<Test>().trim_start_matches("cli::").trim_end_matches("::{{closure}}");
    let (disk, room) = (TempDir::new().unwrap(), TempDir::new().unwrap());
    let mut bwrap = Command::new("bwrap");
    bwrap
        .args(["--die-with-parent", "--dev-bind", "/", "/", "--size", "4194304", "--tmpfs"])
        .arg(disk.path());
    bwrap.arg("--tmpfs").arg(room.path()).env("TMPDIR", disk.path()).env(ROOM, room.path());
    bwrap.arg(std::env::current_exe().unwrap()).args(["--exact", name, "--nocapture"]);
    let ran = Ran::from(bwrap.output().expect("bwrap is missing: run scripts/setup"));
    assert!(ran.status == 0, "{}", ran.stderr);
    assert_has(&ran.stdout, &["1 passed"]);
    eprint!("{}", ran.stderr);
}

/// A folder on another disk, which is never full.
pub fn room() -> PathBuf {
    std::env::var_os(ROOM).unwrap().into()
}

/// Runs `work` while only so many blocks are free.
pub fn nearly_full<T>(free_blocks: u64, work: impl FnOnce() -> T) -> T {
    let path = std::env::temp_dir().join("ballast");
    let mut ballast = File::create(&path).unwrap();
    assert_eq!(io::copy(&mut io::repeat(0), &mut ballast).unwrap_err().kind(), ErrorKind::StorageFull);
    let block = rustix::fs::fstatvfs(&ballast).unwrap().f_bsize;
    ballast.set_len(ballast.metadata().unwrap().len() - free_blocks * block).unwrap();
    drop(ballast);
    let outcome = work();
    fs::remove_file(path).unwrap();
    outcome
}
