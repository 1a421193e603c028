//! The tools that run workers, `research` and `propose`, with their progress and their cancellation.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use rmcp::model::{CallToolResponse, ProgressNotificationParam};
use serde::de::DeserializeOwned;
use tokio::sync::mpsc::{self, UnboundedSender};

use super::calls::{self, ToolCall, arguments};
use super::draft::Proposed;
use super::inputs::{self, TaskName};
use super::{Request, answers};
use crate::app::dispatch::installed::Installed;
use crate::app::dispatch::{Dispatcher, Observer};
use crate::app::prepare;
use crate::base::error::{Error, Result};
use crate::base::text;
use crate::client::project::Project;
use crate::fronts::wording::proposals;

/// A model can think for minutes without a sign, and clients give up on a silent call.
const HEARTBEAT: Duration = Duration::from_secs(10);

arguments! {
    pub struct Research {
        task: Option<TaskName>,
        /// The user's choice for each failure that waits for one.
        #[serde(default)]
        recover: Vec<Recovery>,
        /// A new roster, each as NAME[:MODEL], as after the choice to replace a worker.
        #[serde(default)]
        workers: Vec<String>,
        /// The editor failed to merge the findings, and the user wants it to try again.
        #[serde(default)]
        retry_editor: bool,
    }

    pub struct Propose {
        task: Option<TaskName>,
    }

    struct Recovery {
        /// The failure's id, such as X-0001.
        failure: String,
        /// To replace is to use another worker, and to reduce is to go on without it.
        #[schemars(extend("enum" = ["retry", "replace", "reduce"]))]
        choice: String,
    }
}

enum Event {
    Began { invocation: String, who: String },
    Did { invocation: String, what: String },
    Note(String),
}

struct Relay(UnboundedSender<Event>);

impl Relay {
    /// Nobody listens once the call is cancelled.
    fn send(&self, event: Event) {
        let _ = self.0.send(event);
    }
}

impl Observer for Relay {
    fn begin(&self, invocation: &str, worker: &str, duty: &str) {
        self.send(Event::Began { invocation: invocation.into(), who: format!("{worker}, {duty}") });
    }

    fn update(&self, invocation: &str, activity: &str) {
        self.send(Event::Did { invocation: invocation.into(), what: activity.into() });
    }

    fn end(&self, invocation: &str, outcome: &str, _succeeded: bool) {
        self.update(invocation, outcome);
    }

    fn note(&self, message: &str) {
        self.send(Event::Note(message.into()));
    }
}

/// Ends the workers however the call ends: cancelled, or dropped with the server.
#[derive(Default)]
struct CancelOnDrop(Arc<AtomicBool>);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

impl Research {
    fn run(self, project: &Project, relay: &Relay, cancelled: &AtomicBool) -> Result<answers::Researched> {
        let task = inputs::find(project, &self.task)?;
        let crew = Installed::load(&task)?;
        // The dispatcher comes first, so that no roster changes under another command's workers.
        let dispatcher = Dispatcher::waiting(task.clone(), &crew, relay, cancelled)?;
        for Recovery { failure, choice } in &self.recover {
            task.recover(failure, choice.parse()?)?;
        }
        if !self.workers.is_empty() {
            prepare::continuation(task.clone(), self.workers, &|warning| relay.note(warning))?;
        }
        if self.retry_editor {
            task.merge_again()?;
        }
        let advanced = dispatcher.research()?.advanced;
        if let Some(failure) = &advanced.more.editor_failure {
            relay.note(&format!("{} retryEditor asks it again.", proposals::editor_failure(failure)));
        }
        Ok(answers::Researched {
            action: advanced.more.action.to_string(),
            phase: advanced.phase.to_string(),
            failures: advanced
                .more
                .failures
                .into_iter()
                .map(|it| answers::Failure::of(it.id, it.body))
                .collect(),
            notes: Vec::new(),
            next_question: answers::waiting_question(&task)?,
            next_tool: answers::tool_for(&advanced.next),
        })
    }
}

impl Propose {
    fn run(self, project: &Project, relay: &Relay, cancelled: &AtomicBool) -> Result<Proposed> {
        let task = inputs::find(project, &self.task)?;
        let drafted =
            Dispatcher::waiting(task.clone(), &Installed::load(&task)?, relay, cancelled)?.propose()?;
        Proposed::of(&task, &drafted.proposed.next)
    }
}

pub async fn research(call: ToolCall<'_>) -> Result<CallToolResponse> {
    let (researched, notes) = with_progress(call, Research::run).await?;
    Ok(calls::answered(answers::Researched { notes, ..researched }))
}

pub async fn propose(call: ToolCall<'_>) -> Result<CallToolResponse> {
    let (proposed, notes) = with_progress(call, Propose::run).await?;
    Ok(calls::answered(Proposed { notes, ..proposed }))
}

/// The work's answer, and the notes for the user that came up on the way.
async fn with_progress<Arguments: DeserializeOwned + Send + 'static, Answer: Send + 'static>(
    call: ToolCall<'_>,
    work: fn(Arguments, &Project, &Relay, &AtomicBool) -> Result<Answer>,
) -> Result<(Answer, Vec<String>)> {
    let (arguments, cancel) = (calls::read(&call)?, CancelOnDrop::default());
    let ((sender, events), cancelled) = (mpsc::unbounded_channel(), cancel.0.clone());
    let work = call.service.blocking(move |project| work(arguments, project, &Relay(sender), &cancelled));
    let (answer, notes) = tokio::select! {
        both = async { tokio::join!(work, report(events, &call.request_context)) } => both,
        () = call.request_context.ct.cancelled() => return Err(Error::interrupted()),
    };
    Ok((answer?, notes))
}

/// Turns events into notifications until the work ends. Returns the notes among them.
async fn report(mut events: mpsc::UnboundedReceiver<Event>, request: &Request) -> Vec<String> {
    let (mut workers, mut notes, mut sent) = (BTreeMap::new(), Vec::new(), 0.0);
    loop {
        let message = match tokio::time::timeout(HEARTBEAT, events.recv()).await {
            Err(_) => "The workers are still at it.".into(),
            Ok(None) => return notes,
            Ok(Some(Event::Began { invocation, who })) => {
                format!("{}: started", workers.entry(invocation).or_insert(who))
            }
            Ok(Some(Event::Did { invocation, what })) => {
                format!("{}: {what}", workers.entry(invocation).or_default())
            }
            Ok(Some(Event::Note(note))) => {
                notes.push(note.clone());
                note
            }
        };
        if let Some(token) = request.meta.get_progress_token() {
            sent += 1.0;
            let progress =
                ProgressNotificationParam::new(token, sent).with_message(text::for_terminal(&message));
            // A client that has gone is noticed by the end of stdin.
            let _ = request.peer.notify_progress(progress).await;
        }
    }
}
