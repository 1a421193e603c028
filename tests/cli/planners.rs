//! Scripted workers that take a task up to a plan.

use serde_json::{Value, json};

use crate::support::{Shop, finding, prints};

pub const TASK_FOLDER: &str = ".okstra/tasks/main/limits-api";
pub const LOG: &str = ".okstra/tasks/main/limits-api/lifecycle/records.jsonl";
/// It passes on the shop's first commit.
pub const CHECK: &str = "grep -q LIMIT src/limit.py";
/// The ids that the `api` follow-up has in any revision. Those that it does not have now are passed over.
pub const IDS: [&str; 4] = ["N-0001", "N-0002", "N-0003", "N-0004"];

pub fn discovery() -> Value {
    json!({
        "category": "feature",
        "next": "implementation-option-selection",
        "rationale": "Nothing is broken",
        "requirements": [{"text": "Allow 100 requests a minute", "verify": "one more gets 429"}],
        "checks": [CHECK],
    })
}

pub fn option(title: &str) -> Value {
    json!({"title": title, "summary": "Count in the gateway", "covers": IDS})
}

pub fn stage(id: u32, file: &str) -> Value {
    json!({
        "id": id,
        "title": format!("Count the requests in {file}"),
        "files": [file],
        "tests": [format!("tests/test_{id}.py")],
        "steps": ["Keep a counter for each client"],
        "covers": IDS,
        "proof": format!("sh tests/test_{id}.py"),
    })
}

pub fn plan(stages: &[Value]) -> Value {
    json!({"outcome": "plan-ready", "rollback": "Revert it", "stages": stages})
}

pub fn verdict(vote: &str, reason: &str) -> Value {
    json!({"verdicts": [{"finding": "P-001", "verdict": vote, "reason": reason}]})
}

impl Shop {
    /// A worker that has a usable reply to every duty. `others` come first, and so take a duty over.
    pub fn planner(&self, name: &str, others: &[(&str, String)]) {
        let usual = [
            (
                "research",
                json!({"findings": [finding(&format!("{name} finds one constant"), "LIMIT = 100")]}),
            ),
            ("merge", json!({})),
            ("discover", discovery()),
            ("options", json!({"options": [option("A token bucket")]})),
            ("plan", plan(&[stage(1, "src/limit.py")])),
            ("verify", verdict("agree", "It would work")),
        ];
        let duties: Vec<_> =
            others.iter().cloned().chain(usual.map(|(duty, reply)| (duty, prints(&reply)))).collect();
        self.worker(name, &duties);
    }

    /// The briefs of `linked`, and the analysers `a`, `b` and `c`, none of which has been called since.
    pub fn ready_to_run() -> Self {
        let shop = Self::linked();
        std::fs::remove_file(shop.worker_folder("a").join("calls")).unwrap();
        ["a", "b", "c"].into_iter().for_each(|name| shop.planner(name, &[]));
        shop
    }

    /// `limits-api` waits for the approval of its first plan.
    pub fn planned() -> Self {
        let shop = Self::ready_to_run();
        assert_eq!(shop.ok("run limits-api --accept-checks")["waitsFor"], "approval");
        shop
    }

    /// Puts one more program of this machine on the test's `PATH`.
    pub fn install(&self, program: &str) {
        let found = which::which(program).unwrap_or_else(|_| panic!("install `{program}` for these tests"));
        std::os::unix::fs::symlink(found, self.outside.path().join("bin").join(program)).unwrap();
    }

    /// Adds keys to `project.json`.
    pub fn set_in_project(&self, keys: Value) {
        let mut project: Value = serde_json::from_str(&self.read(".okstra/project.json")).unwrap();
        project.as_object_mut().unwrap().extend(keys.as_object().unwrap().clone());
        self.write(".okstra/project.json", project.to_string());
    }

    /// The task's worktree.
    pub fn worktree(&self) -> std::path::PathBuf {
        self.ok("task status limits-api")["worktree"].as_str().unwrap().into()
    }
}
