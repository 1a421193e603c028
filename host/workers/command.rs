//! A worker from `config.toml`: the instruction on stdin, the reply on stdout, progress on stderr.

use std::path::{Path, PathBuf};
use std::process::ExitStatus;

use super::event::Event;
use super::failure::{Cause, Failure};
use super::launch::{Context, Launch, REPLY_LIMIT, Reader};
use super::lines::{Lines, NOTICE_LIMIT, StderrTail};
use super::places::expand_tilde;
use super::process::Stream;
use super::sandbox::Protection;
use super::{causes, usage_file};

pub fn find_program(typed: &str, context: &Context) -> Result<PathBuf, Failure> {
    let places = context.places;
    let program = expand_tilde(Path::new(typed));
    which::which_in(program, context.variable("PATH"), &places.checkout).map_err(|_| {
        let key = context.settings.own_program().map_or("command", |(key, _)| key);
        let mut remedy = format!("Install it, or correct `{key}` in {}.", places.config_file().display());
        if typed.contains(' ') {
            remedy += r#" Give each argument as a text of its own, as in ["program", "argument"]."#;
        }
        Failure::new(
            Cause::NotInstalled,
            format!("`{typed}` is not installed, or is not executable."),
            remedy,
        )
    })
}

pub fn launch(command: &[String], context: &Context) -> Result<Launch, Failure> {
    let mut launch = Launch::new(find_program(&command[0], context)?, context);
    launch.args(command[1..].iter().chain(&context.settings.args));
    if context.settings.command.is_some() {
        launch.set(usage_file::VARIABLE, usage_file::path(context));
    }
    Ok(launch)
}

pub struct CommandReader {
    sandboxed: bool,
    stdout: Vec<u8>,
    stderr: Lines,
    stderr_tail: StderrTail,
}

impl CommandReader {
    pub fn new(protection: Protection) -> Self {
        Self {
            sandboxed: protection.is_sandbox(),
            stdout: Vec::new(),
            stderr: Lines::cut_at(NOTICE_LIMIT),
            stderr_tail: StderrTail::default(),
        }
    }

    fn exit_failure(&self, status: ExitStatus) -> Failure {
        let reason = self.stderr_tail.explain(status);
        if self.sandboxed && causes::tells_of_a_refused_write(&reason) {
            let remedy = "A worker writes only in its TMPDIR, and the executor also in its worktree. If it keeps \
                          files of its own elsewhere, list that folder under `writable` in config.toml.";
            return Failure::new(Cause::Exit, reason, remedy);
        }
        Failure::new(Cause::Exit, reason, "Read the attempt's log and mend the worker's command, then retry.")
    }
}

impl Reader for CommandReader {
    fn read(&mut self, stream: Stream, bytes: &[u8], emit: &mut dyn FnMut(&Event)) -> Result<(), Failure> {
        match stream {
            Stream::Stdout if self.stdout.len() + bytes.len() > REPLY_LIMIT => {
                return Err(Failure::too_large());
            }
            Stream::Stdout => self.stdout.extend(bytes),
            Stream::Stderr => {
                for line in self.stderr.push(bytes) {
                    self.stderr_tail.push(&line);
                    emit(&Event::Notice(line));
                }
            }
        }
        Ok(())
    }

    fn finish(&mut self, status: ExitStatus, emit: &mut dyn FnMut(&Event)) -> Result<String, Failure> {
        self.read(Stream::Stderr, b"\n", emit)?;
        if status.success() {
            Ok(encoding_rs::UTF_8.decode(&self.stdout).0.into_owned())
        } else {
            Err(self.exit_failure(status))
        }
    }
}
