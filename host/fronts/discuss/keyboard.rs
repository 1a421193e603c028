//! One reply at a time: with line editing on a terminal, and else one line of stdin.

use std::io::{BufRead, IsTerminal, Read};
use std::path::Path;
use std::sync::atomic::Ordering;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use rustyline::DefaultEditor;
use rustyline::error::ReadlineError;

use super::screen::Screen;
use super::{Step, Stop};
use crate::base::error::Error;
use crate::base::{signals, text};

const PROMPT: &str = "> ";

pub struct Keyboard {
    pub replies: u64,
}

impl Keyboard {
    pub fn new() -> Self {
        Self { replies: 0 }
    }

    pub fn is_terminal(&self) -> bool {
        std::io::stdin().is_terminal()
    }

    /// `to_edit` is put on the line first, where there is line editing.
    pub fn read(&mut self, screen: &Screen, to_edit: &str) -> Step<String> {
        if signals::flag().load(Ordering::Relaxed) {
            return Err(signals::error().into());
        }
        let reply = match self.is_terminal() && screen.is_terminal() && std::io::stdout().is_terminal() {
            true => edit(&text::for_terminal(to_edit).replace('\n', " "))?,
            false => {
                screen.raw(PROMPT);
                let line = next_line().inspect_err(|_| screen.gap())?;
                if !self.is_terminal() {
                    screen.raw(&format!("{}\n", text::for_terminal(line.trim())));
                }
                line
            }
        };
        self.replies += 1;
        Ok(reply.trim().into())
    }
}

fn edit(to_edit: &str) -> Step<String> {
    match DefaultEditor::new().and_then(|mut editor| editor.readline_with_initial(PROMPT, (to_edit, ""))) {
        Ok(line) => Ok(line),
        Err(ReadlineError::Eof) => Err(Stop::Leave),
        Err(ReadlineError::Interrupted) => Err(signals::error().into()),
        Err(cause) => Err(Error::new("io", format!("Cannot read the terminal: {cause}.")).into()),
    }
}

/// Read on another thread, because a blocked read would not notice Ctrl-C.
fn next_line() -> Step<String> {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let mut line = Vec::new();
        let read = std::io::stdin().lock().take(text::LIMIT + 1).read_until(b'\n', &mut line);
        sender.send(read.map(|_| line))
    });
    loop {
        let received = receiver.recv_timeout(Duration::from_millis(50));
        if signals::flag().load(Ordering::Relaxed) {
            return Err(signals::error().into());
        }
        match received {
            Err(RecvTimeoutError::Timeout) => {}
            Ok(Ok(line)) if !line.is_empty() => return Ok(text::read(&line[..], Path::new("That reply"))?),
            Ok(Err(cause)) => return Err(Error::io("read", Path::new("stdin"))(cause).into()),
            Ok(Ok(_)) | Err(RecvTimeoutError::Disconnected) => return Err(Stop::Leave),
        }
    }
}
