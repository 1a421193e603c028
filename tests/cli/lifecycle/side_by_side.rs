//! Several stages at once, in one command or in several.

use serde_json::json;

use super::staging::{RUN, assert_accepted, honest_work_and_wait};
use crate::builders::{RUN_TESTS, gives_up, honest_work_and, part};
use crate::support::{Ran, Shop, assert_has, column};

/// It ends only if the other stage begins meanwhile.
fn meeting(other: u32) -> String {
    honest_work_and(&format!(
        "echo > $dir/began-$OKSTRA_STAGE; until [ -e $dir/began-{other} ]; do sleep 0.05; done"
    ))
}

fn rounds<const STAGES: usize>(shop: &Shop, stages: [u32; STAGES]) -> [usize; STAGES] {
    stages.map(|stage| shop.rounds(stage).len())
}

#[test]
fn a_stage_begins_as_soon_as_it_is_ready_and_a_job_is_free() {
    let shop = Shop::approved(&[part(1, &[]), part(2, &[]), part(3, &[2])]);
    shop.executes(1, &[&meeting(3)]);
    shop.executes(3, &[&meeting(1)]);

    let ran = shop.run("run limits-api --jobs 2").exits(0);
    assert_has(&ran.stderr, &["stage 1: a-", "stage 3: sh run-tests.sh"]);
    assert_accepted(&shop.ok("task status limits-api"));
    assert_eq!(rounds(&shop, [1, 2, 3]), [1, 1, 1]);
    assert_eq!(shop.git("worktree list").lines().count(), 5, "no disposable worktree is left");
    shop.run("discussion check").exits(0);
}

#[test]
fn no_more_stages_run_than_jobs_allows_and_one_that_stops_holds_up_no_other() {
    let shop = Shop::approved(&[part(1, &[]), part(2, &[]), part(3, &[])]);
    shop.executes(1, &[&format!("{}\n{}", honest_work_and_wait(), gives_up("Too hard"))]);
    shop.executes(2, &[&honest_work_and_wait()]);
    let running = shop.start_until_the_executor_waits("run limits-api --jobs 2", 2);
    assert_eq!(shop.ok("task status limits-api")["stages"][2]["state"], "ready");

    shop.let_the_executor_go();
    let status = Ran::from(running.wait_with_output().unwrap()).exits(0).json();
    assert_eq!(column(&status["stages"], "state"), json!(["blocked", "done", "done"]));
}

#[test]
fn several_commands_share_the_stages_and_never_take_the_same() {
    let shop = Shop::approved(&[part(1, &[]), part(2, &[]), part(3, &[1, 2])]);
    shop.executes(1, &[&meeting(2)]);
    shop.executes(2, &[&meeting(1)]);

    for ran in shop.run_together(["run limits-api --json"; 3].map(String::from)) {
        assert_accepted(&ran.exits(0).json());
    }
    assert_eq!((rounds(&shop, [1, 2, 3]), shop.review_rounds(None).len()), ([1, 1, 1], 3));
}

#[test]
fn auto_takes_the_stage_that_no_other_command_has_and_clean_refuses_meanwhile() {
    let shop = Shop::approved(&[part(1, &[]), part(2, &[])]);
    shop.executes(1, &[&honest_work_and_wait()]);
    let first = shop.start_until_the_executor_waits(RUN, 1);

    assert_eq!(column(&shop.ok("run limits-api --stage auto")["stages"], "state"), json!(["active", "done"]));
    assert_has(&shop.run("run limits-api --stage auto").exits(0).stderr, &["by another okstra command"]);
    assert_eq!(shop.refused("task clean limits-api"), "task-running");
    shop.let_the_executor_go();
    assert_accepted(&Ran::from(first.wait_with_output().unwrap()).exits(0).json());
    assert_eq!(rounds(&shop, [1, 2]), [1, 1]);
}

#[test]
fn the_checks_of_two_commands_take_turns_on_one_port() {
    let shop = Shop::ready_to_build(&[part(1, &[]), part(2, &[])]);
    shop.configure("[checks]\nwritable = ['~/ports']");
    shop.plan_and_approve("--lint 'mkdir $HOME/ports/8080 && sleep 1 && rm -r $HOME/ports/8080'");
    shop.executes(1, &[&meeting(2)]);
    shop.executes(2, &[&meeting(1)]);

    for ran in shop.run_together([1, 2].map(|stage| format!("run limits-api --stage {stage}"))) {
        ran.exits(0);
    }
    let stages = shop.ok("task status limits-api")["stages"].take();
    assert_eq!(
        (column(&stages, "state"), column(&stages, "failures")),
        (json!(["done", "done"]), json!([0, 0]))
    );
}

#[test]
fn stages_side_by_side_do_not_overdraw_the_budget() {
    let shop = Shop::approved(&[part(1, &[]), part(2, &[]), part(3, &[])]);
    let status = shop.ok("run limits-api --jobs 3 --max-calls 7");
    assert_eq!((&status["waitsFor"], &status["calls"]), (&json!("budget"), &json!(7)));
    assert_eq!(["a", "b", "c"].map(|name| shop.calls(name).len()).iter().sum::<usize>(), 7);
    assert_accepted(&shop.ok("run limits-api --jobs 3 --max-calls 14"));
}

#[test]
fn two_tasks_of_one_repository_go_all_the_way_at_once_and_keep_apart() {
    let shop = Shop::ready_to_build(&[part(1, &[]), part(2, &[])]);
    // A stage waits for its like in the other task, so the two are sure to overlap.
    let meeting = honest_work_and(
        "echo \"# ${PWD##*/}\" >> src/part_$OKSTRA_STAGE.py; echo > $dir/began-${PWD##*/}\n\
         for task in api docs; do until [ -e $dir/began-limits-$task-s$OKSTRA_STAGE ]; do sleep 0.05; done; done",
    );
    [1, 2].into_iter().for_each(|stage| shop.executes(stage, &[&meeting]));
    let tasks = ["limits-api", "limits-docs"];
    let both = |verb: &str, flags: &str| {
        let ended = shop.run_together(tasks.map(|task| format!("{verb} {task} {flags} --json")));
        ended.into_iter().map(|ran| ran.exits(0).json()).collect::<Vec<_>>()
    };
    both("run", &format!("--check '{RUN_TESTS}'"));
    both("plan approve", "");
    let statuses = both("run", "--jobs 2");
    both("task clean", "");

    for (task, status) in tasks.iter().zip(&statuses) {
        assert_accepted(status);
        assert_eq!(shop.git(&format!("rev-list --count main..feature/{task}")), "3\n");
        let authors = shop.git(&format!("grep -h '^# ' feature/{task} -- src"));
        assert_eq!(authors, format!("# {task}-s1\n# {task}-s2\n"));
    }
    let calls = ["a", "b", "c"].map(|name| shop.calls(name).len()).iter().sum::<usize>();
    assert_eq!(column(&json!(statuses), "calls"), json!([calls / 2, calls / 2]));
    assert_eq!([shop.git("branch").lines().count(), shop.git("worktree list").lines().count()], [7, 1]);
}
