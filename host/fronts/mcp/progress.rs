//! The progress and the cancellation of a tool that runs workers.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use rmcp::model::ProgressNotificationParam;
use serde::de::DeserializeOwned;
use tokio::sync::mpsc::{self, UnboundedSender};

use super::Request;
use super::calls::{self, ToolCall};
use crate::app::dispatch::Observer;
use crate::base::error::{Error, Result};
use crate::base::text;
use crate::client::project::Project;

/// A model can think for minutes without a sign, and clients give up on a silent call.
const HEARTBEAT: Duration = Duration::from_secs(10);

enum Event {
    Began { invocation: String, who: String },
    Did { invocation: String, what: String },
    Note(String),
    Announcement(String),
}

pub struct Relay(UnboundedSender<Event>);

impl Relay {
    /// Unlike a note, it is not repeated in the answer, by when it would be out of date.
    pub fn announce(&self, message: &str) {
        self.send(Event::Announcement(message.into()));
    }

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

/// Tells the work that its call has ended, whether it was cancelled or dropped with the server.
#[derive(Default)]
struct CancelOnDrop(Arc<AtomicBool>);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

/// The work's answer, and the notes for the user that came up on the way.
pub async fn with_progress<Arguments: DeserializeOwned + Send + 'static, Answer: Send + 'static>(
    call: ToolCall<'_>,
    work: impl FnOnce(Arguments, &Project, &Relay, &AtomicBool) -> Result<Answer> + Send + 'static,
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
            Ok(Some(Event::Announcement(message))) => message,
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
