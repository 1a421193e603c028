//! A user's machine in a temporary folder, whose agents can reach nothing but the scripted model.

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use serde_json::{Value, json};

use crate::model::Model;

pub const AGENTS: [&str; 3] = ["claude", "codex", "gemini"];
pub const SOURCE: &str = "DAILY_LIMIT = 100\n";
const INSIDE: &str = "OKSTRA_TEST_OFFLINE";

/// Runs `body` in a copy of this process that has a network of its own, with only loopback.
pub fn offline(test: &str, body: fn()) {
    if env::var_os(INSIDE).is_some() {
        return body();
    }
    let mut copy = Command::new(system_program("bwrap"));
    copy.args(["--dev-bind", "/", "/", "--unshare-net", "--die-with-parent", "--"]);
    copy.arg(env::current_exe().unwrap()).args(["--exact", test]).env(INSIDE, "1");
    let output = copy.output().unwrap();
    let said = String::from_utf8_lossy(&output.stdout) + String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && said.contains(" 1 passed"), "{said}");
}

fn system_program(name: &str) -> PathBuf {
    which::which(name).unwrap_or_else(|_| panic!("`{name}` is missing: see tests/agents/install.sh"))
}

/// Where `install.sh` has put the packages of `lock_file`.
pub fn installed_packages(subfolder: &str, lock_file: &[u8]) -> PathBuf {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let folder = env::var_os("OKSTRA_TEST_AGENTS").map_or_else(|| root.join("target/agents"), PathBuf::from);
    let installed = fs::read(folder.join(subfolder).join("installed.json")).unwrap_or_default();
    assert!(installed == lock_file, "Install the agents: tests/agents/install.sh");
    folder.join(subfolder).canonicalize().unwrap()
}

/// Never one from `PATH`, which may be logged in.
fn pinned_agent(name: &str) -> PathBuf {
    let folder = installed_packages("", include_bytes!("package-lock.json"));
    folder.join("node_modules/.bin").join(name).canonicalize().unwrap()
}

pub struct Machine {
    root: tempfile::TempDir,
    pub model: Model,
}

impl Machine {
    /// With the three agents, and with bubblewrap if `sandbox` names it.
    pub fn new(sandbox: &str, model: Model) -> Self {
        let machine = Self { root: tempfile::tempdir().unwrap(), model };
        fs::create_dir(machine.path("bin")).unwrap();
        let tools = ["node", "git"].into_iter().chain((sandbox == "bubblewrap").then_some("bwrap"));
        tools.for_each(|name| machine.install(name));
        for name in AGENTS {
            symlink(pinned_agent(name), machine.path("bin").join(name)).unwrap();
        }
        machine.write("project/quota.py", SOURCE);
        machine.configure_codex("env_key = 'CODEX_API_KEY'");
        let gemini = json!({ "security": { "auth": { "selectedType": "gemini-api-key" } } });
        machine.write("home/.gemini/settings.json", &format!("// The user's own.\n{gemini}"));
        machine.write("home/.gemini/.env", "GEMINI_API_KEY=dummy-key\n");
        machine
    }

    /// Puts one of the system's programs on the machine's `PATH`.
    pub fn install(&self, name: &str) {
        symlink(system_program(name), self.path("bin").join(name)).unwrap();
    }

    /// `rest` continues the table of the model's provider.
    pub fn configure_codex(&self, rest: &str) {
        let provider =
            format!("name = 'scripted'\nbase_url = '{}/v1'\nwire_api = 'responses'", self.model.url);
        let settings =
            format!("model_provider = 'scripted'\n[model_providers.scripted]\n{provider}\n{rest}\n");
        self.write("home/.codex/config.toml", &settings);
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.root.path().join(relative)
    }

    pub fn write(&self, relative: &str, content: &str) {
        fs::create_dir_all(self.path(relative).parent().unwrap()).unwrap();
        fs::write(self.path(relative), content).unwrap();
    }

    pub fn read(&self, relative: &str) -> String {
        fs::read_to_string(self.path(relative)).unwrap()
    }

    /// Every file under `relative`, with its text.
    pub fn files(&self, relative: &str) -> Vec<(PathBuf, String)> {
        let mut walk = ignore::WalkBuilder::new(self.path(relative));
        let paths = walk.standard_filters(false).sort_by_file_path(Path::cmp).build().flatten();
        paths
            .filter_map(|entry| Some((entry.path().into(), fs::read_to_string(entry.path()).ok()?)))
            .collect()
    }

    /// In the project, with nothing of the real machine's environment.
    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.current_dir(self.path("project")).stdin(Stdio::null());
        command.env_clear().env("PATH", self.path("bin")).env("HOME", self.path("home"));
        command.env("OKSTRA_HOME", self.path("okstra"));
        command.envs(["ANTHROPIC_API_KEY", "CODEX_API_KEY"].map(|key| (key, "dummy-key")));
        command.envs(["ANTHROPIC_BASE_URL", "GOOGLE_GEMINI_BASE_URL"].map(|key| (key, &self.model.url)));
        command
    }

    pub fn okstra(&self, words: &[&str]) -> Value {
        let output = self.command(env!("CARGO_BIN_EXE_okstra")).args(words).arg("--json").output().unwrap();
        assert!(output.status.success(), "okstra {words:?}: {output:?}");
        serde_json::from_slice(&output.stdout).unwrap()
    }

    /// Prepares a discussion of `question`, up to its research.
    pub fn frame(&self, question: &str, workers: &[&str]) {
        let mut prepare =
            vec!["prepare", "quota", "--task-type", "discussion", "--discussion-start", question];
        prepare.extend(workers.iter().flat_map(|worker| ["--worker", worker]));
        self.okstra(&prepare);
        self.okstra(&[
            "discussion",
            "confirm-subject",
            "--subject",
            "The daily limit",
            "--question",
            question,
        ]);
    }

    /// One cycle on `question`, by `workers` or else by the default roster. Gives the draft.
    pub fn research(&self, question: &str, workers: &[&str]) -> Value {
        self.frame(question, workers);
        self.okstra(&["discussion", "research"]);
        self.okstra(&["discussion", "draft"])
    }

    /// All that the runs have stored: manifests, prompts, replies and logs.
    pub fn run_files(&self) -> String {
        self.files("project/.okstra/tasks/main/quota/runs").into_iter().map(|(_, text)| text).collect()
    }
}
