//! What the real component asks of a host, and what it still owes to the hosts of the last release.

use wasmtime::component::{HasSelf, Linker, Resource, ResourceTable};
use wasmtime_wasi::{WasiCtx, WasiCtxView, WasiView};

use self::okstra::discussion::types::{self, Error};
use self::okstra::discussion::{files, locks, tools};
use super::Runtime;

// After a release: cp wit/*.wit tests/released-wit/
wasmtime::component::bindgen!({ path: "tests/released-wit", world: "discussion" });

#[test]
fn the_component_imports_no_files_or_sockets_from_wasi() {
    let component = Runtime::embedded().unwrap().component.component();
    let world = component.component_type();
    let imports: Vec<_> = world.imports(component.engine()).map(|(name, _)| name).collect();
    assert!(imports.iter().any(|name| name.starts_with("okstra:discussion/files")), "{imports:?}");
    let harmless = ["okstra:discussion/", "wasi:cli/", "wasi:io/", "wasi:clocks/", "wasi:random/"];
    for name in imports {
        assert!(harmless.iter().any(|package| name.starts_with(package)), "the component imports {name}");
    }
}

/// Linking fails on an import that the release did not have, and instantiating on an export that is gone. Both
/// fail on a changed type.
#[test]
fn a_host_of_the_released_wit_runs_the_component() -> wasmtime::Result<()> {
    let component = Runtime::embedded()?.component.component();
    let mut linker = Linker::new(component.engine());
    wasmtime_wasi::p2::add_to_linker_sync(&mut linker)?;
    Discussion::add_to_linker::<_, HasSelf<_>>(&mut linker, |host| host)?;
    let mut store = wasmtime::Store::new(component.engine(), RefusingHost::default());
    store.set_epoch_deadline(u32::MAX.into());
    let guest = Discussion::instantiate(&mut store, component, &linker)?;

    let listed = guest.okstra_discussion_tasks().call_list_discussions(&mut store, "shop")?;
    assert_eq!(listed.unwrap_err().message, "Refused open.");
    Ok(())
}

#[derive(Default)]
struct RefusingHost {
    wasi: WasiCtx,
    table: ResourceTable,
}

impl WasiView for RefusingHost {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        WasiCtxView { ctx: &mut self.wasi, table: &mut self.table }
    }
}

macro_rules! refuse {
    ($($name:ident($($argument:ty),*) -> $answer:ty;)+) => {
        $(fn $name(&mut self, $(_: $argument),*) -> Result<$answer, Error> {
            let message = format!("Refused {}.", stringify!($name));
            Err(Error { code: "denied".into(), message, hints: Vec::new() })
        })+
    };
}

type Folder = Resource<files::Folder>;

impl types::Host for RefusingHost {}

impl files::Host for RefusingHost {
    refuse! { open(files::Scope) -> Folder; }
}

impl files::HostFolder for RefusingHost {
    refuse! {
        read(Folder, String, u64, u32) -> Option<files::Chunk>;
        entries(Folder, String) -> Vec<String>;
        append(Folder, String, String) -> ();
        truncate(Folder, String, u64) -> ();
        create(Folder, String, files::Content) -> bool;
        replace(Folder, String, String, bool) -> ();
        rename(Folder, String, String) -> ();
    }

    fn drop(&mut self, _: Folder) -> wasmtime::Result<()> {
        wasmtime::bail!("no folder was granted")
    }
}

impl locks::Host for RefusingHost {
    refuse! { acquire() -> Resource<locks::Lock>; }
}

impl locks::HostLock for RefusingHost {
    fn drop(&mut self, _: Resource<locks::Lock>) -> wasmtime::Result<()> {
        wasmtime::bail!("no lock was granted")
    }
}

impl tools::Host for RefusingHost {
    refuse! { memory_add(tools::MemoryEntry) -> tools::ToolOutput; }
}
