//! Builds the guest as a component and precompiles it, so that a command starts in milliseconds.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, anyhow, ensure};

#[path = "host/runtime/settings.rs"]
mod settings;

const GUEST_TARGET: &str = "wasm32-wasip2";

fn main() -> Result<()> {
    for input in ["guest/src", "guest/Cargo.toml", "wit", "Cargo.lock"] {
        println!("cargo::rerun-if-changed={input}");
    }
    let out = PathBuf::from(env::var("OUT_DIR")?);
    require_guest_target()?;
    let component = fs::read(build_guest(&out)?)?;

    let mut config = settings::engine_config();
    // Naming the target keeps this machine's CPU features out of a binary that may run on another.
    let precompiled = (config.target(&env::var("TARGET")?))
        .and_then(|config| wasmtime::Engine::new(config)?.precompile_component(&component))
        .map_err(|cause| anyhow!("the component did not compile: {cause:?}"))?;
    fs::write(out.join("okstra-discussion.wasm"), component)?;
    fs::write(out.join("okstra-discussion.cwasm"), precompiled)?;
    Ok(())
}

fn require_guest_target() -> Result<()> {
    let query = ["--print", "target-libdir", "--target", GUEST_TARGET];
    let libraries = String::from_utf8(Command::new(env::var("RUSTC")?).args(query).output()?.stdout)?;
    ensure!(
        Path::new(libraries.trim()).is_dir(),
        "Rust's {GUEST_TARGET} target is missing. Run: rustup target add {GUEST_TARGET}"
    );
    Ok(())
}

fn build_guest(out: &Path) -> Result<PathBuf> {
    let profile = if env::var("PROFILE")? == "release" { "component" } else { "component-dev" };
    // The outer cargo holds the lock of its own folders, so the inner one needs others.
    let target_folder = out.join("guest");
    let build_folder = env::var_os("OKSTRA_GUEST_BUILD_DIR").map_or(target_folder.clone(), PathBuf::from);
    let status = Command::new(env::var("CARGO")?)
        .args(["build", "--package", "okstra-discussion", "--target", GUEST_TARGET, "--profile", profile])
        .env("CARGO_TARGET_DIR", &target_folder)
        .env("CARGO_BUILD_BUILD_DIR", build_folder)
        .env("CARGO_ENCODED_RUSTFLAGS", "-Ctarget-feature=+simd128")
        .env_remove("RUSTFLAGS")
        .env_remove("RUSTC_WORKSPACE_WRAPPER")
        .env_remove("CLIPPY_ARGS")
        .status()
        .context("cannot start cargo for the guest")?;
    ensure!(status.success(), "the guest did not build");
    Ok(target_folder.join(GUEST_TARGET).join(profile).join("okstra_discussion.wasm"))
}
