//! The `research` tool, with its progress and its cancellation.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use rmcp::model::{CallToolRequestParams, CallToolResponse, ProgressNotificationParam};
use tokio::sync::mpsc::{self, UnboundedSender};

use super::inputs::{self, TaskName};
use super::tools::{self, arguments};
use super::{Request, Server, answers};
use crate::app::dispatch::Dispatcher;
use crate::app::dispatch::progress::Progress;
use crate::app::prepare;
use crate::base::error::Result;
use crate::base::{signals, text};
use crate::client::project::Project;
use crate::client::task::{Task, call};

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

impl Progress for Relay {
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
    fn run(
        self,
        project: &Project,
        progress: &Relay,
        cancelled: &AtomicBool,
    ) -> Result<(Task, serde_json::Value)> {
        let task = inputs::find(project, &self.task)?;
        let mut dispatcher = Dispatcher::new(&task, progress, cancelled)?;
        dispatcher.leaves_native = false;
        for Recovery { failure, choice } in &self.recover {
            call!(task.write_as_user(), research.call_recover(failure, choice))?;
        }
        if !self.workers.is_empty() {
            prepare::continuation(&task, self.workers)?;
        }
        Ok((task.clone(), dispatcher.research()?))
    }
}

pub async fn run(
    server: &Server,
    call: &CallToolRequestParams,
    request: &Request,
) -> Result<CallToolResponse> {
    let (research, cancel): (Research, _) = (tools::read(call)?, CancelOnDrop::default());
    let ((sender, events), cancelled) = (mpsc::unbounded_channel(), cancel.0.clone());
    let work = server.blocking(move |project| research.run(project, &Relay(sender), &cancelled));
    let (ended, notes) = tokio::select! {
        both = async { tokio::join!(work, report(events, request)) } => both,
        () = request.ct.cancelled() => return Err(signals::error()),
    };
    let (task, mut step) = ended?;
    step["notes"] = notes.into();
    server
        .blocking(move |_| answers::with_question::<answers::Researched>(&task, step))
        .await
        .map(tools::answered)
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
