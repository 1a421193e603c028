//! One file for each invocation: its attempts, and its validated reply.

use super::reply::Ballot;
use crate::error::{Result, words};
use crate::io::Folder;
use crate::records::{Member, ResearchReply, Stage, data};

pub const FOLDER: &str = "runs/discussion/worker-results";

words!(Duty, "a duty" { Research = "research", Verify = "verify", Question = "question", Report = "report" });
words!(Status, "an attempt's status" {
    Open = "open",
    Completed = "completed",
    Failed = "failed",
    Interrupted = "interrupted",
});

data! {
    pub struct Ledger {
        pub format: u32,
        pub invocation: String,
        pub duty: Duty,
        pub worker: Member,
        pub attempts: Vec<Attempt>,
        pub reply: Option<Reply>,
    }

    pub enum Reply {
        Research(Box<ResearchReply>),
        Verdicts(Vec<Ballot>),
        Text(String),
    }

    pub struct Attempt {
        pub run: String,
        pub native: bool,
        pub status: Status,
        pub started_at: String,
        pub finished_at: Option<String>,
        pub protection: Option<String>,
        pub fault: Option<AttemptFault>,
        #[serde(flatten)]
        pub usage: Usage,
    }

    pub struct AttemptFault {
        pub stage: Stage,
        pub cause: String,
        pub reason: String,
        pub remedy: String,
        /// No further attempt is owed.
        pub is_final: bool,
    }

    /// What is unknown stays null, and is never counted as zero.
    #[derive(Default)]
    #[cfg_attr(test, schemars(description = ""))]
    pub struct Usage {
        pub elapsed_ms: Option<u64>,
        pub input_tokens: Option<u64>,
        pub output_tokens: Option<u64>,
        pub cost_usd: Option<f64>,
        pub model: Option<String>,
    }
}

impl Ledger {
    pub fn file(invocation: &str) -> String {
        format!("{FOLDER}/{invocation}.json")
    }

    pub fn load(folder: &Folder, invocation: &str) -> Result<Option<Self>> {
        folder.json(&Self::file(invocation))
    }

    pub fn save(&self, folder: &Folder) -> Result<()> {
        folder.replace_json(&Self::file(&self.invocation), self)
    }

    pub fn open_attempt(&self) -> Option<&Attempt> {
        self.attempts.last().filter(|attempt| attempt.status == Status::Open)
    }

    /// An interruption is not the worker's fault, and costs it no attempt.
    pub fn failed_attempts(&self) -> u32 {
        self.attempts.iter().filter(|attempt| attempt.status == Status::Failed).count() as u32
    }

    pub fn last_fault(&self) -> Option<&AttemptFault> {
        self.attempts.iter().rev().find_map(|attempt| attempt.fault.as_ref())
    }

    pub fn final_fault(&self) -> Option<&AttemptFault> {
        self.last_fault().filter(|fault| fault.is_final)
    }

    pub fn is_finished(&self) -> bool {
        self.reply.is_some() || self.final_fault().is_some()
    }
}
