//! Workers that fail, and what the user can do about it.

use serde_json::{Value, json};

use crate::support::*;

fn reply(summary: &str) -> String {
    prints(&json!({"findings": [finding(summary, "LIMIT = 100")]}))
}

/// `good` has its result, and `bad` ran this command.
fn failed_by(command: &str) -> (Shop, Value) {
    let shop = Shop::new();
    shop.worker("good", &[("research", reply("Found first"))]);
    shop.worker("bad", &[("research", command.into()), ("question", command.into())]);
    shop.frame(&["good", "bad"]);
    let step = shop.ok("discussion research");
    (shop, step)
}

#[test]
fn an_unusable_reply_is_retried_once_with_its_fault() {
    let (shop, step) = failed_by(&format!(
        "if [ $OKSTRA_WORKER_ATTEMPT = 1 ]; then echo Sorry; else {}; fi",
        reply("Second try")
    ));
    assert_eq!(step["action"], "closed");
    assert_has(
        &shop.instruction("bad", "research"),
        &["Your last reply was unusable", "no JSON object with \"findings\""],
    );
    let kept: Vec<_> = shop
        .files(".okstra")
        .into_keys()
        .filter_map(|path| Some(path.to_str()?.split_once("research-bad-analyser")?.1.to_string()))
        .collect();
    assert_eq!(kept, ["-1.log", "-1.reply.txt", "-2.log", "-2.reply.txt", "-1.md", "-2.md", ".json"]);
}

#[test]
fn a_failure_is_never_a_result() {
    for (command, cause) in [
        ("true", "empty-reply"),
        ("cat \"$dir/research\"", "invalid-reply"),
        (&format!("{}; exit 3", reply("Half")), "exit"),
    ] {
        let (shop, step) = failed_by(command);
        let failure = &step["failures"][0];
        assert_eq!(
            (&step["action"], &failure["cause"], &failure["stage"]),
            (&json!("await-recovery"), &json!(cause), &json!("after-retries"))
        );
        assert_eq!(column(&shop.ok("discussion record")["results"], "author"), json!(["good-analyser"]));
    }
}

/// DS-21 and DS-29.
#[test]
fn a_start_failure_keeps_the_other_results_and_a_reduced_cycle_says_so() {
    let shop = Shop::new();
    shop.worker("good", &[("research", reply("Found first"))]);
    shop.frame(&["good", "codex"]);
    assert_eq!(shop.ok("discussion research")["failures"][0]["stage"], "start");
    assert_eq!(
        (&shop.ok("discussion cycle-open")["action"], shop.refused("discussion cycle-close")),
        (&json!("await-recovery"), "unfinished".into())
    );
    shop.ok("discussion recover --failure X-0001 --choice reduce");
    assert_eq!(shop.ok("discussion recover --failure x-0001 --choice reduce")["created"], false);
    assert_eq!(shop.refused("discussion recover --failure X-0001 --choice retry"), "already-chosen");
    assert_eq!((&shop.ok("discussion research")["action"], shop.calls("good").len()), (&json!("closed"), 1));
    let draft = shop.ok("discussion draft");
    assert_eq!(
        (&draft["cycles"][0]["reduced"], &draft["failures"][0]["choice"]),
        (&json!(true), &json!("reduce"))
    );
    assert_eq!(draft["unverifiedScope"][0]["id"], "X-0001");
}

#[test]
fn the_only_analyser_cannot_be_reduced_away() {
    let shop = Shop::new();
    shop.frame(&["codex"]);
    shop.ok("discussion research");
    assert_eq!(shop.refused("discussion recover --failure X-0001 --choice reduce"), "invalid-choice");
}

/// DS-21 and DS-22.
#[test]
fn a_retry_is_a_new_invocation_in_the_same_run() {
    let (shop, step) = failed_by("exit 1");
    assert_eq!((&step["failures"][0]["attempts"], shop.calls("bad").len()), (&json!(2), 2));
    shop.worker("bad", &[("research", reply("Found later"))]);
    shop.ok("discussion recover --failure X-0001 --choice retry");
    assert_eq!(shop.ok("discussion research")["action"], "closed");
    let results = &shop.ok("discussion record")["results"];
    assert_eq!((&results[0]["run"], &results[0]["cycle"]), (&results[1]["run"], &results[1]["cycle"]));
    assert_eq!(shop.calls("good"), ["research", "verify"]);
}

/// DS-22.
#[test]
fn a_replacement_continues_in_a_new_run_and_keeps_the_first_authors() {
    let (shop, _) = failed_by("exit 1");
    shop.worker("fresh", &[("research", reply("Found anew"))]);
    assert_eq!(shop.ok("discussion recover --failure X-0001 --choice replace")["phase"], "awaiting-new-run");
    assert_eq!(shop.ok("discussion research")["action"], "prepare-run");
    shop.ok(&format!(
        "prepare limits --task-type discussion --discussion-start {KEY} --worker good --worker fresh"
    ));
    assert_eq!(shop.ok("discussion research")["action"], "closed");
    assert_has(
        &shop.instruction("fresh", "research"),
        &["W-0001 by good-analyser", "run-manifest-001.json: Found first"],
    );
    let draft = shop.ok("discussion draft");
    assert_eq!(column(&draft["claims"], "originAuthor"), json!(["good-analyser", "fresh-analyser"]));
    assert_eq!(column(&draft["cycles"][0]["roster"], "provider"), json!(["good", "bad"]));
    assert_eq!(shop.calls("good"), ["research", "verify"]);
}

/// DS-23.
#[test]
fn a_failed_direct_question_can_be_dropped_but_not_given_to_another() {
    let shop = Shop::new();
    shop.worker("bad", &[("question", "exit 1".into())]);
    shop.frame(&["bad"]);
    shop.ok("discussion address --to bad --text Why");
    assert_eq!(shop.ok("discussion research")["action"], "await-recovery");
    assert_eq!(shop.refused("discussion recover --failure X-0001 --choice replace"), "invalid-choice");
    assert_eq!(shop.ok("discussion recover --failure X-0001 --choice reduce")["phase"], "ready-for-research");
}

#[test]
fn a_failed_verifier_casts_no_vote() {
    let shop = Shop::new();
    shop.worker("a", &[("research", reply("Found"))]);
    shop.worker("b", &[("research", prints(&json!({"findings": []}))), ("verify", "exit 1".into())]);
    shop.frame(&["a", "b"]);
    assert_eq!(shop.ok("discussion research")["action"], "closed");
    let draft = shop.ok("discussion draft");
    assert_eq!(
        (&draft["claims"][0]["classification"], &draft["claims"][0]["verdicts"]),
        (&json!("unverified"), &json!([]))
    );
    assert_has(draft["unverifiedScope"][0]["text"].as_str().unwrap(), &["b-analyser could not verify"]);
}

#[test]
fn after_a_kill_or_ctrl_c_a_resume_calls_only_the_unfinished_workers() {
    use rustix::process::{Pid, Signal, kill_process};
    for (signal, status, roster) in
        [(Signal::KILL, None, ""), (Signal::INT, Some(130), "--worker slow --worker quick")]
    {
        let shop = Shop::new();
        shop.worker("quick", &[("research", prints(&json!({"findings": []})))]);
        shop.worker("slow", &[("research", "sleep 60".into())]);
        shop.frame(&["quick", "slow"]);
        let mut child = shop.command("discussion research").spawn().unwrap();
        let is_waiting = || {
            shop.calls("slow").len() == 1
                && shop.ok("worker dispatch --dry-run")["invocations"].as_array().unwrap().len() == 1
        };
        assert!((0..2000).any(|_| is_waiting() || {
            std::thread::sleep(std::time::Duration::from_millis(10));
            false
        }));
        kill_process(Pid::from_child(&child), signal).unwrap();
        assert_eq!(child.wait().unwrap().code(), status);
        shop.worker("slow", &[("research", prints(&json!({"findings": []})))]);
        assert_eq!(shop.ok(&format!("discussion research {roster}"))["action"], "closed");
        assert_eq!((shop.calls("quick").len(), shop.calls("slow").len()), (1, 2));
    }
}

/// DS-4, DS-25, DS-53 and DS-54.
#[test]
fn a_claude_code_lead_settles_its_native_sessions() {
    let shop = Shop::new();
    let roster = "--worker claude --worker claude --worker claude --worker scout";
    shop.ok(&format!(
        "prepare limits --task-type discussion --discussion-start idea --lead claude-code {roster}"
    ));
    shop.frame(&[]);
    let waiting = shop.ok("discussion research");
    assert_eq!(
        (&waiting["action"], waiting["nativeSessions"].as_array().unwrap().len()),
        (&json!("dispatch"), 3)
    );
    for worker in ["claude-analyser", "claude-analyser-2", "claude-analyser-3"] {
        let begun = shop.ok(&format!("worker record-dispatch --worker {worker}"));
        assert_has(&shop.read(begun["instructionPath"].as_str().unwrap()), &["Rate limits"]);
    }
    assert_has(
        &shop.run("discussion settle").exits(1).stderr,
        &["claude-analyser has an open research attempt"],
    );
    let link = |worker: &str, reply: &str| {
        shop.run_with(&format!("worker link-result --worker {worker} --file -"), reply)
    };
    assert_has(&link("claude-analyser", "Sorry").exits(1).stderr, &["no JSON object"]);
    link("claude-analyser", r#"{"findings": []}"#).exits(0);
    shop.ok("discussion address --to claude-analyser --text Why");
    assert_has(&link("claude-analyser", r#"{"findings": []}"#).exits(1).stderr, &["no open attempt"]);
    shop.ok("worker abandon-attempt --worker claude-analyser-2 --reason 'It timed out'");
    shop.write("src/limit.py", "LIMIT = 0\n");
    assert_has(&link("claude-analyser-3", r#"{"findings": []}"#).exits(1).stdout, &["src/limit.py"]);
    let settled = shop.ok("discussion settle");
    assert_eq!(column(&settled["results"], "worker"), json!(["claude-analyser", "scout-analyser"]));
    assert_eq!(column(&settled["failures"], "cause"), json!(["abandoned", "changed-files"]));
}

#[test]
fn unknown_usage_is_not_zero_and_a_quiet_run_prints_no_progress() {
    let shop = Shop::new();
    shop.worker("a", &[("research", reply("Found"))]);
    shop.frame(&["a"]);
    assert!(!shop.run("discussion research --presentation quiet").exits(0).stderr.contains("started"));
    let row = &shop.ok("usage-report")["rows"][0];
    assert_eq!(
        [&row["worker"], &row["attempts"], &row["inputTokens"], &row["costUsd"]],
        [&json!("a-analyser"), &json!(1), &Value::Null, &Value::Null]
    );
    assert_has(&shop.run("usage-report").stdout, &["tokens unknown", "cost unknown"]);
}
