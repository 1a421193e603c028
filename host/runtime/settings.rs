//! The engine's settings. `build.rs` includes this file, because precompiled code loads only under the same ones.

pub fn engine_config() -> wasmtime::Config {
    let mut config = wasmtime::Config::new();
    config.epoch_interruption(true);
    config.wasm_backtrace_max_frames(None);
    config
}
