//! Feeds a worker and reads it, in one loop that never blocks: a worker may not read its input, and
//! its child may hold the output open for ever.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::OwnedFd;
use std::process::ExitStatus;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{Errno, ioctl_fionbio};

use super::failure::{Cause, Failure};
use super::tree::Tree;

const TICK: Timespec = Timespec { tv_sec: 0, tv_nsec: 25_000_000 };
/// Once a worker has closed its output, its exit is usually a moment away.
const TICK_AFTER_OUTPUT: Timespec = Timespec { tv_sec: 0, tv_nsec: 1_000_000 };
/// A worker has this long to exit between SIGTERM and SIGKILL.
const GRACE: Duration = Duration::from_millis(500);
const CHUNK: usize = 64 << 10;
/// This many reads after the exit empty the largest pipe. They are limited because a process that escaped the kill
/// could write for ever.
const READS_AFTER_EXIT: usize = 64;

#[derive(Clone, Copy)]
pub enum Stream {
    Stdout,
    Stderr,
}

/// A failure from either method ends the worker.
pub trait OutputSink {
    fn output(&mut self, stream: Stream, bytes: &[u8]) -> Result<(), Failure>;
    /// What to send after the first input. With `None`, the worker's input is closed once all is sent.
    fn further_input(&mut self) -> Option<Vec<u8>> {
        None
    }
    /// This is called at least every 25 ms.
    fn tick(&mut self) -> Result<(), Failure>;
}

/// Returns when no process of the tree is left.
pub fn converse(mut tree: Tree, input: &[u8], observer: &mut dyn OutputSink) -> Result<ExitStatus, Failure> {
    let mut pipes = Pipes::take(&mut tree, input).map_err(Failure::cannot_start)?;
    if let Err(failure) = pipes.pump_until_exit(&tree, observer) {
        // In the time of grace, a command could write all that is left of the disk.
        if failure.cause == Cause::DiskFull {
            return Err(failure);
        }
        tree.ask_to_stop();
        let asked = Instant::now();
        while !tree.has_exited() && asked.elapsed() < GRACE {
            std::thread::sleep(Duration::from_millis(5));
        }
        return Err(failure);
    }
    let status = tree.end().map_err(Failure::cannot_start)?;
    for _ in 0..READS_AFTER_EXIT {
        pipes.read(observer)?;
    }
    Ok(status)
}

struct Pipes {
    stdin: Option<File>,
    unsent: VecDeque<u8>,
    outputs: [(Stream, Option<File>); 2],
    buffer: Vec<u8>,
}

impl Pipes {
    fn take(tree: &mut Tree, input: &[u8]) -> io::Result<Self> {
        let stdout = (Stream::Stdout, non_blocking(tree.worker.stdout.take())?);
        let stderr = (Stream::Stderr, non_blocking(tree.worker.stderr.take())?);
        let stdin = non_blocking(tree.worker.stdin.take())?;
        Ok(Self { stdin, unsent: input.to_vec().into(), outputs: [stdout, stderr], buffer: vec![0; CHUNK] })
    }

    fn pump_until_exit(&mut self, tree: &Tree, observer: &mut dyn OutputSink) -> Result<(), Failure> {
        while !tree.has_exited() {
            observer.tick()?;
            self.write(observer.further_input());
            self.wait().map_err(Failure::cannot_start)?;
            self.read(observer)?;
        }
        Ok(())
    }

    fn wait(&self) -> Result<(), Errno> {
        let open = self.outputs.iter().filter_map(|(_, pipe)| pipe.as_ref());
        let mut watched: Vec<_> = open.map(|pipe| PollFd::new(pipe, PollFlags::IN)).collect();
        let patience = if watched.is_empty() { TICK_AFTER_OUTPUT } else { TICK };
        let unwritten = self.stdin.as_ref().filter(|_| !self.unsent.is_empty());
        watched.extend(unwritten.map(|pipe| PollFd::new(pipe, PollFlags::OUT)));
        match poll(&mut watched, Some(&patience)) {
            Ok(_) | Err(Errno::INTR) => Ok(()),
            Err(cause) => Err(cause),
        }
    }

    fn write(&mut self, further: Option<Vec<u8>>) {
        let Some(pipe) = &mut self.stdin else { return };
        let is_last = further.is_none();
        self.unsent.extend(further.unwrap_or_default());
        match pipe.write(self.unsent.as_slices().0) {
            Ok(count) => drop(self.unsent.drain(..count)),
            Err(cause) if is_transient(&cause) => {}
            // The worker has closed its input, and may still reply.
            Err(_) => self.stdin = None,
        }
        if is_last && self.unsent.is_empty() {
            self.stdin = None;
        }
    }

    fn read(&mut self, observer: &mut dyn OutputSink) -> Result<(), Failure> {
        for (stream, open) in &mut self.outputs {
            let Some(pipe) = open else { continue };
            match pipe.read(&mut self.buffer) {
                Err(cause) if is_transient(&cause) => {}
                Ok(0) | Err(_) => *open = None,
                Ok(count) => observer.output(*stream, &self.buffer[..count])?,
            }
        }
        Ok(())
    }
}

fn non_blocking(pipe: Option<impl Into<OwnedFd>>) -> io::Result<Option<File>> {
    let Some(pipe) = pipe.map(Into::into) else { return Ok(None) };
    ioctl_fionbio(&pipe, true)?;
    Ok(Some(pipe.into()))
}

fn is_transient(cause: &io::Error) -> bool {
    matches!(cause.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted)
}
