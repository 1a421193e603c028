//! Runs the tutorial's commands in one shell, and holds each output against the page.

use crate::support::*;

const SEPARATOR: &str = "--- next command ---\n";

#[test]
fn the_tutorial_runs_as_it_is_printed() {
    let blocks = include_str!("../../docs/tutorial.md").split("```console").skip(1);
    let blocks = blocks.map(|block| block.split_once("```").unwrap().0);
    let steps: Vec<_> = blocks
        .flat_map(|block| block.split("\n$ ").skip(1))
        .map(|step| step.split_once('\n').unwrap_or((step, "")))
        .collect();
    let script: String =
        steps.iter().map(|(command, _)| format!("{command}\nprintf '%s' '{SEPARATOR}'\n")).collect();

    let shop = Shop::new();
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_okstra"), shop.outside.path().join("bin/okstra")).unwrap();
    let printed = Ran::from(shop.program("sh").args(["-ec", &script]).output().unwrap()).exits(0).stdout;
    let outputs: Vec<_> = printed.split_terminator(SEPARATOR).collect();
    assert!(steps.len() > 20 && outputs.len() == steps.len());
    for ((command, shown), output) in steps.iter().zip(outputs) {
        assert!(output.starts_with(shown.trim_end()), "{command} printed:\n{output}");
    }
}
