//! Calls that run away or crash. Most of them hold the lock at that moment, to show that it is released.

use std::time::Duration;

use super::*;

#[track_caller]
fn assert_stops(name: &str, argument: &str, cause: &str) {
    let scene = Scene::new();
    scene.assert_refuses(scene.writer(), (name, &Scope::Task, argument), ("component", cause));
    assert_eq!(act(scene.writer(), "lock", &Scope::Task, "the next call").unwrap(), "the next call");
}

#[test]
fn an_endless_loop_ends_at_the_deadline() {
    // This needs an engine of its own, because each runtime advances the epoch of its engine.
    let engine = Engine::new(&settings::engine_config()).unwrap();
    // SAFETY: the bytes were compiled in this process, with the same settings.
    #[allow(unsafe_code)]
    let guest = unsafe { Component::deserialize(&engine, GUEST.serialize().unwrap()) }.unwrap();
    let (scene, runtime) = (Scene::new(), Runtime::link(&guest, Duration::from_secs(1)).unwrap());
    let stopped = scene.assert_unharmed(|| act_in(&runtime, scene.writer(), "locked spin", &Scope::Task, ""));
    assert_eq!(stopped.unwrap_err().message, "The component was stopped: it passed its deadline of 1 s.");
}

#[test]
fn a_call_cannot_sleep() {
    assert_stops("locked sleep", "", "not granted a clock");
}

#[test]
fn memory_ends_at_its_limit() {
    assert_stops("locked grow", "", "limit of 2 GiB of memory");
}

#[test]
fn the_memory_limit_covers_all_memories_and_tables_together() {
    // These core sections declare 1.5 GiB of memory and a table of 100,663,296 functions. They are written as bytes
    // because rustc emits only one memory.
    let memory: &[u8] = &[5, 5, 1, 0, 0x80, 0xc0, 0x01];
    let table: &[u8] = &[4, 7, 1, 0x70, 0, 0x80, 0x80, 0x80, 0x30];
    let instantiate = |sections: &[&[u8]]| {
        let mut component = b"\0asm\x0d\0\x01\0".to_vec();
        for (index, section) in (0..).zip(sections) {
            let (module, instance) = ([b"\0asm\x01\0\0\0", *section].concat(), [2, 4, 1, 0, index, 0]);
            component.extend([&[1, module.len() as u8][..], &module, &instance].concat());
        }
        let runtime = Runtime::link(&compile(&component), Duration::from_secs(60)).unwrap();
        runtime.run(Grants::default(), |_, _| Ok(Ok(()))).map_err(|error| error.message)
    };
    assert_eq!(instantiate(&[memory]), Ok(()));
    for second in [memory, table] {
        let stopped = "The component was stopped: it passed its limit of 2 GiB of memory.";
        assert_eq!(instantiate(&[memory, second]), Err(stopped.into()));
    }
}

#[test]
fn a_read_cannot_fill_the_hosts_memory() {
    let scene = Scene::new();
    File::create(scene.at("shop/sparse")).unwrap().set_len((256 << 20) + 1).unwrap();
    scene.assert_refuses(scene.reader(), ("read", &Scope::Source, "sparse"), ("denied", "limit of 256 MiB"));
}

#[test]
fn handles_cannot_use_up_the_hosts_descriptors() {
    let scene = Scene::new();
    scene.assert_refuses(scene.writer(), ("locked hoard-handles", &Scope::Task, ""), ("denied", "so many"));
}

#[test]
fn a_panic_is_an_error_with_its_message() {
    assert_stops("locked panic", "the rule broke", "the rule broke");
}

#[test]
fn a_panics_message_is_cut_short() {
    let error = act(Grants::default(), "panic", &Scope::Task, &"long ".repeat(100_000)).unwrap_err();
    assert!(error.message.contains("long long") && error.message.len() < 5000, "{}", error.message.len());
}

#[test]
fn endless_recursion_and_an_exit_end_only_the_call() {
    assert_stops("locked recurse", "", "call stack exhausted");
    assert_stops("locked exit", "", "exit status 0");
}
