//! A task's work outlives the call that began it, and ends with `stop` or with the server.

use std::fs::File;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use crate::builders::{honest_work, part, stage_row};
use crate::client::{Client, PROTOCOLS, answer, refusal};
use crate::lifecycle::{api, assert_stop};
use crate::research::{named_pipe, wait_for_end};
use crate::support::{Shop, assert_has, column};
use crate::{protocol, text};

/// The executor of this stage waits until the test closes what `hold` returns.
fn will_be_held(shop: &Shop, stage: u32) {
    named_pipe(shop, &shop.worker_folder("a").join(format!("held-{stage}")));
    shop.executes(stage, &[&format!("cat \"$dir/held-{stage}\"\n{}", honest_work())]);
}

/// Returns once the stage's executor has started.
fn hold(shop: &Shop, stage: u32) -> File {
    File::options().write(true).open(shop.worker_folder("a").join(format!("held-{stage}"))).unwrap()
}

/// Stage 1 is built at once. The executor of stage 2 leaves a file and hangs, and in its next round is honest.
fn with_a_hanging_stage() -> Shop {
    let shop = Shop::approved(&[part(1, &[]), part(2, &[1])]);
    named_pipe(&shop, &shop.worker_folder("a").join("alive"));
    shop.executes(2, &["echo begun > src/part_2.py; exec sleep 3600 > \"$dir/alive\"", &honest_work()]);
    shop
}

fn wait_for_the_hang(shop: &Shop) -> File {
    File::open(shop.worker_folder("a").join("alive")).unwrap()
}

#[track_caller]
fn assert_resumes(shop: &Shop, lead: &mut Client) {
    assert_eq!(std::fs::read_to_string(shop.stage_worktree(2).join("src/part_2.py")).unwrap(), "begun\n");
    assert_stop(&lead.run(api()), "handoff", "hand_off");
    assert_eq!([shop.rounds(1).len(), shop.rounds(2).len()], [1, 2]);
}

fn without_waiting() -> Value {
    json!({"task": "limits-api", "waitSeconds": 0})
}

#[test]
fn a_cancelled_call_leaves_the_work_going_and_the_next_joins_it() {
    for protocol in PROTOCOLS {
        let shop = Shop::approved(&[part(1, &[])]);
        will_be_held(&shop, 1);
        let mut lead = Client::connect(&shop, protocol, false);

        lead.begin("run", api());
        let held = hold(&shop, 1);
        assert_has(
            text(&lead.order(json!({"do": "cancel"}))["error"]["message"]),
            &["the test cancelled it"],
        );
        assert_eq!(lead.ok("task_status", api())["working"], true);

        lead.begin("run", api());
        while !lead.peer.receive()["progress"]["message"].to_string().contains("implement") {}
        drop(held);
        let joined = answer(lead.outcome());
        assert_stop(&lead.follow(joined), "handoff", "hand_off");
        assert_eq!(shop.rounds(1).len(), 1);
    }
}

#[test]
fn a_call_returns_with_the_stages_progress_and_other_work_is_refused_meanwhile() {
    let shop = Shop::approved(&[part(1, &[]), part(2, &[]), part(3, &[1, 2])]);
    [1, 2].into_iter().for_each(|stage| will_be_held(&shop, stage));
    let mut lead = Client::connect(&shop, PROTOCOLS[1], true);

    let start = json!({"task": "limits-api", "jobs": 2, "maxCalls": 50, "waitSeconds": 0});
    assert_eq!(lead.ok("run", start.clone())["working"], true);
    let held = [hold(&shop, 1), hold(&shop, 2)];
    for arguments in [start, without_waiting(), json!({"task": "limits-api", "waitSeconds": 1})] {
        let standing = lead.ok("run", arguments);
        assert_eq!(column(&standing["stages"], "state"), json!(["active", "active", "waiting"]));
        assert_has(&standing["doing"].to_string(), &["stage 1", "stage 2"]);
        assert_has(text(&standing["summary"]), &["Call run again"]);
        assert_eq!(standing["nextArguments"], json!({"task": "main:limits-api", "jobs": 2}));
        assert_eq!([&standing["nextTool"], &standing["notes"]], [&json!("run"), &json!([])]);
    }

    for (tool, arguments) in [
        ("run", json!({"task": "limits-api", "from": "implementation-planning"})),
        ("run", json!({"task": "limits-api", "stage": 3})),
        ("clean_task", api()),
    ] {
        let refused = refusal(lead.call(tool, arguments));
        assert_eq!(refused["code"], "at-work");
        assert_has(&refused["hints"].to_string(), &["stop"]);
    }
    drop(held);
    assert_stop(&lead.run(api()), "handoff", "hand_off");
    assert_eq!([1, 2, 3].map(|stage| shop.rounds(stage).len()), [1, 1, 1]);
}

#[test]
fn of_two_calls_at_once_the_second_joins_the_first() {
    let shop = with_a_hanging_stage();
    let mut lead = Client::connect(&shop, PROTOCOLS[0], false);

    (0..2).for_each(|_| lead.begin("run", without_waiting()));
    assert_eq!([(); 2].map(|()| answer(lead.outcome())["working"].take()), [true, true]);
    let alive = wait_for_the_hang(&shop);
    // Work that had been begun twice would wait for the stage's lock, and build it after this.
    let stopped = lead.ok("stop", api());
    wait_for_end(alive);
    assert_eq!([&stopped["working"], &stopped["notes"]], [&json!(false), &json!([])]);
    assert_eq!([shop.rounds(1).len(), shop.rounds(2).len()], [1, 1]);
}

#[test]
fn stop_ends_the_executor_and_run_resumes() {
    let shop = with_a_hanging_stage();
    let mut lead = Client::connect(&shop, PROTOCOLS[0], false);
    assert_eq!(lead.ok("stop", api())["working"], false);

    lead.ok("run", without_waiting());
    let alive = wait_for_the_hang(&shop);
    let stopped = lead.ok("stop", api());
    wait_for_end(alive);
    assert_eq!([&stopped["working"], &stopped["nextTool"]], [&json!(false), &json!("run")]);
    assert_eq!(stage_row(&stopped, 1)["state"], "done");
    assert_resumes(&shop, &mut lead);
}

#[test]
fn the_work_ends_with_the_server_and_another_resumes_it() {
    for is_signalled in [true, false] {
        let shop = with_a_hanging_stage();
        let mut server = protocol::initialized(&shop);
        let params = json!({"name": "run", "arguments": without_waiting()});
        server.send(json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}));
        assert_eq!(answer(server.receive())["working"], true);
        let alive = wait_for_the_hang(&shop);

        if is_signalled {
            kill_process(Pid::from_child(&server.child), Signal::TERM).unwrap();
        }
        assert!(server.child.wait().unwrap().success());
        wait_for_end(alive);
        assert_resumes(&shop, &mut Client::connect(&shop, PROTOCOLS[0], false));
    }
}

#[test]
fn a_failure_that_no_call_saw_reaches_the_next_one_once() {
    let shop = Shop::approved(&[part(1, &[])]);
    will_be_held(&shop, 1);
    let mut lead = Client::connect(&shop, PROTOCOLS[0], false);
    lead.ok("run", without_waiting());
    let held = hold(&shop, 1);
    let config = shop.home.join("config.toml");
    let sound = std::fs::read(&config).unwrap();
    std::fs::write(&config, "not = [toml").unwrap();
    drop(held);
    while lead.ok("task_status", api())["working"] == true {}
    std::fs::write(&config, sound).unwrap();

    assert_has(text(&refusal(lead.call("run", api()))["message"]), &["config.toml"]);
    assert_stop(&lead.run(api()), "handoff", "hand_off");
}
