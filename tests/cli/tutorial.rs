//! Runs a manual page's commands in one shell, and holds each output against the page.

use crate::builders::{all_met, honest_work, part, unmet, with_defect};
use crate::planners::plan;
use crate::support::*;

/// Scripts stand in for them.
const AGENTS: [&str; 3] = ["claude", "codex", "gemini"];
const SEPARATOR: &str = "--- next command ---\n";

fn run_as_printed(shop: &Shop, page: &str, fewest_steps: usize) {
    let blocks = page.split("```console").skip(1);
    let blocks = blocks.map(|block| block.split_once("```").unwrap().0);
    let steps: Vec<_> = blocks
        .flat_map(|block| block.split("\n$ ").skip(1))
        .map(|step| step.split_once('\n').unwrap_or((step, "")))
        .collect();
    let script: String =
        steps.iter().map(|(command, _)| format!("{command}\nprintf '%s' '{SEPARATOR}'\n")).collect();

    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_okstra"), shop.outside.path().join("bin/okstra")).unwrap();
    let printed = Ran::from(shop.program("sh").args(["-ec", &script]).output().unwrap()).exits(0).stdout;
    let outputs: Vec<_> = printed.split_terminator(SEPARATOR).collect();
    assert!(steps.len() >= fewest_steps && outputs.len() == steps.len());
    for ((command, shown), output) in steps.iter().zip(outputs) {
        // A line of dots stands for lines that the page leaves out.
        let mut parts = shown.trim_end().split("…\n");
        let start = output.strip_prefix(parts.next().unwrap());
        let rest = parts.fold(start, |rest, part| Some(rest?.split_once(part)?.1));
        assert!(rest.is_some(), "{command} printed:\n{output}");
    }
}

fn make_the_agents_the_roster(shop: &Shop) {
    let config = std::fs::read_to_string(shop.home.join("config.toml")).unwrap();
    std::fs::write(shop.home.join("config.toml"), format!("roster = {AGENTS:?}\n{config}")).unwrap();
}

#[test]
fn the_tutorial_runs_as_it_is_printed() {
    let pages = concat!(include_str!("../../docs/commands.md"), include_str!("../../docs/follow-ups.md"));
    run_as_printed(&Shop::new(), pages, 21);
}

#[test]
fn the_page_on_running_a_task_runs_as_it_is_printed() {
    let shop = Shop::ready_to_run();
    let mut discovery = crate::planners::discovery();
    discovery["checks"] = serde_json::json!(["sh test.sh"]);
    for name in AGENTS {
        shop.planner(name, &[("discover", prints(&discovery))]);
    }
    make_the_agents_the_roster(&shop);
    shop.write("test.sh", crate::planners::CHECK);
    shop.commit();
    run_as_printed(&shop, include_str!("../../docs/running.md"), 8);
}

#[test]
fn the_page_on_building_runs_as_it_is_printed() {
    let mut stages = [part(1, &[]), part(2, &[1])];
    (stages[0]["title"], stages[1]["title"]) = ("Count the requests".into(), "Answer with 429".into());
    let shop = Shop::ready_to_build(&stages);
    let done = prints(&serde_json::json!({"status": "done", "summary": "It is built"}));
    let work = format!("{}\n[ $OKSTRA_STAGE = 1 ] || echo Limits > CHANGELOG.md\n{done}", honest_work());
    for name in AGENTS {
        shop.builder(name, &[("plan", prints(&plan(&stages))), ("implement", work.clone())]);
    }
    make_the_agents_the_roster(&shop);
    shop.one_reviews("gemini", None, &[unmet("N-0003", "Internal callers are counted too"), all_met()]);
    shop.one_reviews("codex", None, &[all_met(), with_defect("The limit is never read")]);
    shop.git("switch -qc other/limits");
    shop.write("src/counter.py", "COUNTS = {}\n");
    shop.commit_the_source();
    shop.git("switch -q main");
    shop.git("init -q --bare ../origin.git");
    shop.git("remote add origin ../origin.git");
    shop.plan_and_approve("");
    run_as_printed(&shop, include_str!("../../docs/building.md"), 9);
}
