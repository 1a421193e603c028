//! The client of the Agent Client Protocol: one session with one agent, for one attempt.
//!
//! The agent is a worker process like any other, so the sandbox, the deadline and the log are the attempt's. The
//! protocol's connection has no thread and no runtime. It is polled whenever the agent has printed something.

mod connection;
mod errors;
mod files;
mod models;
mod permission;
mod session;
mod turn;
mod usage;
mod wire;

use std::path::{Path, PathBuf};
use std::process::ExitStatus;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use self::connection::Connection;
use self::files::Files;
use self::session::Session;
use self::turn::Turn;
use self::wire::Line;
use super::causes::{self, Advice};
use super::launch::{Context, JSON_LINE_LIMIT, Launch, REPLY_LIMIT, Reader};
use super::lines::{Lines, NOTICE_LIMIT, StderrTail};
use super::process::Stream;
use super::{Cause, Event, Failure};

/// Where an agent that okstra knows needs more than the protocol says.
#[derive(Clone, Copy)]
pub struct Habits {
    /// The adapter has already chosen the model, by a flag or a setting.
    pub model_is_set_at_launch: bool,
    /// Recognises a piece of a message that the agent wrote, and not its model. An `Event::Result(Err(_))` fails the
    /// attempt, unless the model goes on after it. The flag says that no text of the model comes before the piece.
    pub own_remark: fn(&str, bool) -> Option<Event>,
    /// The tokens that it reports are those of its last request to the model, and not of the whole turn.
    pub counts_only_its_last_request: bool,
    /// It shortens a long prompt unless that is marked as `verbatim`.
    pub wants_verbatim: bool,
    /// Takes out of the reply what the adapter put into the instruction.
    pub restore_reply: fn(String) -> String,
    /// Finds in the attempt's scratch folder why the agent ended its turn without a word.
    pub logged_error: fn(&Path) -> Option<String>,
}

impl Habits {
    pub const USUAL: Self = Self {
        model_is_set_at_launch: false,
        own_remark: |_, _| None,
        counts_only_its_last_request: false,
        wants_verbatim: false,
        restore_reply: |reply| reply,
        logged_error: |_| None,
    };
}

impl Default for Habits {
    fn default() -> Self {
        Self::USUAL
    }
}

pub fn advice_on_own_agent(context: &Context) -> Advice {
    let (name, config) = (&context.job.spec.name, context.places.config_file());
    let table = format!("[workers.{name}] of {}", config.display());
    Advice {
        worker: name.clone(),
        on_login: format!("Start the agent yourself and log in, or give it its key under `env` in {table}."),
        on_start: Some(format!(
            "Check that `acp` in {table} starts a current version of the agent in its ACP mode, and that `writable` \
             there lists the folders that it must write. Then try it with `okstra doctor`."
        )),
        otherwise: "Check that the agent works by itself. `okstra run-audit` names the attempt's log.".into(),
    }
}

/// The protocol's handlers and the reader all work on one turn.
#[derive(Clone)]
struct SharedTurn(Arc<Mutex<Turn>>);

impl SharedTurn {
    fn lock(&self) -> MutexGuard<'_, Turn> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub struct AcpReader {
    connection: Connection,
    turn: SharedTurn,
    advice: Advice,
    habits: Habits,
    scratch: PathBuf,
    stdout: Lines,
    stderr: Lines,
    /// Also holds what stdout had besides the protocol, such as a usage message.
    last_words: StderrTail,
    /// The line that says why it cannot start. A help text or a stack trace often follows it.
    complaint: Option<String>,
    has_spoken_the_protocol: bool,
    reply: Option<String>,
}

impl AcpReader {
    /// Takes the launch's input for the prompt, since stdin carries the protocol.
    pub fn start(
        launch: &mut Launch,
        context: &Context,
        habits: Habits,
        advice: Advice,
    ) -> Result<Self, Failure> {
        let turn = SharedTurn(Arc::new(Mutex::new(Turn::new(habits))));
        let files = Files::of(context).map_err(Failure::cannot_start)?;
        let session = Session {
            folder: launch.folder.clone(),
            instruction: std::mem::take(&mut launch.input),
            model: context.job.spec.model.clone().filter(|_| !habits.model_is_set_at_launch),
            is_executor: context.is_executor(),
            habits,
            advice: advice.clone(),
            turn: turn.clone(),
        };
        Ok(Self {
            connection: Connection::open(session, files),
            turn,
            advice,
            habits,
            scratch: context.scratch.into(),
            stdout: Lines::cut_at(JSON_LINE_LIMIT),
            stderr: Lines::cut_at(NOTICE_LIMIT),
            last_words: StderrTail::default(),
            complaint: None,
            has_spoken_the_protocol: false,
            reply: None,
        })
    }

    fn is_opening(&self) -> bool {
        self.turn.lock().opening_request.is_some()
    }

    /// The failure of an agent that has exited without a reply.
    fn death(&self, status: ExitStatus) -> Failure {
        if !self.is_opening() {
            // An agent that has a session reports other causes through the protocol, and its stderr may hold any tip.
            return self.advice.failure(Cause::Exit, &self.last_words.explain(status));
        }
        let said = self.complaint.clone().unwrap_or_else(|| self.last_words.explain(status));
        let is_another_program = status.success() && !self.has_spoken_the_protocol;
        let otherwise = if is_another_program { Cause::Incompatible } else { Cause::Exit };
        self.advice.while_starting().failure_by_words(&said, otherwise)
    }

    fn note(&mut self, line: String, emit: &mut dyn FnMut(&Event)) {
        if self.complaint.is_none() && self.is_opening() && is_a_complaint(&line) {
            self.complaint = Some(line.clone());
        }
        self.last_words.push(&line);
        emit(&Event::Diagnostic(line));
    }

    fn receive(&mut self, line: &str, emit: &mut dyn FnMut(&Event)) -> Result<(), Failure> {
        match wire::sort(line) {
            Line::Message(message) => {
                self.has_spoken_the_protocol = true;
                self.connection.receive(message);
            }
            Line::Other => self.note(console::strip_ansi_codes(line).into(), emit),
            Line::BrokenReply => {
                let said = format!("A piece of its reply cannot be read: {line}");
                return Err(self.advice.failure(Cause::Exit, &said));
            }
            Line::StrayError(error) => return Err(errors::failure(&self.advice, &error, Cause::Exit)),
        }
        Ok(())
    }

    /// Lets the session go as far as it can, and reports what has happened.
    fn advance(&mut self, emit: &mut dyn FnMut(&Event)) -> Result<(), Failure> {
        let ending = self.connection.advance();
        let events = self.turn.lock().take_events();
        events.iter().for_each(&mut *emit);
        if self.stdout.is_at_limit() || self.turn.lock().message_length() > REPLY_LIMIT {
            return Err(Failure::too_large());
        }
        if let Some(reply) = ending.transpose()? {
            emit(&Event::Result(Ok(())));
            self.reply = Some(reply);
        }
        Ok(())
    }
}

fn is_a_complaint(line: &str) -> bool {
    let wrong_arguments = ["unknown argument", "unknown option", "unknown command", "unexpected argument"];
    causes::tells_of_a_refused_write(line)
        || wrong_arguments.iter().any(|words| line.to_lowercase().contains(words))
}

impl Reader for AcpReader {
    fn read(&mut self, stream: Stream, bytes: &[u8], emit: &mut dyn FnMut(&Event)) -> Result<(), Failure> {
        // Whatever the agent prints as it ends must not cost the reply.
        if self.has_replied() {
            return Ok(());
        }
        match stream {
            Stream::Stderr => self.stderr.push(bytes).into_iter().for_each(|line| self.note(line, emit)),
            Stream::Stdout => {
                for line in self.stdout.push_unchanged(bytes) {
                    self.receive(&line, emit)?;
                }
            }
        }
        self.advance(emit)
    }

    fn further_input(&mut self) -> Option<Vec<u8>> {
        (!self.has_replied()).then(|| self.connection.take_outgoing())
    }

    fn silent_start(&self, waited: Duration) -> Option<Failure> {
        let request = self.turn.lock().opening_request?;
        let mut said = format!("It did not answer {request} within {} s.", waited.as_secs());
        if let Some(words) = self.last_words.joined() {
            said += &format!(" It last printed: {words}");
        }
        Some(self.advice.while_starting().failure_by_words(&said, Cause::Timeout))
    }

    fn report_the_rest(&mut self, emit: &mut dyn FnMut(&Event)) {
        let mut turn = self.turn.lock();
        turn.break_off();
        turn.take_events().iter().for_each(emit);
    }

    fn has_replied(&self) -> bool {
        self.reply.is_some()
    }

    /// The exit status does not matter once the agent has ended its turn.
    fn finish(&mut self, status: ExitStatus, emit: &mut dyn FnMut(&Event)) -> Result<String, Failure> {
        self.read(Stream::Stderr, b"\n", emit)?;
        self.read(Stream::Stdout, b"\n", emit)?;
        if self.reply.as_ref().is_some_and(|reply| reply.trim().is_empty())
            && let Some(error) = (self.habits.logged_error)(&self.scratch)
        {
            return Err(self.advice.failure_by_words(&error, Cause::Exit));
        }
        self.reply.take().map(self.habits.restore_reply).ok_or_else(|| self.death(status))
    }
}
