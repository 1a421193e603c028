//! Runs a manual page's commands in one shell, and holds each output against the page.

use crate::support::*;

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

#[test]
fn the_tutorial_runs_as_it_is_printed() {
    run_as_printed(&Shop::new(), include_str!("../../docs/tutorial.md"), 21);
}

#[test]
fn the_page_on_running_a_task_runs_as_it_is_printed() {
    let shop = Shop::ready_to_run();
    let mut discovery = crate::planners::discovery();
    discovery["checks"] = serde_json::json!(["sh test.sh"]);
    for name in ["claude", "codex", "gemini"] {
        shop.planner(name, &[("discover", prints(&discovery))]);
    }
    let config = std::fs::read_to_string(shop.home.join("config.toml")).unwrap();
    std::fs::write(
        shop.home.join("config.toml"),
        format!("roster = ['claude', 'codex', 'gemini']\n{config}"),
    )
    .unwrap();
    shop.write("test.sh", crate::planners::CHECK);
    shop.commit();
    run_as_printed(&shop, include_str!("../../docs/running.md"), 8);
}
