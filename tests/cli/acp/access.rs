//! What an agent is granted when it asks, and what the sandbox does when it does not ask.

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::{Value, json};

use super::{and_replies, asks_permission};
use crate::builders::part;
use crate::support::{LIMIT_PY, Shop, assert_has, prints};

fn reads(id: &str, path: &str) -> Value {
    json!({"ask": "fs/read_text_file", "id": id, "params": {"path": path}})
}

fn writes(id: &str, path: &str, content: &str) -> Value {
    json!({"ask": "fs/write_text_file", "id": id, "params": {"path": path, "content": content}})
}

impl Shop {
    fn permission(&self, name: &str, id: &str) -> Value {
        self.answer_to(name, id).unwrap()["outcome"]["optionId"].take()
    }
}

#[test]
fn an_analyser_reads_the_project_and_nothing_more() {
    let shop = Shop::new();
    shop.install("mkfifo");
    let private = shop.outside.path().join("private");
    fs::write(&private, "mine").unwrap();
    symlink(&private, shop.root.join("link")).unwrap();
    shop.write("latin.txt", b"caf\xe9");
    assert!(shop.program("mkfifo").arg("pipe").status().unwrap().success());
    let kinds = ["read", "search", "edit", "delete", "execute", "fetch", "other"];
    let steps = [
        json!({"ask": "fs/read_text_file", "id": "line", "params": {"path": "$CWD/src/limit.py", "line": 3, "limit": 1}}),
        reads("above", "$CWD/../private"),
        reads("link", "$CWD/link"),
        reads("pipe", "$CWD/pipe"),
        reads("latin", "$CWD/latin.txt"),
        reads("missing", "$CWD/missing"),
        writes("write", "$CWD/src/limit.py", "LIMIT = 1"),
        json!({"ask": "terminal/create", "id": "terminal", "params": {"command": "true"}}),
        json!({"update": {"sessionUpdate": "tool_call", "toolCallId": "told", "title": "Read", "kind": "read"}}),
        asks_permission("told", None, "$CWD/src/limit.py"),
        asks_permission("untold", None, "$CWD/src/limit.py"),
        json!({"shell": "echo 'LIMIT = 1' > src/limit.py"}),
    ];
    let asked = kinds.map(|kind| asks_permission(kind, Some(kind), "$CWD/src/limit.py"));
    shop.researcher("mine", &json!({"session/prompt": and_replies(steps.into_iter().chain(asked))}), "");
    shop.frame(&["mine"]);

    assert_eq!(shop.ok("discussion research")["action"], "closed");
    assert_eq!(shop.requests("mine", "initialize")[0]["clientCapabilities"]["fs"]["writeTextFile"], false);
    assert_eq!(shop.answer_to("mine", "line").unwrap()["content"], "def allow(requests):\n");
    for (id, why) in [
        ("above", "outside the project"),
        ("link", "outside the project"),
        ("pipe", "not a file"),
        ("latin", "not UTF-8"),
        ("missing", "not found"),
        ("write", "only reads"),
        ("terminal", "not found"),
    ] {
        assert_has(&shop.answer_to("mine", id).unwrap_err(), &[why]);
    }
    for id in kinds.into_iter().chain(["told", "untold"]) {
        let only_reads = ["read", "search", "told"].contains(&id);
        assert_eq!(
            shop.permission("mine", id),
            if only_reads { "allow_once" } else { "reject_once" },
            "{id}"
        );
    }
    assert_eq!(shop.read("src/limit.py"), LIMIT_PY);
    assert_has(&shop.stored(".log"), &["denied: write", "denied: execute", "Permission denied"]);
}

#[test]
fn one_agent_plans_and_builds_a_stage_and_writes_only_its_worktree() {
    let shop = Shop::ready_to_build(&[part(1, &[])]);
    let source = shop.root.join("src/limit.py").display().to_string();
    let steps = [
        writes("source", "$CWD/src/part_1.py", "PART = 'built'\n"),
        writes("test", "tests/test_1.sh", "grep -q built src/part_1.py\n"),
        writes("checkout", &source, "LIMIT = 1"),
        json!({"shell": format!("ln -s {source} link; ln -s {source}.new dangling")}),
        writes("link", "$CWD/link", "LIMIT = 1"),
        writes("dangling", "$CWD/dangling", "LIMIT = 1"),
        json!({"shell": "rm link dangling"}),
        asks_permission("inside", Some("edit"), "$CWD/src/new/file.py"),
        asks_permission("outside", Some("edit"), &source),
        asks_permission("command", Some("execute"), "$CWD"),
    ];
    shop.install("ln");
    shop.executes(1, &[&format!("{}; exit", prints(&json!({"status": "done", "summary": "It is built"})))]);
    shop.speaks_acp("a", &json!({"session/prompt implement": and_replies(steps)}), "");
    shop.plan_and_approve("");

    let status = shop.ok("run limits-api");
    assert_eq!(status["verdict"], "accepted", "{status:#}");
    assert_eq!(fs::read_to_string(shop.worktree().join("src/part_1.py")).unwrap(), "PART = 'built'\n");
    assert_has(&shop.calls("a").join(" "), &["plan", "implement"]);
    for id in ["checkout", "link", "dangling"] {
        assert!(shop.answer_to("a", id).is_err(), "{id}");
    }
    assert_eq!(
        (shop.read("src/limit.py"), shop.root.join("src/limit.py.new").exists()),
        (LIMIT_PY.into(), false)
    );
    let answers = ["inside", "outside", "command"].map(|id| shop.permission("a", id));
    assert_eq!(answers, ["allow_once", "reject_once", "allow_once"]);
}
