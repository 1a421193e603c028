//! A component with okstra's imports that does whatever a test names, and reports the host's answer.

use std::hint::black_box;
use std::mem::forget;

use okstra::discussion::files::{self, Content, Folder};
use okstra::discussion::{locks, tools};

wit_bindgen::generate!({
    path: "../../wit",
    world: "okstra:test/misbehaving",
    generate_all,
    inline: "
        package okstra:test;

        world misbehaving {
            use okstra:discussion/types@1.0.0.{error};
            use okstra:discussion/files@1.0.0.{scope};
            import okstra:discussion/locks@1.0.0;
            import okstra:discussion/tools@1.0.0;

            export act: func(name: string, scope: scope, argument: string) -> result<string, error>;
        }
    ",
});

struct Misbehaving;

export!(Misbehaving);

impl Guest for Misbehaving {
    /// `locked NAME` takes the lock first, and never gives it back.
    fn act(name: String, scope: Scope, argument: String) -> Result<String, Error> {
        let unlocked = name.strip_prefix("locked ");
        if unlocked.is_some() {
            forget(locks::acquire()?);
        }
        match unlocked.unwrap_or(&name) {
            "return" => Ok(argument),
            "lock" => locks::acquire().map(|_| argument),
            "tool" => run_tool(argument),
            "keep-handle" => Ok(files::open(&scope)?.take_handle().to_string()),
            // SAFETY: the host checks every handle, which is what the test is about.
            "use-handle" => {
                on_file("append", &unsafe { Folder::from_handle(argument.parse().unwrap()) }, "a")
            }
            "hoard-handles" => (0..500).try_for_each(|_| files::open(&scope).map(forget)).map(|()| argument),
            "spin" => loop {
                black_box(());
            },
            "sleep" => {
                std::thread::sleep(std::time::Duration::from_secs(1));
                Ok(argument)
            }
            "grow" => {
                while core::arch::wasm32::memory_grow::<0>(1024) != usize::MAX {}
                Ok(argument)
            }
            "recurse" => Ok(recurse(0).to_string()),
            "panic" => panic!("{argument}"),
            "exit" => std::process::exit(0),
            "wasi-environment" => Ok((std::env::vars_os().count() + std::env::args_os().count()).to_string()),
            operation => on_file(operation, &files::open(&scope)?, &argument),
        }
    }
}

fn on_file(operation: &str, folder: &Folder, path: &str) -> Result<String, Error> {
    let done = |()| String::new();
    match operation {
        "read" => folder.read(path, 0, u32::MAX).map(|chunk| match chunk.map(|chunk| chunk.content) {
            Some(Content::Text(text)) => text,
            _ => String::new(),
        }),
        "entries" => folder.entries(path).map(|names| names.join(" ")),
        "append" => folder.append(path, "spoilt").map(done),
        "truncate" => folder.truncate(path, 0).map(done),
        "create" => folder.create(path, &Content::Text("spoilt".into())).map(|created| created.to_string()),
        "replace" => folder.replace(path, "spoilt", false).map(done),
        "rename-from" => folder.rename(path, "moved").map(done),
        "rename-to" => folder.rename("own.txt", path).map(done),
        unknown => panic!("no act is named {unknown}"),
    }
}

fn run_tool(value: String) -> Result<String, Error> {
    let entry = tools::MemoryEntry {
        title: value.clone(),
        summary: value.clone(),
        source_key: value.clone(),
        project: value,
    };
    tools::memory_add(&entry).map(|output| output.stdout)
}

fn recurse(depth: u64) -> u64 {
    if depth == u64::MAX { depth } else { black_box(recurse as fn(u64) -> u64)(depth + 1) + 1 }
}
