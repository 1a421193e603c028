//! The packages, and the ways to install them. The tests are in Python, as the packer is, and get the binary from here.
#![cfg(target_os = "linux")]

use std::process::Command;

fn passes(module: &str) {
    let output = Command::new("python3")
        .args(["-B", "-m", "unittest", "--verbose", module])
        .current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/packages"))
        .env("PYTHONPATH", concat!(env!("CARGO_MANIFEST_DIR"), "/scripts"))
        .env("OKSTRA_BINARY", env!("CARGO_BIN_EXE_okstra"))
        // A debug binary is large, and takes seconds to compress.
        .env("OKSTRA_PACK_LEVEL", "0")
        .output()
        .expect("install Python 3.11 or later for these tests");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
fn a_package_claims_only_what_its_binary_can_do() {
    passes("test_platforms");
}

#[test]
fn the_npm_launcher_becomes_the_binary_of_its_own_release() {
    passes("test_launcher");
}

#[test]
fn each_package_installs_and_builds_a_stage() {
    passes("test_installing");
}

#[test]
fn the_recipe_for_ci_runs_as_it_is_printed() {
    passes("test_recipe");
}
