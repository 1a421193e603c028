//! The host's guards, tried by `tests/misbehaving-guest` through the real linker, grants and limits.

mod contract;
mod files;
mod limits;
mod reach;

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use tempfile::TempDir;
use wasmtime::Engine;
use wasmtime::component::Component;

use super::bindings::Refusal;
use super::bindings::files::Scope;
use super::{Grants, Runtime, settings};
use crate::base::error::Result;

const TASK: &str = "shop/.okstra/tasks/main/limits";

static GUESTS: LazyLock<PathBuf> = LazyLock::new(|| {
    let cache = Path::new(env!("OUT_DIR")).join("misbehaving-guest");
    let built = Command::new(env!("CARGO"))
        .args(["build", "--locked", "--release", "--target", "wasm32-wasip2", "--lib", "--examples"])
        .current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/misbehaving-guest"))
        .env("CARGO_TARGET_DIR", &cache)
        .env("CARGO_BUILD_BUILD_DIR", &cache)
        .env("CARGO_ENCODED_RUSTFLAGS", "")
        .output()
        .unwrap();
    assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
    cache.join("wasm32-wasip2/release")
});

static GUEST: LazyLock<Component> = LazyLock::new(|| guest("misbehaving_guest.wasm"));

static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::link(&GUEST, super::limits::DEADLINE).unwrap());

fn guest(file: &str) -> Component {
    compile(&fs::read(GUESTS.join(file)).unwrap())
}

/// The host's wasmtime has no compiler, so the program of `build.rs` does this.
#[allow(unsafe_code)]
fn compile(component: &[u8]) -> Component {
    let folder = TempDir::new().unwrap();
    let (source, compiled) = (folder.path().join("guest.wasm"), folder.path().join("guest.cwasm"));
    fs::write(&source, component).unwrap();
    let mut precompiler = Command::new(env!("OKSTRA_PRECOMPILER"));
    assert!(
        precompiler
            .args([&source, &compiled])
            .env("TARGET", env!("OKSTRA_TARGET"))
            .status()
            .unwrap()
            .success()
    );
    let engine = Engine::new(&settings::engine_config()).unwrap();
    // SAFETY: our own build has just written these bytes, for the same engine settings.
    unsafe { Component::deserialize(&engine, fs::read(compiled).unwrap()) }.unwrap()
}

fn act_in(runtime: &Runtime, grants: Grants, name: &str, scope: &Scope, argument: &str) -> Result<String> {
    runtime.run(grants, |guest, store| {
        let act = guest.get_typed_func::<_, (Result<String, Refusal>,)>(&mut *store, "act")?;
        Ok(act.call(store, (name, scope, argument))?.0)
    })
}

fn act(grants: Grants, name: &str, scope: &Scope, argument: &str) -> Result<String> {
    act_in(&RUNTIME, grants, name, scope, argument)
}

/// The project `shop` with one task, beside the project `other` and a file that belongs to neither.
struct Scene(TempDir);

impl Scene {
    fn new() -> Self {
        let scene = Self(TempDir::new().unwrap());
        for file in [
            "private.txt",
            "other/.okstra/briefs/own.txt",
            "shop/own.txt",
            "shop/src/limit.py",
            "shop/.okstra/own.txt",
            "shop/.okstra/briefs/own.txt",
            &format!("{TASK}/own.txt"),
            &format!("{TASK}/discussion/.lock"),
        ] {
            fs::create_dir_all(scene.at(file).parent().unwrap()).unwrap();
            fs::write(scene.at(file), file).unwrap();
        }
        super::store::create_store(&scene.at("shop"), "shop").unwrap();
        scene
    }

    fn at(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    fn reader(&self) -> Grants {
        Grants {
            project_root: Some(self.at("shop")),
            task_folder: Some("tasks/main/limits".into()),
            ..Grants::default()
        }
    }

    fn writer(&self) -> Grants {
        Grants { write_as_project: Some("shop".into()), write_briefs: true, ..self.reader() }
    }

    /// Lists every path, with the text of each small file, so that a test can see whether anything changed.
    fn snapshot(&self) -> BTreeMap<PathBuf, Option<String>> {
        let entries = ignore::WalkBuilder::new(self.0.path()).standard_filters(false).build();
        let described = entries.map(Result::unwrap).map(|entry| {
            let is_small = entry.metadata().is_ok_and(|found| found.is_file() && found.len() < 4096);
            (entry.path().into(), is_small.then(|| fs::read_to_string(entry.path()).unwrap()))
        });
        described.collect()
    }

    #[track_caller]
    fn assert_unharmed<T>(&self, attempt: impl FnOnce() -> T) -> T {
        let before = self.snapshot();
        let outcome = attempt();
        assert_eq!(self.snapshot(), before);
        // A test may have put a symlink in the place of the task.
        if let Ok(lock) = File::open(self.at(TASK).join("discussion/.lock")) {
            lock.try_lock().expect("the lock is free");
            lock.unlock().unwrap();
        }
        outcome
    }

    /// Asserts that the act fails with this code and these words, that no file has changed, and that the lock is
    /// free.
    #[track_caller]
    fn assert_refuses(
        &self,
        grants: Grants,
        (name, scope, argument): (&str, &Scope, &str),
        why: (&str, &str),
    ) {
        let outcome = self.assert_unharmed(|| act(grants, name, scope, argument));
        let as_expected = outcome.as_ref().is_err_and(|it| it.code == why.0 && it.message.contains(why.1));
        assert!(as_expected, "{name} {argument:?} in {scope:?} gave {outcome:?}, and not {why:?}");
    }
}
