//! What tmux and cmux have in common.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::base::error::{Error, Result};
use crate::home::panes::Address;

const PATIENCE: Duration = Duration::from_secs(10);

/// The window, or in cmux the workspace, from which okstra was started.
pub trait Window {
    fn has(&self, pane: &Address) -> bool;
    /// Opens a pane that runs `command`, and leaves the focus where it is. `ours` are okstra's panes in this window,
    /// the oldest first. The user's pane is divided only for the first. None where there is no room.
    fn open(&self, ours: &[&Address], command: &[String]) -> Result<Option<Address>>;
}

pub fn trouble(message: impl Into<String>) -> Error {
    Error::new("no-pane", message)
}

pub fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

/// Runs a multiplexer's client, and returns what it has printed.
pub fn ask(client: &mut Command) -> Result<String> {
    let name = client.get_program().to_string_lossy().into_owned();
    let answer = wait_for(client).unwrap_or_else(|cause| Err(cause.to_string()));
    answer.map_err(|cause| trouble(format!("{name} failed: {}.", cause.trim().trim_end_matches('.'))))
}

/// The output goes to files. A client hands its streams to its server, and one that hangs would keep a pipe open.
fn wait_for(client: &mut Command) -> io::Result<Result<String, String>> {
    let (stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?);
    let mut child =
        client.stdin(Stdio::null()).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?).spawn()?;
    let started = Instant::now();
    while started.elapsed() < PATIENCE {
        match child.try_wait()? {
            Some(status) if status.success() => return Ok(Ok(printed(stdout)?)),
            Some(status) => {
                return Ok(Err(printed(stderr)?.lines().next().map_or(status.to_string(), String::from)));
            }
            None => std::thread::sleep(Duration::from_millis(2)),
        }
    }
    child.kill()?;
    child.wait()?;
    Ok(Err(format!("no answer in {} s", PATIENCE.as_secs())))
}

fn printed(mut file: File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into())
}
