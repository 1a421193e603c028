//! A fresh copy of the example project, and the programs that work on it.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

pub const DISCUSSION: &str = ".okstra/tasks/main/limits/discussion";

pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

#[track_caller]
fn installed(path: &str) -> PathBuf {
    let path = in_repository(path);
    assert!(path.exists(), "{} is missing. Run examples/install.sh.", path.display());
    path
}

/// The stdout of a program that succeeds.
#[track_caller]
pub fn printed(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let (stdout, stderr) =
        (String::from_utf8(output.stdout).unwrap(), String::from_utf8_lossy(&output.stderr));
    assert!(output.status.success(), "{command:?}\nstdout: {stdout}\nstderr: {stderr}");
    stdout
}

/// The stderr of a program that fails.
#[track_caller]
pub fn complaint(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(!output.status.success(), "{command:?} succeeded");
    String::from_utf8_lossy(&output.stderr).into()
}

pub struct Shop {
    pub outside: TempDir,
    pub root: PathBuf,
}

impl Shop {
    pub fn new() -> Self {
        let outside = TempDir::new().unwrap();
        let (root, programs) = (outside.path().join("shop"), outside.path().join("bin"));
        fs::create_dir(&root).unwrap();
        fs::copy(in_repository("examples/shop/limits.toml"), root.join("limits.toml")).unwrap();
        fs::create_dir(&programs).unwrap();
        if let Ok(flock) = which::which("flock") {
            std::os::unix::fs::symlink(flock, programs.join("flock")).unwrap();
        }
        Self { outside, root }
    }

    fn program(&self, program: impl AsRef<Path>) -> Command {
        let (mut command, home) = (Command::new(program.as_ref()), self.outside.path());
        command.current_dir(&self.root).env_clear().env("HOME", home).env("PATH", home.join("bin"));
        command
    }

    pub fn okstra(&self, line: &str) -> Command {
        let mut command = self.program(env!("CARGO_BIN_EXE_okstra"));
        command.args(line.split(' '));
        command
    }

    #[track_caller]
    pub fn json(&self, line: &str) -> Value {
        serde_json::from_str(&printed(self.okstra(line).arg("--json"))).unwrap()
    }

    fn component(&self) -> String {
        self.json("component export --output ../component")["path"].as_str().unwrap().into()
    }

    /// A script of the Node host, with the component as its first argument.
    pub fn node(&self, script: &str) -> Command {
        installed("examples/node/node_modules");
        // A version manager's shim would not work without its environment.
        let node = printed(Command::new("node").args(["--print", "process.execPath"]));
        let mut command = self.program(node.trim());
        command.arg(in_repository("examples/node").join(script)).arg(self.component());
        command
    }

    pub fn node_host(&self) -> Command {
        let mut command = self.node("main.js");
        command.arg(&self.root);
        command
    }

    pub fn python_host(&self) -> Command {
        let mut command = self.program(installed("examples/python/.venv/bin/python"));
        command.arg("-B").arg(in_repository("examples/python/main.py")).arg(self.component()).arg(&self.root);
        command
    }

    /// The files of the tasks and the briefs, without the locks and the ignore rules, which are each host's own.
    pub fn stored(&self) -> BTreeMap<PathBuf, String> {
        let walk = |folder| ignore::WalkBuilder::new(self.root.join(folder)).standard_filters(false).build();
        let paths = walk(".okstra/tasks").chain(walk(".okstra/briefs")).flatten().map(|it| it.into_path());
        paths
            .filter(|path| {
                path.is_file() && !path.to_string_lossy().ends_with(".lock") && !path.ends_with(".gitignore")
            })
            .map(|path| (path.strip_prefix(&self.root).unwrap().into(), fs::read_to_string(&path).unwrap()))
            .collect()
    }
}
