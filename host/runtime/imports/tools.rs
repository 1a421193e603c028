//! The `tools` import. The host chooses the program and its flags; the component gives only values.

use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::base::error::Error;
use crate::base::text;
use crate::runtime::bindings::Refusal;
use crate::runtime::bindings::tools::{Host, MemoryEntry, ToolOutput};
use crate::runtime::{State, denied};

const DEADLINE: Duration = Duration::from_secs(20);

impl Host for State {
    fn memory_add(&mut self, entry: MemoryEntry) -> Result<ToolOutput, Refusal> {
        let program = self.grants.memory_tool.as_ref().ok_or_else(|| denied("the tool memory-add"))?;
        if self.holds_lock {
            return Err(denied("a tool while it holds the lock").into());
        }
        Ok(memory_add(program, &entry).map_err(Error::io("run", program))?)
    }
}

fn memory_add(program: &Path, entry: &MemoryEntry) -> io::Result<ToolOutput> {
    let mut summary = tempfile::NamedTempFile::new()?;
    summary.write_all(entry.summary.as_bytes())?;
    // The output goes to a file, because reading a pipe would block for as long as any child of the tool kept it
    // open.
    let mut printed = tempfile::tempfile()?;
    let mut child = Command::new(program)
        .args(["memory", "add", "--file"])
        .arg(summary.path())
        .args(["--title", &entry.title, "--source-key", &entry.source_key, "--project", &entry.project])
        .args(["--type", "decision", "--source", "discussion", "--tag", "discussion", "--yes", "--json"])
        .stdin(Stdio::null())
        .stdout(printed.try_clone()?)
        .stderr(Stdio::null())
        .spawn()?;
    let started = Instant::now();
    let status = loop {
        match child.try_wait()? {
            Some(status) => break status,
            None if started.elapsed() < DEADLINE => std::thread::sleep(Duration::from_millis(2)),
            None => {
                child.kill().and_then(|()| child.wait())?;
                return Err(io::Error::other(format!("it gave no answer in {} s", DEADLINE.as_secs())));
            }
        }
    };
    let mut stdout = String::new();
    printed.rewind()?;
    printed.take(text::LIMIT).read_to_string(&mut stdout)?;
    Ok(ToolOutput { exit_code: status.code().unwrap_or(-1), stdout })
}
