//! Loads the component that `build.rs` compiled into this binary.
#![allow(unsafe_code)]

use wasmtime::component::Component;
use wasmtime::{Engine, Result};

use super::settings::engine_config;

/// wasmtime lays the code out at page boundaries, counted from the first byte.
#[repr(C, align(4096))]
struct PageAligned<Bytes: ?Sized>(Bytes);

static PRECOMPILED: &PageAligned<[u8]> =
    &PageAligned(*include_bytes!(concat!(env!("OUT_DIR"), "/okstra-discussion.cwasm")));

/// Runs the code straight from the binary's own pages, since copying it would take two fifths of a short command's
/// time.
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
pub fn load() -> Result<Component> {
    use rustix::mm::{MprotectFlags, mprotect};

    struct InPlace;

    fn protect(pages: *const u8, length: usize, flags: MprotectFlags) -> Result<()> {
        // SAFETY: wasmtime names whole pages of its own code, which stay readable and never become writable.
        Ok(unsafe { mprotect(pages.cast_mut().cast(), length, flags) }?)
    }

    impl wasmtime::CustomCodeMemory for InPlace {
        fn required_alignment(&self) -> usize {
            align_of_val(PRECOMPILED)
        }

        fn publish_executable(&self, pages: *const u8, length: usize) -> Result<()> {
            protect(pages, length, MprotectFlags::READ | MprotectFlags::EXEC)
        }

        fn unpublish_executable(&self, pages: *const u8, length: usize) -> Result<()> {
            protect(pages, length, MprotectFlags::READ)
        }
    }

    let engine = Engine::new(engine_config().with_custom_code_memory(Some(std::sync::Arc::new(InPlace))))?;
    // SAFETY: these bytes are our own build's output for the same engine settings, static, and read-only.
    unsafe { Component::deserialize_raw(&engine, (&PRECOMPILED.0).into()) }
}

/// Lets wasmtime copy the code. Other systems have other page sizes, caches to flush or signatures to check, and
/// wasmtime handles those when it makes the copy.
#[cfg(not(all(target_os = "linux", target_arch = "x86_64")))]
pub fn load() -> Result<Component> {
    let engine = Engine::new(&engine_config())?;
    // SAFETY: these bytes are our own build's output for the same engine settings.
    unsafe { Component::deserialize(&engine, &PRECOMPILED.0) }
}
