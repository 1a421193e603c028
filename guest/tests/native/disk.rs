//! The imports in memory, with one fault at a chosen call.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use okstra_discussion::base::error::{Error, Result};
use okstra_discussion::base::wit::{MemoryEntry, Scope, ToolOutput};
use okstra_discussion::model::revision_mark::RevisionMark;
use okstra_discussion::store::io::{Files, Host};

/// The Memory Book refuses a summary that holds this word.
pub const SECRET: &str = "swordfish";
/// The message of every fault.
pub const INJECTED: &str = "An injected fault.";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    /// The call fails and does nothing.
    Refuse,
    /// The call does its work, and then fails, as a failed sync does.
    FailLate,
    /// An append stops after this share of its bytes, in percent, as on a full disk.
    DiskFull(usize),
    /// The process dies there. An append is torn, and what was never synced is lost.
    Crash(usize),
    /// The same, on a file system that had already grown the file.
    CrashIntoNuls(usize),
}

pub const FAULTS: [Fault; 8] = [
    Fault::Refuse,
    Fault::FailLate,
    Fault::DiskFull(30),
    Fault::Crash(0),
    Fault::Crash(60),
    Fault::Crash(99),
    Fault::Crash(100),
    Fault::CrashIntoNuls(50),
];

/// What an import call does to the disk.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Step {
    Read,
    /// It happens whole or not at all.
    Write,
    Append,
}

impl Step {
    /// Any other fault does the same here as one of these.
    pub fn faults(self) -> &'static [Fault] {
        match self {
            Self::Read => &[Fault::Refuse, Fault::Crash(0)],
            Self::Write => &[Fault::Refuse, Fault::Crash(0), Fault::FailLate, Fault::Crash(100)],
            Self::Append => &FAULTS,
        }
    }
}

#[derive(Default)]
struct State {
    files: RefCell<BTreeMap<String, Vec<u8>>>,
    unsynced: RefCell<BTreeSet<String>>,
    /// Each summary by its source key.
    memory_book: RefCell<BTreeMap<String, String>>,
    steps: RefCell<Vec<Step>>,
    fault: Cell<Option<(usize, Fault)>>,
    is_dead: Cell<bool>,
    is_locked: Cell<bool>,
}

/// The files, and the name of the task in the group `main` that a call is granted.
#[derive(Clone)]
pub struct Disk(Rc<State>, String);

impl Disk {
    pub fn new(task: &str) -> Self {
        Self(Rc::default(), task.into())
    }

    pub fn for_task(&self, task: &str) -> Self {
        Self(self.0.clone(), task.into())
    }

    pub fn task(&self) -> &str {
        &self.1
    }

    /// The same files, as a new process finds them.
    pub fn restarted(&self) -> Self {
        let mut files = self.files();
        if self.0.is_dead.get() {
            self.0.unsynced.borrow().iter().for_each(|path| drop(files.insert(path.clone(), Vec::new())));
        }
        let (unsynced, memory_book) = (self.0.unsynced.clone(), self.0.memory_book.clone());
        Self(
            Rc::new(State { files: files.into(), unsynced, memory_book, ..State::default() }),
            self.1.clone(),
        )
    }

    /// The same, after a power cut.
    pub fn without_the_unsynced(&self) -> Self {
        let disk = self.restarted();
        disk.0.is_dead.set(true);
        disk.restarted()
    }

    pub fn failing_at(&self, call: usize, fault: Fault) -> Self {
        let disk = self.restarted();
        disk.0.fault.set(Some((call, fault)));
        disk
    }

    pub fn calls(&self) -> usize {
        self.0.steps.borrow().len()
    }

    pub fn steps(&self) -> Vec<Step> {
        self.0.steps.borrow().clone()
    }

    pub fn is_dead(&self) -> bool {
        self.0.is_dead.get()
    }

    pub fn files(&self) -> BTreeMap<String, Vec<u8>> {
        self.0.files.borrow().clone()
    }

    /// Without those that a crash may lose.
    pub fn durable_files(&self) -> BTreeMap<String, Vec<u8>> {
        self.files().into_iter().filter(|(path, _)| !self.0.unsynced.borrow().contains(path)).collect()
    }

    pub fn memory_book(&self) -> BTreeMap<String, String> {
        self.0.memory_book.borrow().clone()
    }

    pub fn text(&self, path: &str) -> String {
        String::from_utf8_lossy(self.0.files.borrow().get(path).map_or(&[], Vec::as_slice)).into()
    }

    pub fn put(&self, path: &str, bytes: impl Into<Vec<u8>>) {
        self.0.files.borrow_mut().insert(path.into(), bytes.into());
    }

    pub fn remove(&self, path: &str) {
        self.0.files.borrow_mut().remove(path).unwrap();
    }

    #[track_caller]
    pub fn edit(&self, path: &str, old: &str, new: &str) {
        assert!(self.text(path).contains(old), "{path} lacks {old}");
        self.put(path, self.text(path).replace(old, new));
    }

    /// A write of the host's own, which can meet the fault too.
    pub fn write_as_host(&self, path: &str, text: &str) -> Result<()> {
        self.call(|files, _| drop(files.insert(path.into(), text.into())), Step::Write)
    }

    /// `work` is given the fault of an append that gets only some of its bytes through.
    fn call<T>(
        &self,
        work: impl FnOnce(&mut BTreeMap<String, Vec<u8>>, Option<Fault>) -> T,
        step: Step,
    ) -> Result<T> {
        let failure = Err(Error::new("io", INJECTED));
        if self.is_dead() {
            return failure;
        }
        let number = self.calls();
        self.0.steps.borrow_mut().push(step);
        let files = &mut self.0.files.borrow_mut();
        let Some((_, fault)) = self.0.fault.get().filter(|(at, _)| *at == number) else {
            return Ok(work(files, None));
        };
        match fault {
            Fault::FailLate | Fault::Crash(100) => drop(work(files, None)),
            Fault::DiskFull(_) | Fault::Crash(_) | Fault::CrashIntoNuls(_) if step == Step::Append => {
                drop(work(files, Some(fault)))
            }
            _ => {}
        }
        self.0.is_dead.set(matches!(fault, Fault::Crash(_) | Fault::CrashIntoNuls(_)));
        failure
    }
}

struct Lock(Disk);

impl Drop for Lock {
    fn drop(&mut self) {
        self.0.0.is_locked.set(false);
    }
}

impl Host for Disk {
    fn open(&self, scope: &Scope) -> Result<Rc<dyn Files>> {
        let project =
            |root: &Option<String>| root.as_ref().map(|root| format!("{root}/")).unwrap_or_default();
        let prefix = match scope {
            Scope::Task => format!(".okstra/tasks/main/{}/", self.task()),
            Scope::Source => String::new(),
            Scope::Store(root) => project(root) + ".okstra/",
            Scope::Briefs(root) => project(root) + ".okstra/briefs/",
        };
        self.call(|_, _| Rc::new(Folder { disk: self.clone(), prefix }) as Rc<dyn Files>, Step::Read)
    }

    fn lock(&self) -> Result<Box<dyn Any>> {
        self.call(|_, _| (), Step::Read)?;
        assert!(!self.0.is_locked.replace(true), "the lock was taken twice");
        Ok(Box::new(Lock(self.clone())))
    }

    fn memory_add(&self, entry: &MemoryEntry) -> Result<ToolOutput> {
        assert!(!self.0.is_locked.get(), "a tool ran under the lock");
        if entry.summary.contains(SECRET) {
            let stdout = r#"{"error": {"secretKinds": ["password"]}}"#.into();
            return self.call(|_, _| ToolOutput { exit_code: 1, stdout }, Step::Read);
        }
        let book = &mut self.0.memory_book.borrow_mut();
        let (summary, _) = RevisionMark::split_off(&entry.summary).expect("a summary has its mark");
        self.call(|_, _| book.entry(entry.source_key.clone()).or_insert(summary.into()), Step::Write)?;
        Ok(ToolOutput { exit_code: 0, stdout: r#"{"id": "entry"}"#.into() })
    }
}

struct Folder {
    disk: Disk,
    prefix: String,
}

impl Folder {
    fn full(&self, path: &str) -> String {
        format!("{}{path}", self.prefix)
    }

    fn write<T>(&self, work: impl FnOnce(&mut BTreeMap<String, Vec<u8>>) -> T) -> Result<T> {
        assert!(self.disk.0.is_locked.get(), "a durable write without the lock");
        self.disk.call(|files, _| work(files), Step::Write)
    }
}

impl Files for Folder {
    fn read(&self, path: &str, offset: u64, limit: u32) -> Result<Option<(Vec<u8>, u64)>> {
        let part = |bytes: &Vec<u8>| {
            let rest = bytes.get(offset as usize..).unwrap_or_default();
            (rest[..rest.len().min(limit as usize)].to_vec(), bytes.len() as u64)
        };
        self.disk.call(|files, _| files.get(&self.full(path)).map(part), Step::Read)
    }

    fn entries(&self, path: &str) -> Result<Vec<String>> {
        let folder = if path.is_empty() { self.prefix.clone() } else { self.full(path) + "/" };
        let name = |path: &String| Some(path.strip_prefix(&folder)?.split('/').next()?.to_string());
        self.disk.call(
            |files, _| files.keys().filter_map(name).collect::<BTreeSet<_>>().into_iter().rev().collect(),
            Step::Read,
        )
    }

    fn append(&self, path: &str, text: &str) -> Result<()> {
        assert!(self.disk.0.is_locked.get(), "an append without the lock");
        let append = |files: &mut BTreeMap<String, Vec<u8>>, fault| {
            let mut bytes = text.as_bytes().to_vec();
            match fault {
                Some(Fault::DiskFull(share) | Fault::Crash(share)) => {
                    bytes.truncate(text.len() * share / 100)
                }
                Some(Fault::CrashIntoNuls(share)) => bytes[text.len() * share / 100..].fill(0),
                _ => {}
            }
            files.entry(self.full(path)).or_default().extend(bytes);
        };
        self.disk.call(append, Step::Append)
    }

    fn truncate(&self, path: &str, size: u64) -> Result<()> {
        self.write(|files| files.get_mut(&self.full(path)).unwrap().truncate(size as usize))
    }

    fn create(&self, path: &str, bytes: &[u8]) -> Result<bool> {
        self.write(|files| {
            !files.contains_key(&self.full(path)) && files.insert(self.full(path), bytes.into()).is_none()
        })
    }

    fn replace(&self, path: &str, text: &str, durable: bool) -> Result<()> {
        let put = |files: &mut BTreeMap<String, Vec<u8>>| drop(files.insert(self.full(path), text.into()));
        if durable {
            return self.write(put);
        }
        self.disk.0.unsynced.borrow_mut().insert(self.full(path));
        self.disk.call(|files, _| put(files), Step::Write)
    }

    fn rename(&self, path: &str, to: &str) -> Result<()> {
        self.write(|files| {
            drop(files.remove(&self.full(path)).map(|bytes| files.insert(self.full(to), bytes)))
        })
    }
}
