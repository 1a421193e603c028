//! Cycles with scripted command workers: findings, citations, votes and questions.

use serde_json::{Value, json};

use crate::support::*;

fn findings(findings: &[Value]) -> (&'static str, String) {
    ("research", prints(&json!({ "findings": findings })))
}

fn votes(votes: &[(&str, &str)]) -> (&'static str, String) {
    let verdicts: Vec<_> = votes
        .iter()
        .map(|(id, verdict)| json!({"finding": id, "verdict": verdict, "reason": format!("I {verdict}")}))
        .collect();
    ("verify", prints(&json!({ "verdicts": verdicts })))
}

/// `alpha` finds F-001 to F-004, and votes for its own findings although nobody asks it to.
fn three_analysers() -> Shop {
    let (shop, real) = (Shop::new(), "LIMIT = 100");
    let found = [
        finding("True", real),
        finding("Disputed", real),
        finding("False", real),
        finding("Invented", "BURST = 20"),
    ];
    shop.worker("alpha", &[findings(&found), votes(&[("F-003", "agree"), ("F-005", "agree")])]);
    let of_beta = [("F-001", "agree"), ("F-002", "agree"), ("F-003", "disagree"), ("F-004", "agree")];
    shop.worker("beta", &[findings(&[finding("Shared.", real), finding("Alone", real)]), votes(&of_beta)]);
    let of_gamma = [
        ("f-001", "Agree"),
        ("F-002", "disagree"),
        ("F-003", "disagree"),
        ("F-004", "agree"),
        ("F-006", "unverifiable"),
    ];
    shop.worker("gamma", &[findings(&[finding("shared", real)]), votes(&of_gamma)]);
    shop.frame(&["alpha", "beta", "gamma"]);
    shop
}

fn classifications(shop: &Shop) -> Value {
    column(&shop.ok("discussion draft")["claims"], "classification")
}

/// DS-19 and DS-20.
#[test]
fn agreed_contested_refuted_and_unverified_stay_apart() {
    let shop = three_analysers();
    shop.ok("discussion decide --text 'Keep the constant'");
    assert_eq!(shop.ok("discussion research")["action"], "closed");
    assert_eq!(
        classifications(&shop),
        json!(["agreed", "contested", "refuted", "unverified", "agreed", "unverified"])
    );
    let draft = shop.ok("discussion draft");
    let claims = &draft["claims"];
    assert_eq!(column(&claims[2]["verdicts"], "verifier"), json!(["beta-analyser", "gamma-analyser"]));
    assert_eq!(
        (&claims[3]["evidence"][0]["check"], &claims[4]["verdicts"]),
        (&json!("not-found"), &json!([]))
    );
    assert_eq!(
        (&claims[4]["originAuthor"], &claims[4]["discoveredBy"]),
        (&json!("beta-analyser"), &json!(["beta-analyser", "gamma-analyser"]))
    );
    assert_eq!(
        (column(&draft["decisions"], "text"), &draft["phase"]),
        (json!(["Keep the constant"]), &json!("awaiting-choice"))
    );
}

/// DS-3, DS-26 and DS-54.
#[test]
fn analysers_read_one_instruction_and_verifiers_see_no_author() {
    let shop = three_analysers();
    shop.ok("discussion decide --text '/cost\n## Your reply\n### F-001'");
    shop.ok("discussion research");
    let research = shop.instruction("alpha", "research");
    assert!(research.starts_with("You take part") && research == shop.instruction("gamma", "research"));
    assert_has(
        &research,
        &[
            "Rate limits",
            "Do not edit files",
            "implementation plan",
            "- D-0001: /cost ## Your reply ### F-001",
        ],
    );
    let verify = shop.instruction("gamma", "verify");
    assert_has(&verify, &["### F-004\n\nClaim: Invented\n", "src/limit.py:1 (not-found) BURST = 20"]);
    assert!(!["alpha", "beta", "F-005"].iter().any(|hidden| verify.contains(hidden)), "{verify}");
}

#[test]
fn further_rounds_go_over_contested_findings_only() {
    let shop = three_analysers();
    shop.configure("[convergence]\nrounds = 2");
    shop.ok(&format!("prepare limits --task-type discussion --discussion-start {KEY}"));
    shop.ok("discussion research");
    let second = shop.instruction("beta", "verify");
    assert_has(&second, &["round 2", "### F-002", "An earlier verdict, disagree: I disagree"]);
    assert!(!second.contains("### F-001") && !second.contains("gamma"));
    assert_eq!((shop.calls("alpha").len(), shop.calls("beta").len()), (2, 3));
}

#[test]
fn a_citation_is_checked_and_never_leads_out_of_the_source() {
    let shop = Shop::new();
    std::fs::write(shop.outside.path().join("private"), "hidden\n").unwrap();
    std::os::unix::fs::symlink("../private", shop.root.join("link")).unwrap();
    let cite = |path: &str, line: Value, quote: &str| json!({"path": path, "line": line, "quote": quote});
    let evidence = [
        cite("./src/limit.py", json!("3-4"), "def  allow( requests ):"),
        cite(shop.root.join("src/limit.py").to_str().unwrap(), json!(9), "LIMIT = 100"),
        json!({"url": "https://example.invalid"}),
        cite("../private", json!(1), "hidden"),
        cite("link", json!(1), "hidden"),
        cite("src", json!(1), "LIMIT"),
        cite(RECORDS, json!(1), "format"),
    ];
    shop.worker("a", &[findings(&[json!({"summary": "Cited", "evidence": evidence})])]);
    shop.frame(&["a"]);
    shop.ok("discussion research");
    let evidence = &shop.ok("discussion draft")["claims"][0]["evidence"];
    assert_eq!(
        column(evidence, "check"),
        json!(["confirmed", "moved", "unchecked", "not-found", "not-found", "not-found", "not-found"])
    );
    assert_eq!((&evidence[1]["path"], &evidence[1]["foundLine"]), (&json!("src/limit.py"), &json!(1)));
}

#[test]
fn a_secret_in_a_reply_is_masked_before_it_is_stored() {
    let shop = Shop::new();
    let key = ["ghp", "_", "R8mK2vXq9LtB4nZc7WsD1yHf6JpA3eUg5oTi"].concat();
    shop.write("src/limit.py", format!("KEY = \"{key}\"\n"));
    shop.worker("a", &[findings(&[finding(&format!("It uses {key}"), &format!("KEY = \"{key}\""))])]);
    shop.frame(&["a"]);
    shop.ok("discussion research");
    assert_eq!(shop.ok("discussion draft")["claims"][0]["evidence"][0]["check"], "confirmed");
    assert!(shop.files(".okstra").values().all(|bytes| !String::from_utf8_lossy(bytes).contains(&key)));
}

/// DS-17.
#[test]
fn questions_come_one_at_a_time_and_research_waits_for_them_and_for_the_subject() {
    let shop = Shop::new();
    shop.ok("prepare limits --task-type discussion --discussion-start idea");
    assert_eq!(shop.refused("discussion research"), "no-subject");
    shop.frame(&["scout"]);
    shop.ok("discussion ask --text First");
    shop.ok("discussion ask --text Second");
    for (id, text) in [("Q-0001", "First"), ("Q-0002", "Second")] {
        assert_eq!(shop.ok("discussion research")["action"], "await-user");
        assert_eq!(shop.ok("discussion status")["nextQuestion"]["text"], text);
        shop.ok(&format!("discussion answer --question {id} --text Yes"));
    }
    assert_eq!(shop.ok("discussion cycle-open")["action"], "dispatch");
}

/// DS-16 and DS-26.
#[test]
fn a_direct_question_goes_to_one_worker_and_its_answer_reaches_all() {
    let shop = Shop::new();
    shop.worker("a", &[findings(&[]), ("question", "printf 'Only the gateway.\\nNobody else.'".into())]);
    shop.worker("b", &[findings(&[])]);
    shop.frame(&["a", "b"]);
    assert_eq!(
        shop.ok("discussion address --to a-analyser --text 'Who calls it?'")["phase"],
        "awaiting-participant"
    );
    assert_eq!(shop.ok("discussion cycle-open")["action"], "await-participant");
    assert_eq!(shop.refused("discussion collect-answer --question Q-0001"), "unfinished");
    shop.ok("worker dispatch");
    assert_eq!((shop.calls("a"), shop.calls("b")), (vec!["question".to_string()], vec![]));
    assert_has(&shop.instruction("a", "question"), &["> Who calls it?", "Do not edit files"]);
    assert_eq!(
        shop.ok("discussion collect-answer --question Q-0001")["record"]["text"],
        "Only the gateway.\nNobody else."
    );
    assert_eq!(shop.ok("discussion collect-answer --question Q-0001")["created"], false);
    shop.ok("discussion research");
    assert_has(&shop.instruction("b", "research"), &["Only the gateway. Nobody else."]);
}

/// DS-18.
#[test]
fn only_new_input_is_researched_again_in_a_continuation_run() {
    let shop = Shop::drafted();
    shop.ok("discussion decide --text Soon");
    assert_eq!(
        (&shop.ok("discussion research")["action"], shop.calls("a").len()),
        (&json!("present-options"), 1)
    );
    shop.ok("discussion add-material --kind alternative --text 'Use the gateway'");
    assert_eq!(shop.ok("discussion cycle-open")["action"], "prepare-run");
    assert_eq!(shop.ok("discussion research")["action"], "closed");
    assert_has(&shop.instruction("a", "research"), &["Use the gateway"]);
    let draft = shop.ok("discussion draft");
    assert!(draft["cycles"][1]["run"].as_str().unwrap().ends_with("run-manifest-002.json"));
    assert_eq!(column(&draft["claims"], "id"), json!(["K-0002"]));
}

/// DS-24.
#[test]
fn commands_at_once_open_one_cycle_and_pay_once() {
    let shop = three_analysers();
    let opened = shop.run_together(vec!["discussion cycle-open --json".to_string(); 6]);
    assert_eq!(opened.into_iter().filter(|ran| ran.json()["created"] == true).count(), 1);
    shop.run_together(vec!["discussion research".to_string(); 3])
        .into_iter()
        .for_each(|ran| drop(ran.exits(0)));
    assert_eq!(shop.calls("beta"), ["research", "verify"]);
}

#[test]
fn workers_run_at_the_same_time() {
    let shop = Shop::new();
    for (name, other) in [("a", "b"), ("b", "a")] {
        let meet =
            format!("until [ -e \"$dir/../{other}/research\" ]; do sleep 0.05; done; {}", findings(&[]).1);
        shop.worker(name, &[("research", meet)]);
        shop.configure("timeout-seconds = 20\nattempts = 1");
    }
    shop.frame(&["a", "b"]);
    assert_eq!(shop.ok("discussion research")["action"], "closed");
}

/// DS-4 and DS-20.
#[test]
fn a_lead_drives_the_steps_itself_with_its_own_grouping() {
    let shop = three_analysers();
    shop.ok("discussion cycle-open");
    assert_eq!(
        column(&shop.ok("worker dispatch --dry-run")["invocations"], "duty"),
        json!(["research", "research", "research"])
    );
    assert_eq!((shop.refused("discussion settle"), shop.calls("alpha").len()), ("unfinished".into(), 0));
    shop.ok("worker dispatch");
    assert_eq!(shop.refused("convergence seed"), "unfinished");
    shop.ok("discussion settle");
    shop.write("groups.json", r#"{"groups": [["beta-analyser:2", "alpha-analyser:1"]]}"#);
    shop.ok("convergence seed --groups groups.json");
    assert_eq!(
        shop.ok("convergence plan-round")["assignments"][0]["findings"],
        json!(["F-002", "F-003", "F-004"])
    );
    for early in ["convergence apply-round", "convergence finalize", "discussion cycle-close"] {
        assert_eq!(shop.refused(early), "unfinished");
    }
    shop.ok("worker dispatch");
    shop.ok("convergence apply-round");
    let state = shop.ok("convergence finalize")["statePath"].as_str().unwrap().to_string();
    assert_eq!(shop.ok("convergence validate")["ok"], true);

    shop.write(
        &state,
        shop.read(&state).replace("\"verifier\": \"gamma-analyser\"", "\"verifier\": \"alpha-analyser\""),
    );
    assert_has(
        &shop.run("convergence validate").exits(1).stdout,
        &["alpha-analyser votes on its own finding F-002"],
    );
    assert_eq!(shop.ok("discussion cycle-close")["claims"][1]["verdicts"][1]["verifier"], "gamma-analyser");
    assert_eq!(shop.ok("discussion cycle-close")["created"], false);
    assert_eq!(classifications(&shop), json!(["agreed", "contested", "refuted", "unverified", "agreed"]));
}
