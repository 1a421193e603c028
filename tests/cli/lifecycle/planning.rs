//! The way to a plan, and the user's decision about it.

use serde_json::json;

use crate::planners::{CHECK, TASK_FOLDER, discovery, option, plan, stage, verdict};
use crate::support::{Shop, assert_has, column, finding, prints};

#[test]
fn a_pinned_brief_reaches_an_approved_plan_in_five_calls_and_the_checkout_stays_as_it_was() {
    let shop = Shop::ready_to_run();
    shop.write("notes.txt", "mine");
    let checkout = || {
        ["status --porcelain -- . :!.okstra", "rev-parse --abbrev-ref HEAD", "ls-files -s", "stash list"]
            .map(|line| shop.git(line))
    };
    let before = checkout();

    let first = shop.run("run limits-api").exits(0);
    assert_has(
        &first.stderr,
        &["analysers a, b, c; editor a", "Expect 5 calls", "uncommitted work in 1 file"],
    );
    assert_has(&first.stdout, &[CHECK, "Next: okstra run shop:main:limits-api --accept-checks"]);
    let status = shop.ok("run limits-api --accept-checks");
    assert_eq!((&status["waitsFor"], &status["calls"]), (&json!("approval"), &json!(5)));
    assert_eq!(
        [shop.calls("a"), shop.calls("b"), shop.calls("c")],
        [&["discover", "options", "plan"][..], &["verify"], &["verify"]]
    );
    assert_eq!(column(&status["requirements"], "id"), json!(["N-0001", "N-0003"]));
    assert_eq!(status["branch"], "feature/limits-api");
    assert_has(&shop.instruction("a", "plan"), &["The limit is one constant", "A token bucket", CHECK]);

    let shown = shop.run("plan show limits-api").exits(0).stdout;
    assert_has(
        &shown,
        &["Stage 1: Count", "`src/limit.py`", "N-0003 (stage 1)", CHECK, "`sh tests/test_1.py`"],
    );
    let approved = shop.ok("plan approve limits-api");
    assert_eq!(approved["planPath"], format!("{TASK_FOLDER}/runs/implementation-planning/plans/plan-001.md"));
    assert_eq!((&approved["approved"], &approved["waitsFor"]), (&json!(true), &json!(null)));
    assert_eq!(approved["workflow"]["nextRecommendedPhase"]["phase"], "implementation");
    assert_eq!(shop.ok("plan approve limits-api")["created"], false);
    assert_eq!(
        (&approved["calls"], &approved["next"]),
        (&json!(5), &json!("okstra run shop:main:limits-api"))
    );
    assert_eq!(checkout(), before);
    assert_eq!(shop.ok("discussion links limits")["links"][0]["hasPlan"], true);
}

#[test]
fn a_described_error_is_researched_once_diagnosed_and_planned_on_a_fix_branch() {
    let shop = Shop::new();
    let mut discovery = discovery();
    (discovery["category"], discovery["next"]) = (json!("bugfix"), json!("error-analysis"));
    discovery["questions"] = json!([{"text": "For each client?", "options": ["Yes", "No"]}]);
    let hypothesis = json!({"cause": "One too many", "evidence": finding("", "LIMIT = 100")["evidence"], "validation": "Send 101"});
    let own = [
        ("discover", prints(&discovery)),
        ("diagnose", prints(&json!({"symptom": "It lets 101 in", "hypotheses": [hypothesis]}))),
        ("options", prints(&json!({"options": [option("Compare strictly"), option("Lower the constant")]}))),
    ];
    shop.planner("a", &own);
    shop.planner("b", &[("verify", prints(&json!({"verdicts": []})))]);
    let start = format!("run --about 'One request too many' --check '{CHECK}'");

    assert_eq!(shop.ok(&start)["nextQuestion"]["text"], "For each client?");
    shop.ok("task answer --question qu-1 --text 'Yes, by key'");
    assert_eq!(column(&shop.ok(&start)["options"], "coveragePercent"), json!([100, 100]));
    assert_eq!(shop.refused("task select --option 3"), "no-such-option");
    shop.ok("task select --option 2");
    let status = shop.ok("run");
    assert_eq!(
        (&status["waitsFor"], &status["branch"]),
        (&json!("approval"), &json!("fix/one-request-too-many"))
    );
    assert_eq!(shop.calls("a").iter().filter(|duty| *duty == "research").count(), 1);
    assert_has(
        &shop.instruction("a", "plan"),
        &["Yes, by key", "One too many", "Lower the constant", "b finds one constant"],
    );
    assert_has(&shop.run("plan show").stdout, &["nobody could judge stage 1"]);
}

#[test]
fn an_objection_that_the_amendment_does_not_meet_is_on_the_approval_screen() {
    let shop = Shop::ready_to_run();
    shop.planner("b", &[("verify", prints(&verdict("disagree", "It forgets the gateway")))]);
    let status = shop.ok("run limits-api --no-checks");
    assert_eq!((&status["calls"], &status["plan"]["objections"]), (&json!(6), &json!(1)));
    assert_has(&shop.instruction("a", "plan"), &["To stage 1: It forgets the gateway"]);
    let shown = shop.run("plan show limits-api").stdout;
    assert_has(&shown, &["Stage 1, b-analyser: It forgets the gateway", "after one amendment", "No check:"]);
}

#[test]
fn an_invalid_plan_gets_one_retry_with_the_reason_and_is_never_approvable() {
    let shop = Shop::ready_to_run();
    shop.planner("a", &[("plan", prints(&plan(&[stage(1, "../outside.py")])))]);
    let stopped = shop.run("run limits-api --no-checks").exits(0).stdout;
    assert_has(&stopped, &["a-editor failed at `plan`", "leads out of the project", "--choice retry"]);
    assert_eq!(shop.calls("a"), ["discover", "options", "plan", "plan"]);
    assert_has(&shop.instruction("a", "plan"), &["Your last reply was unusable", "leads out of the project"]);
    assert_eq!(shop.refused("plan approve limits-api"), "no-plan");
    assert_eq!(shop.ok("run limits-api")["calls"], 4);

    shop.planner("a", &[]);
    shop.ok("task resolve limits-api --choice retry");
    assert_eq!(shop.ok("run limits-api")["waitsFor"], "approval");
}

#[test]
fn a_plan_in_prose_keeps_its_meaning_and_is_the_planners_input() {
    let shop = Shop::planned();
    shop.write("plan.md", "Use a sliding window.");
    shop.ok("plan add limits-api --file plan.md");
    let approved = shop.ok("plan approve limits-api");
    assert_eq!(
        (&approved["sequence"], &approved["approved"], &approved["stages"]),
        (&json!(2), &json!(true), &json!([]))
    );
    let status = shop.ok("run limits-api");
    assert_eq!((&status["waitsFor"], &status["plan"]["approved"]), (&json!("approval"), &json!(false)));
    assert_has(&shop.instruction("a", "plan"), &["> Use a sliding window."]);
}

#[test]
fn a_start_that_is_refused_writes_nothing_and_says_what_to_do() {
    let shop = Shop::ready_to_run();
    shop.write("bad.md", "# No frontmatter");
    let before = shop.files(".okstra");
    for (line, code, told) in [
        ("run limits-api --worker scout", "invalid-roster", "Install Claude Code"),
        ("run limits", "invalid-start", "okstra run shop:main:limits-docs"),
        ("run", "ambiguous-task", "shop:main:limits-api, shop:main:limits-docs"),
        ("run limtis-api", "unknown-task", "okstra status"),
        ("run --brief bad.md", "invalid-brief", "frontmatter"),
        ("run limits-api --about Other", "task-taken", "has a brief"),
        ("run limits-api --base-ref nowhere", "unknown-ref", "--base-ref"),
        ("run limits-api --check ''", "invalid-command", "--no-checks"),
        ("run other --brief .okstra/briefs/main/limits-api.md", "wrong-target", "limits-api"),
        ("task select limits-api --option 1", "not-started", "okstra run shop:main:limits-api"),
    ] {
        assert_eq!(shop.refused(line), code, "{line}");
        assert_has(&shop.run(line).stderr, &[told]);
    }
    assert_eq!(shop.files(".okstra"), before);
    assert!(!shop.root.join(TASK_FOLDER).exists());
}

#[test]
fn a_brief_gives_the_same_task_however_it_was_saved() {
    let brief = "---\nbrief-id: x\nparent-id: self\ngenerator: hand\nreporter-confirmations: complete\n\
        recommended-next-phase: requirements-discovery\n---\n# Cap the calls\n\n## Context\n\n- Too many\n\n\
        ## Requirements\n\n- N-0002: Allow 100\n\n- Log each refusal\n\n## Reporter Confirmations\n";
    let shop = Shop::new();
    shop.planner("a", &[]);
    shop.write("brief.md", brief);
    let clean = shop.ok("run --brief brief.md --no-checks");
    assert_eq!(column(&clean["requirements"], "id"), json!(["N-0002", "N-0001"]));
    shop.write("brief.md", format!("\u{feff}{}", brief.replace('\n', "\r\n")));
    assert_eq!(shop.ok("run --brief brief.md"), clean);
    assert_eq!(shop.ok("run cap-calls"), clean);
}

#[test]
fn the_planner_and_its_verifiers_get_the_rule_packs_and_doctor_checks_them() {
    let shop = Shop::ready_to_run();
    shop.write("rules/SKILL.md", "Never log a key.");
    shop.write(".env", "KEY=hunter2");
    shop.set_in_project(
        json!({"reviewRulePacks": ["rules", "gone.md", ".env"], "worktreeSyncDirs": ["Venv"]}),
    );
    assert_has(
        &shop.run("run limits-api --no-checks").exits(0).stderr,
        &["gone.md is left out", ".env is left out", "names Venv"],
    );
    for instruction in [shop.instruction("a", "plan"), shop.instruction("b", "verify")] {
        assert!(instruction.contains("> Never log a key.") && !instruction.contains("hunter2"));
    }
    let doctor = shop.run("doctor --json").exits(1).json();
    assert_eq!(
        (&doctor["reviewRulePacks"], doctor["problems"].as_array().unwrap().len()),
        (&json!(["rules"]), 2)
    );
}
