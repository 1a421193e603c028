//! One reply at a time: with line editing on a terminal, and else one line of stdin.

use std::io::{BufRead, IsTerminal, Read};
use std::path::Path;
use std::sync::atomic::Ordering;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use rustyline::DefaultEditor;
use rustyline::error::ReadlineError;

use super::screen::Screen;
use crate::base::error::{Error, Result};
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

    /// None at the end of the input. `to_edit` is put on the line first, where there is line editing.
    pub fn read(&mut self, screen: &Screen, to_edit: &str) -> Result<Option<String>> {
        if signals::flag().load(Ordering::Relaxed) {
            return Err(Error::interrupted());
        }
        let reply = if self.is_terminal() && screen.is_terminal() && std::io::stdout().is_terminal() {
            edit(&text::for_terminal(to_edit).replace('\n', " "))?
        } else {
            screen.raw(PROMPT);
            let line = next_line();
            match &line {
                // A terminal has echoed the line itself.
                Ok(Some(_)) if self.is_terminal() => {}
                Ok(Some(line)) => screen.raw(&format!("{}\n", text::for_terminal(line.trim()))),
                Ok(None) | Err(_) => screen.gap(),
            }
            line?
        };
        self.replies += u64::from(reply.is_some());
        Ok(reply.map(|reply| reply.trim().into()))
    }
}

fn edit(to_edit: &str) -> Result<Option<String>> {
    match DefaultEditor::new().and_then(|mut editor| editor.readline_with_initial(PROMPT, (to_edit, ""))) {
        Ok(line) => Ok(Some(line)),
        Err(ReadlineError::Eof) => Ok(None),
        Err(ReadlineError::Interrupted) => Err(Error::interrupted()),
        Err(cause) => Err(Error::new("io", format!("Cannot read the terminal: {cause}."))),
    }
}

/// Read on another thread, because a blocked read would not notice Ctrl-C.
fn next_line() -> Result<Option<String>> {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let mut line = Vec::new();
        let read = std::io::stdin().lock().take(text::LIMIT + 1).read_until(b'\n', &mut line);
        sender.send(read.map(|_| line))
    });
    loop {
        let received = receiver.recv_timeout(Duration::from_millis(50));
        if signals::flag().load(Ordering::Relaxed) {
            return Err(Error::interrupted());
        }
        match received {
            Err(RecvTimeoutError::Timeout) => {}
            Ok(Ok(line)) if !line.is_empty() => {
                return text::read(&line[..], Path::new("That reply")).map(Some);
            }
            Ok(Err(cause)) => return Err(Error::io("read", Path::new("stdin"))(cause)),
            Ok(Ok(_)) | Err(RecvTimeoutError::Disconnected) => return Ok(None),
        }
    }
}
