//! One piece of long work. It has a thread of its own, and any number of calls can follow it for a while.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::app::dispatch::Observer;
use crate::base::error::Result;
use crate::base::text::one_line;
use crate::model::lifecycle::StageRow;

const MOST_NOTES: usize = 20;
/// How soon a call that waits notices that it was cancelled.
const GLANCE: Duration = Duration::from_millis(100);

#[derive(Default)]
pub struct Job {
    /// The work ends soon after this is set.
    pub cancelled: AtomicBool,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    followers: Vec<Sender<String>>,
    /// The workers and commands that run now, by their invocation.
    running: BTreeMap<String, Activity>,
    /// Those that no answer has had yet.
    notes: Vec<String>,
    has_ended: bool,
    /// How it ended, until an answer has said so.
    untold_ending: Option<Result<()>>,
}

struct Activity {
    who: String,
    what: String,
}

impl Activity {
    fn line(&self) -> String {
        one_line(&format!("{}: {}", self.who, self.what))
    }
}

impl State {
    fn tell(&mut self, line: &str) {
        self.followers.retain(|follower| follower.send(line.into()).is_ok());
    }
}

/// The progress of a job, from the moment that a call began to follow it.
pub struct Following(Receiver<String>);

impl Following {
    /// Passes on each line until the job ends, the patience runs out or the call is cancelled.
    pub fn wait(self, patience: Duration, call_is_cancelled: &AtomicBool, pass_on: impl Fn(&str)) {
        let deadline = Instant::now() + patience;
        while Instant::now() < deadline && !call_is_cancelled.load(Ordering::Relaxed) {
            match self.0.recv_timeout(GLANCE) {
                Ok(line) => pass_on(&line),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return,
            }
        }
    }
}

impl Job {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// It begins with a line for each thing that runs now.
    pub fn follow(&self) -> Following {
        let ((follower, lines), mut state) = (mpsc::channel(), self.state());
        if !state.has_ended {
            state.running.values().for_each(|activity| drop(follower.send(activity.line())));
            state.followers.push(follower);
        }
        Following(lines)
    }

    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    pub fn finish(&self, ending: Result<()>) {
        let mut state = self.state();
        state.running.clear();
        state.followers.clear();
        state.has_ended = true;
        state.untold_ending = Some(ending);
    }

    pub fn is_working(&self) -> bool {
        !self.state().has_ended
    }

    /// Whether it works, or has ended while no call was there to say so.
    pub fn can_be_joined(&self) -> bool {
        let state = self.state();
        !state.has_ended || state.untold_ending.is_some()
    }

    pub fn has_untold_failure(&self) -> bool {
        matches!(self.state().untold_ending, Some(Err(_)))
    }

    /// The error that it ended with, for the first call that asks.
    pub fn tell_ending(&self) -> Result<()> {
        self.state().untold_ending.take().unwrap_or(Ok(()))
    }

    pub fn doing(&self) -> Vec<String> {
        self.state().running.values().map(Activity::line).collect()
    }

    pub fn take_notes(&self) -> Vec<String> {
        std::mem::take(&mut self.state().notes)
    }
}

impl Observer for Job {
    fn begin(&self, invocation: &str, worker: &str, duty: &str) {
        let activity = Activity { who: format!("{worker}, {duty}"), what: "started".into() };
        let mut state = self.state();
        state.tell(&activity.line());
        state.running.insert(invocation.into(), activity);
    }

    fn update(&self, invocation: &str, what: &str) {
        let mut state = self.state();
        if let Some(activity) = state.running.get_mut(invocation) {
            activity.what = what.into();
            let line = activity.line();
            state.tell(&line);
        }
    }

    fn end(&self, invocation: &str, outcome: &str, _succeeded: bool) {
        self.update(invocation, outcome);
        self.state().running.remove(invocation);
    }

    fn stage_moved(&self, row: &StageRow, doing: &str) {
        let gate = row.gate.map(|gate| format!(" at {gate}")).unwrap_or_default();
        let doing = if doing.is_empty() { String::new() } else { format!(": {doing}") };
        self.state().tell(&one_line(&format!("stage {} is {}{gate}{doing}", row.id, row.state)));
    }

    fn note(&self, message: &str) {
        let mut state = self.state();
        state.tell(message);
        if state.notes.len() < MOST_NOTES && !state.notes.iter().any(|note| note == message) {
            state.notes.push(message.into());
        }
    }
}
