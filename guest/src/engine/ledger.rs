//! One file for each invocation: its attempts, and its validated reply.

use std::collections::BTreeMap;
use std::fmt::Display;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::citation::Source;
use super::reply::Unusable;
use crate::base::error::{OkUnlessIo, Result};
use crate::base::secrets;
use crate::model::{Attempt, AttemptFault, AttemptStatus, Ballot, FORMAT, Ledger, Member, TaskType};
use crate::store::io::{Folder, STORED_LIMIT};

const LEDGERS: &str = "worker-results";

/// The duties that the workers of one kind of run can have, and how the reply to each is read.
pub trait Duties: Copy + Display + Serialize + DeserializeOwned {
    type Reply: Serialize + DeserializeOwned;

    fn read_reply(self, printed: &str, source: &mut Source) -> Result<Self::Reply, Unusable>;
    /// The verdicts in a verifier's reply.
    fn ballots(reply: &Self::Reply) -> Option<&[Ballot]>;
    /// The reply that holds these verdicts. They may come from several attempts.
    fn reply_of(ballots: Vec<Ballot>) -> Self::Reply;
    /// How many things a reply lists, for a line of progress.
    fn count(reply: &Self::Reply) -> Option<usize>;
}

pub type LedgerOf<D> = Ledger<D, <D as Duties>::Reply>;

/// Where the runs of one task type keep their ledgers and their instructions.
pub struct RunFolder {
    folder: Folder,
    forgiven: BTreeMap<String, usize>,
}

impl RunFolder {
    pub fn of(task_folder: &Folder, task_type: TaskType) -> Self {
        Self { folder: task_folder.below(&format!("runs/{task_type}")), forgiven: BTreeMap::new() }
    }

    /// Lets failed invocations try again. Each is named with the number of attempts that no longer count.
    pub fn forgiving(self, forgiven: BTreeMap<String, usize>) -> Self {
        Self { forgiven, ..self }
    }

    fn ledger_file(invocation: &str) -> String {
        format!("{LEDGERS}/{invocation}.json")
    }

    fn instruction_file(name: &str) -> String {
        format!("prompts/{name}.md")
    }

    /// From the project's root.
    pub fn ledger_path(&self, invocation: &str) -> String {
        self.folder.shown(&Self::ledger_file(invocation))
    }

    pub fn load<D: Duties>(&self, invocation: &str) -> Result<Option<LedgerOf<D>>> {
        let forgiven = self.forgiven.get(invocation).copied().unwrap_or(0);
        let stored: Option<LedgerOf<D>> = self.folder.json(&Self::ledger_file(invocation))?;
        Ok(stored.map(|ledger| Ledger { forgiven, ..ledger }))
    }

    /// The ledger of one worker's duty, which is empty until the first attempt begins. `stem` begins the file's name,
    /// and is another for each cycle, round or retry.
    pub fn ledger<D: Duties>(&self, stem: &str, duty: D, worker: &Member) -> Result<LedgerOf<D>> {
        let invocation = format!("{stem}-{duty}-{}", worker.id);
        Ok(self.load::<D>(&invocation)?.unwrap_or_else(|| Ledger {
            format: FORMAT,
            invocation,
            duty,
            worker: worker.clone(),
            attempts: Vec::new(),
            reply: None,
            poll: None,
            forgiven: 0,
        }))
    }

    /// The ids of those that have a ledger.
    pub fn invocations(&self) -> Result<Vec<String>> {
        let names = self.folder.entries(LEDGERS)?;
        Ok(names.iter().filter_map(|name| name.strip_suffix(".json")).map(String::from).collect())
    }

    pub fn ledgers<D: Duties>(&self) -> Result<Vec<LedgerOf<D>>> {
        self.invocations()?.iter().filter_map(|id| self.load::<D>(id).transpose()).collect()
    }

    pub fn save<D: Duties>(&self, ledger: &LedgerOf<D>) -> Result<()> {
        self.folder.replace_json(&Self::ledger_file(&ledger.invocation), ledger)
    }

    /// Returns the instruction's path from the project's root.
    pub fn keep_instruction(&self, name: &str, instruction: &str) -> Result<String> {
        self.folder.cache(&Self::instruction_file(name), instruction)?;
        Ok(self.folder.shown(&Self::instruction_file(name)))
    }

    /// Keeps what a worker printed, for a person who looks into a failure. Returns its path from the project's root.
    pub fn keep_reply(&self, name: &str, printed: &str) -> Result<String> {
        let file = format!("logs/{name}.reply.txt");
        self.folder.cache(&file, &secrets::mask(printed))?;
        Ok(self.folder.shown(&file))
    }

    /// Instructions are not committed, so a clone has none.
    pub fn kept_instruction(&self, name: &str) -> Result<Option<String>> {
        Ok(self.folder.text(&Self::instruction_file(name), STORED_LIMIT).ok_unless_io()?.flatten())
    }
}

impl<D, R> Ledger<D, R> {
    /// Starts the names of the last attempt's files.
    pub fn attempt_name(&self) -> String {
        format!("{}-{}", self.invocation, self.attempts.len())
    }

    pub fn open_attempt(&self) -> Option<&Attempt> {
        self.attempts.last().filter(|attempt| attempt.status == AttemptStatus::Open)
    }

    /// An interruption is not the worker's fault, and costs it no attempt.
    pub fn failed_attempts(&self) -> u32 {
        self.counted_attempts().filter(|attempt| attempt.status == AttemptStatus::Failed).count() as u32
    }

    fn counted_attempts(&self) -> impl DoubleEndedIterator<Item = &Attempt> {
        self.attempts.iter().skip(self.forgiven)
    }

    pub fn last_fault(&self) -> Option<&AttemptFault> {
        self.attempts.iter().rev().find_map(|attempt| attempt.fault.as_ref())
    }

    pub fn final_fault(&self) -> Option<&AttemptFault> {
        self.counted_attempts()
            .rev()
            .find_map(|attempt| attempt.fault.as_ref())
            .filter(|fault| fault.is_final)
    }

    pub fn is_finished(&self) -> bool {
        self.reply.is_some() || self.final_fault().is_some()
    }
}
