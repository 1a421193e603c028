//! Imports WASI's files. It is never run, because the host must refuse to load it.

fn main() -> std::io::Result<()> {
    std::fs::write("spoilt.txt", "spoilt")
}
