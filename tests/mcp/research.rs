//! Progress, cancellation and failures of the `research` tool.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

use crate::client::{Client, PROTOCOLS};
use crate::support::{Shop, assert_has, column, finding, prints};
use crate::{protocol, text};

fn finds() -> (&'static str, String) {
    ("research", prints(&json!({"findings": [finding("One constant", "LIMIT = 100")]})))
}

/// `slow` holds a named pipe open for as long as it lives, so a test sees it start and end without a clock.
pub fn with_a_slow_worker() -> Shop {
    let shop = Shop::new();
    shop.worker("slow", &[("research", "exec sleep 3600 > \"$dir/alive\"".into())]);
    named_pipe(&shop, &shop.worker_folder("slow").join("alive"));
    shop
}

pub fn named_pipe(shop: &Shop, path: &Path) {
    assert!(shop.program(which::which("mkfifo").unwrap()).arg(path).status().unwrap().success());
}

pub fn wait_for_start(shop: &Shop) -> File {
    File::open(shop.worker_folder("slow").join("alive")).unwrap()
}

pub fn wait_for_end(mut alive: File) {
    assert_eq!(alive.read(&mut [0]).unwrap(), 0);
}

/// DS-21
#[test]
fn cancelling_ends_the_workers_and_the_next_call_resumes() {
    for protocol in PROTOCOLS {
        let shop = with_a_slow_worker();
        shop.worker("quick", &[finds()]);
        shop.frame(&["quick", "slow"]);
        let mut lead = Client::connect(&shop, protocol, false);

        lead.peer.send(json!({"do": "callTool", "name": "research", "arguments": {}}));
        let alive = wait_for_start(&shop);
        let mut steps = Vec::new();
        while !steps.iter().any(|(_, said)| said == "quick-analyser, research: 1 finding") {
            let progress = lead.peer.receive()["progress"].take();
            steps.push((progress["progress"].as_f64().unwrap(), text(&progress["message"]).to_string()));
        }
        assert!(steps.is_sorted_by(|earlier, later| earlier.0 < later.0), "{steps:?}");
        assert_eq!(lead.ok("status", json!({}))["discussions"][0]["phase"], "researching");
        assert_has(
            text(&lead.order(json!({"do": "cancel"}))["error"]["message"]),
            &["the test cancelled it"],
        );
        wait_for_end(alive);

        shop.worker("slow", &[finds()]);
        let resumed = lead.ok("research", json!({}));
        assert_eq!((&resumed["action"], &resumed["failures"]), (&json!("closed"), &json!([])));
        assert_eq!(shop.calls("quick"), ["research"]);
    }
}

#[test]
fn no_worker_outlives_the_server() {
    for is_signalled in [true, false] {
        let shop = with_a_slow_worker();
        shop.frame(&["slow"]);
        let mut server = protocol::initialized(&shop);
        server
            .send(json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "research"}}));
        let alive = wait_for_start(&shop);

        if is_signalled {
            kill_process(Pid::from_child(&server.child), Signal::TERM).unwrap();
        }
        assert!(server.child.wait().unwrap().success());
        wait_for_end(alive);
        assert_eq!(shop.ok("discussion draft")["failures"], json!([]));
    }
}

/// DS-16, DS-22
#[test]
fn the_users_choice_replaces_a_failed_worker_and_a_direct_question_is_answered() {
    let shop = Shop::new();
    shop.worker("broken", &[("research", "exit 1".into())]);
    shop.worker("a", &[finds(), ("question", "echo Only the gateway".into())]);
    shop.frame(&["broken"]);
    let mut lead = Client::connect(&shop, PROTOCOLS[0], false);

    let stopped = lead.ok("research", json!({}));
    assert_eq!(stopped["action"], "await-recovery");
    assert_eq!(column(&stopped["failures"], "worker"), json!(["broken-analyser"]));
    assert_has(text(&stopped["failures"][0]["remedy"]), &["Tell the user, and run nothing yourself"]);
    let choice = json!({"recover": [{"failure": "X-0001", "choice": "replace"}], "workers": ["a"]});
    assert_eq!(lead.ok("research", choice)["action"], "closed");

    assert_eq!(lead.ok("ask", json!({"to": "a-analyser", "text": "Who calls it?"}))["nextTool"], "research");
    lead.ok("research", json!({}));
    assert_has(text(&lead.ok("draft", json!({}))["text"]), &["Only the gateway", "One constant"]);
}

/// DS-25 leaves such a worker to the lead's own session, which a tool call cannot start.
#[test]
fn a_worker_of_the_leads_own_provider_runs_as_a_process() {
    let shop = Shop::new();
    shop.ok(
        "prepare limits --task-type discussion --discussion-start Limits --worker claude --lead claude-code",
    );
    shop.ok("discussion confirm-subject --subject Limits --question 'Which?'");

    let stopped = Client::connect(&shop, PROTOCOLS[0], false).ok("research", json!({}));
    assert_eq!(column(&stopped["failures"], "worker"), json!(["claude-analyser"]));
}
