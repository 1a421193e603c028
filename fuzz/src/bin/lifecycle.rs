//! The input is `lifecycle/records.jsonl`, as a hand, a merge or a clone may have left it.

#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use okstra_discussion::model::lifecycle::{LifecycleEvent, TaskBranch};
use okstra_discussion::project::{audit, status, verifying};
use okstra_discussion::report::{assembly, task as report};
use okstra_fuzz::driver::Driver;
use okstra_fuzz::logs::{check_reader, read, renumber};
use okstra_fuzz::variants::lot;
use okstra_fuzz::verbs::{Answer, parsed};
use okstra_fuzz::{stories, world};
use serde_json::json;

const COMMANDS: &[fn(&mut Driver) -> Answer] = &[
    |task| Ok(task.status()),
    |task| task.shown_plan(),
    |task| parsed(report::show(&task.disk, &task.call(), task.machine.to_string())),
    |task| parsed(assembly::finalize(&task.disk, &task.call())),
    |task| parsed(verifying::verify(&task.disk, &task.call())),
    |task| parsed(verifying::replay(&task.log(), None)),
    |task| parsed(audit::of(&task.disk, &task.call(), false)),
    |task| parsed(status::of(&task.disk, "shop")),
    |task| task.start(json!({"from": "final-verification"})),
    |task| task.start(json!({"fixCycle": true, "about": "It is slow"})),
    |task| task.answer("QU-0001", "1"),
    |task| task.select(1),
    |task| task.approve(None),
    |task| task.reject("Use a queue"),
    |task| task.resolve("retry", None),
    |task| task.resolve("allow", None),
    |task| task.resolve("replan", None),
    |task| task.waive("defect", "D-0001"),
    |task| task.hand_off("pr"),
];

/// Each of these runs the project's commands or its hooks, or lets an executor write.
const NEEDS_CONSENT: [&str; 5] = ["command", "gate", "stages", "commit", "merge"];

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    okstra_fuzz::edits::mutate(data, size, max_size, seed)
});

thread_local!(static MACHINE: serde_json::Value = stories::built().machine);

fuzz_target!(|input: &[u8]| {
    let (mut task, lot) = (Driver::on(world::project()), lot(input));
    // The `log` target has most of the reader, which all logs share.
    if (lot >> 32).is_multiple_of(8) {
        check_reader(&task.disk, input, LifecycleEvent::Branched(TaskBranch { name: "topic".into() }));
    }
    renumber::<LifecycleEvent>(&task.disk, input, |_, _| {});
    if (lot >> 40).is_multiple_of(4)
        && let Ok(proceeding) = task.cloned_elsewhere().proceed()
    {
        let work = &proceeding["work"];
        assert!(NEEDS_CONSENT.iter().all(|kind| work["kind"] != *kind), "a clone runs {work}");
    }
    // A refusal is as good as a result, but what a command has written must open.
    task.machine = MACHINE.with(Clone::clone);
    let _ = COMMANDS[lot % COMMANDS.len()](&mut task);
    if let Ok(proceeding) = task.proceed()
        && let Some(call) = proceeding["work"]["calls"].get(0)
    {
        let _ = task.begin(call);
    }
    read::<LifecycleEvent>(&task.disk).unwrap();
});
