//! What a call can reach besides files: handles, the lock, tools and WASI.

use super::*;

fn with_echo_as_tool(scene: &Scene) -> Grants {
    Grants { memory_tool: Some(which::which("echo").unwrap()), ..scene.writer() }
}

#[test]
fn a_handle_ends_with_its_call() {
    let scene = Scene::new();
    let handle = act(scene.writer(), "keep-handle", &Scope::Task, "").unwrap();
    scene.assert_refuses(
        scene.reader(),
        ("use-handle", &Scope::Task, &handle),
        ("component", "unknown handle"),
    );
}

#[test]
fn a_lock_that_is_never_dropped_ends_with_its_call() {
    let scene = Scene::new();
    let kept = scene.assert_unharmed(|| act(scene.writer(), "locked return", &Scope::Task, "held"));
    assert_eq!(kept.unwrap(), "held");
}

#[test]
fn a_call_that_reads_cannot_lock() {
    let scene = Scene::new();
    scene.assert_refuses(scene.reader(), ("lock", &Scope::Task, ""), ("denied", "the lock"));
}

#[test]
fn a_call_cannot_wait_for_its_own_lock() {
    let scene = Scene::new();
    scene.assert_refuses(scene.writer(), ("locked lock", &Scope::Task, ""), ("denied", "the lock"));
}

#[test]
fn a_tool_that_was_not_granted_is_refused() {
    let scene = Scene::new();
    scene.assert_refuses(scene.writer(), ("tool", &Scope::Task, ""), ("denied", "memory-add"));
}

#[test]
fn no_tool_runs_under_the_lock() {
    let scene = Scene::new();
    let grants = with_echo_as_tool(&scene);
    scene.assert_refuses(grants, ("locked tool", &Scope::Task, ""), ("denied", "while it holds the lock"));
}

#[test]
fn no_shell_reads_the_values_for_a_tool() {
    let (scene, value) = (Scene::new(), "a  $HOME 'b' *");
    let printed = act(with_echo_as_tool(&scene), "tool", &Scope::Task, value).unwrap();
    assert!(printed.starts_with("memory add --file "), "{printed}");
    assert!(
        printed.contains(&format!("--title {value} --source-key {value} --project {value} ")),
        "{printed}"
    );
}

fn why_it_does_not_load(example: &str) -> String {
    let component = guest(&format!("examples/{example}.wasm"));
    format!("{:#}", Runtime::link(&component, crate::runtime::limits::DEADLINE).err().expect("it is refused"))
}

#[test]
fn wasi_has_no_files() {
    let refusal = why_it_does_not_load("files");
    assert!(refusal.contains("wasi:filesystem/"), "{refusal}");
}

#[test]
fn wasi_has_no_network() {
    let refusal = why_it_does_not_load("sockets");
    assert!(refusal.contains("wasi:sockets/"), "{refusal}");
}

#[test]
fn wasi_has_no_environment_and_no_arguments() {
    assert_eq!(act(Grants::default(), "wasi-environment", &Scope::Task, "").unwrap(), "0");
}
