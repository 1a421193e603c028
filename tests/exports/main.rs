//! Exports, checked by the tools that read them. `install.sh` installs those.

mod formats;
mod formatted;
mod formatted_store;
mod places;
#[allow(dead_code, reason = "the tests of the release use the rest")]
#[path = "../released/release.rs"]
mod release;
mod spec_kit;
#[allow(dead_code, reason = "the command tests use the rest")]
#[path = "../cli/support.rs"]
mod support;
mod tracking;

use std::path::{Path, PathBuf};

use serde_json::Value;
use support::{Ran, Shop, column};

const FORMATS: [&str; 3] = ["openspec", "speckit", "madr"];

/// A file of an installed package. Without the package the test fails.
fn installed(path: &str) -> PathBuf {
    let default = || Path::new(env!("CARGO_MANIFEST_DIR")).join("target/validators");
    let folder = std::env::var_os("OKSTRA_TEST_VALIDATORS").map_or_else(default, PathBuf::from);
    folder.join(path).canonicalize().expect("the validators are not installed: run tests/exports/install.sh")
}

/// Runs a script of an installed package in the project.
fn node(shop: &Shop, script: &str, line: &str) -> Ran {
    let script = installed(&format!("node_modules/{script}"));
    let mut node = shop.program(which::which("node").expect("the export tests need Node.js"));
    node.arg(script).args(shlex::split(line).unwrap()).env("OPENSPEC_TELEMETRY", "0").env("CI", "true");
    node.output().unwrap().into()
}

fn openspec(shop: &Shop, line: &str) -> Ran {
    node(shop, "@fission-ai/openspec/bin/openspec.js", line)
}

/// The paths of an export, its lead file first.
#[track_caller]
fn export(shop: &Shop, flags: &str) -> Vec<String> {
    serde_json::from_value(shop.ok(&format!("discussion export {flags}"))["paths"].take()).unwrap()
}

fn states(shop: &Shop) -> Value {
    column(&shop.ok("discussion links")["links"], "state")
}

fn published() -> Shop {
    let shop = Shop::drafted();
    shop.publish();
    shop
}
