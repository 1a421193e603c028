//! Builds the guest as a component and precompiles it, so that a command starts in milliseconds.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, anyhow, ensure};
use lzma_rust2::{LzmaOptions, LzmaWriter};

#[path = "host/runtime/settings.rs"]
mod settings;

const GUEST_TARGET: &str = "wasm32-wasip2";
/// `cargo package` drops a folder that holds a `Cargo.toml`, so the guest travels in this folder of symlinks.
const PACKED_GUEST: &str = "packaging/guest";

fn main() -> Result<()> {
    // The host's tests run this program with two files, so that they need no Cranelift of their own.
    if let [_, component, to] = &env::args_os().collect::<Vec<_>>()[..] {
        return Ok(fs::write(to, precompile(&fs::read(component)?)?)?);
    }
    println!("cargo::rustc-env=OKSTRA_PRECOMPILER={}", env::current_exe()?.display());
    println!("cargo::rustc-env=OKSTRA_TARGET={}", env::var("TARGET")?);

    let out = PathBuf::from(env::var("OUT_DIR")?);
    // Clippy makes no binary, and has an `OUT_DIR` of its own, so it need not wait for the component.
    let (packed, precompiled) = if cfg!(clippy) {
        println!("cargo::rerun-if-changed=wit");
        Default::default()
    } else {
        let component = build_component(&out)?;
        (compress(&component)?, precompile(&component)?)
    };
    fs::write(out.join("okstra-discussion.wasm.lzma"), packed)?;
    fs::write(out.join("okstra-discussion.cwasm"), precompiled)?;
    embed_wit(&out)
}

fn build_component(out: &Path) -> Result<Vec<u8>> {
    require_guest_target()?;
    let is_checkout = Path::new("guest/Cargo.toml").exists();
    let guest: &[&str] = if is_checkout { &["guest/src", "guest/Cargo.toml"] } else { &[PACKED_GUEST] };
    for input in guest.iter().chain(&["model", "wit", "Cargo.toml", "Cargo.lock"]) {
        println!("cargo::rerun-if-changed={input}");
    }
    let workspace = if is_checkout { PathBuf::from(".") } else { unpack_guest(out)? };
    Ok(fs::read(build_guest(&workspace, out)?)?)
}

/// Cargo does not tell a build script the name of its profile, so `scripts/build-binary` does.
fn is_packaged() -> bool {
    println!("cargo::rerun-if-env-changed=OKSTRA_PACKAGED");
    env::var_os("OKSTRA_PACKAGED").is_some()
}

/// Only `component export` needs this copy, so it can take the time to unpack it.
fn compress(component: &[u8]) -> Result<Vec<u8>> {
    let options = LzmaOptions::with_preset(if is_packaged() { 6 } else { 0 });
    let mut writer = LzmaWriter::new_use_header(Vec::new(), &options, Some(component.len() as u64))?;
    writer.write_all(component)?;
    Ok(writer.finish()?)
}

fn precompile(component: &[u8]) -> Result<Vec<u8>> {
    // Naming the target keeps this machine's CPU features out of a binary that may run on another.
    (settings::engine_config().target(&env::var("TARGET")?))
        .and_then(|config| wasmtime::Engine::new(config)?.precompile_component(component))
        .map_err(|cause| anyhow!("the component did not compile: {cause:?}"))
}

fn ask_rustc(arguments: &[&str]) -> Result<String> {
    let printed = Command::new(env::var("RUSTC")?).args(arguments).output()?.stdout;
    Ok(String::from_utf8(printed)?.trim().into())
}

fn require_guest_target() -> Result<()> {
    ensure!(
        Path::new(&ask_rustc(&["--print", "target-libdir", "--target", GUEST_TARGET])?).is_dir(),
        "Rust's {GUEST_TARGET} target is missing. Run: rustup target add {GUEST_TARGET}"
    );
    Ok(())
}

/// Lays the guest out as in a checkout, with the same profiles and versions, so that it builds to the same bytes.
fn unpack_guest(out: &Path) -> Result<PathBuf> {
    let (packed, workspace) = (Path::new(PACKED_GUEST), out.join("workspace"));
    if workspace.exists() {
        fs::remove_dir_all(&workspace)?;
    }
    copy_folder(&packed.join("src"), &workspace.join("guest/src"))?;
    for shared in ["model", "wit"] {
        copy_folder(Path::new(shared), &workspace.join(shared))?;
    }
    fs::copy(packed.join("manifest.toml"), workspace.join("guest/Cargo.toml"))?;
    fs::copy(packed.join("workspace.lock"), workspace.join("Cargo.lock"))?;
    let manifest = fs::read_to_string("Cargo.toml.orig")?;
    let profiles = &manifest[manifest.find("\n[profile.").context("Cargo.toml has no profile")?..];
    let members = "[workspace]\nmembers = [\"guest\"]\nresolver = \"3\"\n";
    fs::write(workspace.join("Cargo.toml"), format!("{members}{profiles}"))?;
    Ok(workspace)
}

fn copy_folder(from: &Path, to: &Path) -> Result<()> {
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from).with_context(|| format!("cannot list {}", from.display()))? {
        let entry = entry?;
        if entry.path().is_dir() {
            copy_folder(&entry.path(), &to.join(entry.file_name()))?;
        } else {
            fs::copy(entry.path(), to.join(entry.file_name()))?;
        }
    }
    Ok(())
}

fn build_guest(workspace: &Path, out: &Path) -> Result<PathBuf> {
    // Cranelift turns each bulk copy into bounds checks and a call of the host, so a call of `memcpy` is smaller.
    let mut flags = vec!["-Ctarget-feature=+simd128,-bulk-memory,-bulk-memory-opt".to_string()];
    let is_release = env::var("PROFILE")? == "release";
    if is_release {
        flags.extend(path_remappings()?);
        // Even when it builds for size, LLVM inlines much of what is marked `#[inline]`.
        flags.push("-Cllvm-args=-inlinehint-threshold=30".into());
    }
    let profile = match (is_release, is_packaged()) {
        (false, _) => "component-dev",
        (true, false) => "component",
        (true, true) => "component-packaged",
    };
    // The outer cargo holds the lock of its own folders, so the inner one needs another.
    let target_folder = out.join("guest");
    let status = Command::new(env::var("CARGO")?)
        .args(["rustc", "--package", "okstra-discussion", "--target", GUEST_TARGET, "--profile", profile])
        // If the manifest named this type beside the tests' library, cargo would not optimise at link time.
        .args(["--crate-type", "cdylib"])
        .arg("--manifest-path")
        .arg(workspace.join("Cargo.toml"))
        .env("CARGO_TARGET_DIR", &target_folder)
        .env("CARGO_BUILD_BUILD_DIR", &target_folder)
        .env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f"))
        .env_remove("RUSTFLAGS")
        .env_remove("RUSTC_WORKSPACE_WRAPPER")
        .env_remove("CLIPPY_ARGS")
        .status()
        .context("cannot start cargo for the guest")?;
    ensure!(status.success(), "the guest did not build");
    Ok(target_folder.join(GUEST_TARGET).join(profile).join("okstra_discussion.wasm"))
}

/// Panic messages name source files. Those of the dependencies, and of the standard library where its source is
/// installed, would make the component's bytes depend on the builder's home folder.
fn path_remappings() -> Result<Vec<String>> {
    let remap = |from: &Path, to: &str| format!("--remap-path-prefix={}={to}", from.display());
    let version = ask_rustc(&["-vV"])?;
    let commit = version.lines().find_map(|line| line.strip_prefix("commit-hash: ")).unwrap_or("unknown");
    let library = Path::new(&ask_rustc(&["--print", "sysroot"])?).join("lib/rustlib/src/rust");
    let mut flags = vec![remap(&library, &format!("/rustc/{commit}"))];
    let cargo_home =
        env::var_os("CARGO_HOME").map(PathBuf::from).or(env::home_dir().map(|home| home.join(".cargo")));
    if let Some(Ok(registries)) = cargo_home.map(|home| fs::read_dir(home.join("registry/src"))) {
        flags.extend(registries.flatten().map(|registry| remap(&registry.path(), "/crates")));
    }
    Ok(flags)
}

/// Gives the host the WIT's package name, and its files as a list of names and texts.
fn embed_wit(out: &Path) -> Result<()> {
    let mut files = Vec::new();
    for entry in fs::read_dir("wit")? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        if name.ends_with(".wit") {
            let text = fs::read_to_string(Path::new("wit").join(&name))?;
            files.push((name, text));
        }
    }
    files.sort();
    let mut lines = files.iter().flat_map(|(_, text)| text.lines());
    let package = lines.find_map(|line| line.strip_prefix("package ")?.strip_suffix(';'));
    println!("cargo::rustc-env=OKSTRA_WIT_PACKAGE={}", package.context("the WIT names no package")?);
    Ok(fs::write(out.join("wit_files.rs"), format!("&{files:?}"))?)
}
