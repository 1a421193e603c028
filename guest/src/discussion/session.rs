//! A discussion as one call sees it: the call takes the lock, folds the log, decides, and appends.

use std::any::Any;
use std::cell::RefCell;

use super::outcome::{Batch, Outcome};
use super::state::Discussion;
use super::{readiness, revision};
use crate::base::error::{Error, Result};
use crate::base::text;
use crate::base::wit::Call;
use crate::engine::runs;
use crate::model::{
    Draft, Event, Filing, Manifest, NothingMore, Origin, Publication, RecordId, Recorded, Revision,
    StoredRecord, TaskKey, TaskType, USER, Versioned, Written,
};
use crate::store::io::{self, Folder, Host, STORED_LIMIT};
use crate::store::log::{Log, Record};
use crate::store::tasks::task_folder;

pub const DRAFT_FILE: &str = "discussion/draft.json";

pub struct Session<'a> {
    pub host: &'a dyn Host,
    pub call: &'a Call,
    pub folder: Folder,
    pub state: Discussion,
    pub log: Log,
    /// The revision that was read last, with its digest, since every follow-up asks for the same one or two.
    last_revision: RefCell<Option<(String, Revision)>>,
    _lock: Option<Box<dyn Any>>,
}

/// DS-14: the named discussion run, which must be this task's, or else its latest.
pub fn named_or_latest_run(folder: &Folder, task: &TaskKey, path: Option<&str>) -> Result<Manifest> {
    let Some(path) = path else {
        return runs::latest(folder, TaskType::Discussion)?.ok_or_else(|| {
            Error::new("no-run", format!("{task} has no discussion run."))
                .hint(format!("okstra discuss 'THE IDEA' --task {}", task.shell_word()))
        });
    };
    runs::at_path(folder, task, TaskType::Discussion, path)?.ok_or_else(|| {
        Error::new("wrong-run", format!("{path} is not the manifest of a discussion run of {task}."))
            .hint("Leave --run-manifest out to use the task's latest run.")
    })
}

impl<'a> Session<'a> {
    /// It takes no lock, because an append in progress looks like a torn tail, which a read ignores.
    pub fn read(host: &'a dyn Host, call: &'a Call) -> Result<Self> {
        let (task, folder) = task_folder(host, call)?;
        Self::read_in(host, call, &task, folder)?.with_checked_run()
    }

    /// A call that names a run which the task does not have is refused, also where its answer does not depend on a run.
    pub fn with_checked_run(self) -> Result<Self> {
        if self.call.run.is_some() {
            self.run()?;
        }
        Ok(self)
    }

    pub fn read_in(host: &'a dyn Host, call: &'a Call, task: &TaskKey, folder: Folder) -> Result<Self> {
        let mut state = Discussion::new(task);
        let log = Log::read(&folder, task, &mut |record, _| state.evolve(record))?;
        Ok(Self::of(host, call, folder, state, log))
    }

    pub fn of(host: &'a dyn Host, call: &'a Call, folder: Folder, state: Discussion, log: Log) -> Self {
        Self { host, call, folder, state, log, last_revision: RefCell::default(), _lock: None }
    }

    /// Work on a discarded discussion is refused, because nobody would see it.
    pub fn write(host: &'a dyn Host, call: &'a Call) -> Result<Self> {
        let session = Self::write_even_if_discarded(host, call)?;
        if session.is_discarded()? {
            let task = &session.state.task;
            return Err(Error::new("discarded", format!("{} is discarded.", task.shown()))
                .hint(task.command("restore", "")));
        }
        Ok(session)
    }

    pub fn write_even_if_discarded(host: &'a dyn Host, call: &'a Call) -> Result<Self> {
        let lock = host.lock()?;
        Ok(Self { _lock: Some(lock), ..Self::read(host, call)? })
    }

    pub fn is_discarded(&self) -> Result<bool> {
        Ok(Filing::read_if_sound(&self.folder)?.discarded.is_some())
    }

    pub fn run(&self) -> Result<Manifest> {
        named_or_latest_run(&self.folder, &self.state.task, self.call.run.as_deref())
    }

    pub fn origin(&self, author: &str, run: Option<&Manifest>) -> Origin {
        let author_name = self.call.user_name.clone().filter(|_| author == USER);
        Origin { author: author.into(), author_name, at: self.call.now.clone(), run: run.map(Manifest::path) }
    }

    /// Appends one batch, which lands whole or not at all.
    pub fn commit(&mut self, run: &Manifest, batch: Vec<(String, Event)>) -> Result<Vec<Record<Event>>> {
        if batch.is_empty() {
            return Ok(Vec::new());
        }
        let batch =
            batch.into_iter().map(|(author, event)| (self.origin(&author, Some(run)), event)).collect();
        let records = self.log.append(&self.folder, batch)?;
        records.iter().for_each(|record| self.state.evolve(record.clone()));
        // The records are safe by now, so a draft that cannot be written is no failure: the next read renews it.
        let _ = self.folder.cache(DRAFT_FILE, &io::compact(&Versioned::new(self.draft())));
        Ok(records)
    }

    /// Records what a rule decides about the open draft.
    pub fn record<Decided: Into<Batch>>(
        host: &'a dyn Host,
        call: &'a Call,
        rule: impl FnOnce(&Discussion, &Manifest) -> Result<Decided>,
    ) -> Result<Recorded> {
        let mut session = Self::write(host, call)?;
        let run = session.run()?;
        session.state.require_draft()?;
        let outcome = rule(&session.state, &run)?;
        session.carry_out(&run, outcome)
    }

    pub fn carry_out(&mut self, run: &Manifest, decided: impl Into<Batch>) -> Result<Recorded> {
        let Batch { first, rest } = decided.into();
        let rest = rest.into_iter().map(|event| (USER.into(), event));
        let (id, created) = match first {
            Outcome::Append { author, event } => {
                (self.commit(run, [(author, event)].into_iter().chain(rest).collect())?[0].id, true)
            }
            Outcome::Resent(id) => (id, !self.commit(run, rest.collect())?.is_empty()),
        };
        Ok(self.answer(self.stored(id)?, created, NothingMore {}))
    }

    pub fn stored(&self, id: impl Into<RecordId>) -> Result<StoredRecord<Event>> {
        let id = id.into();
        let record =
            self.state.record(id).ok_or_else(|| Error::damaged(format!("The record {id} is missing.")))?;
        Ok(record.into_stored(&self.state.task))
    }

    /// What every writing command answers: its record, where the discussion stands, and `more`.
    pub fn answer<R, More>(&self, record: R, created: bool, more: More) -> Written<R, More> {
        let draft_version = self.log.version();
        let next = readiness::next(&self.state, &draft_version);
        Written { record, created, phase: self.state.phase(), draft_version, next, more }
    }

    /// What the files of the next cycle begin with.
    pub fn cycle_stem(&self) -> String {
        let mark = text::digest(self.log.version() + &self.call.now);
        format!("{}-{}", self.state.cycles.next_id(), text::short_digest(&mark, 6))
    }

    pub fn draft(&self) -> Draft {
        Draft::of(&self.state, self.log.version())
    }

    /// A revision's text as it was published. Its file may have been reformatted since, but must hold the same data.
    pub fn revision_text(&self, publication: &Publication) -> Result<String> {
        let file = Revision::file(publication.sequence);
        let stored = self.folder.bytes(&file, STORED_LIMIT)?.map(|bytes| text::decode(&bytes).0);
        let fault = if stored.is_some() { "was changed after it was published" } else { "is missing" };
        let is_published = |text: &String| text::digest(text) == publication.content_digest;
        let published = stored.and_then(|stored| {
            if is_published(&stored) {
                Some(stored)
            } else {
                revision::in_own_layout(&stored).filter(is_published)
            }
        });
        published.ok_or_else(|| {
            Error::damaged(format!("{} {fault}.", self.folder.shown(&file)))
                .hint(self.state.task.command("verify", "--restore"))
        })
    }

    /// Finds a revision file that has no publication record. One that this log's own interrupted confirmation left may
    /// be written over. Any other was published by records that are gone, and must be kept.
    pub fn orphaned_revision(&self) -> Result<Option<String>> {
        let file = Revision::file(self.state.publications.next_id().number);
        let Some(bytes) = self.folder.bytes(&file, STORED_LIMIT)? else { return Ok(None) };
        let found = serde_json::from_str::<Revision>(&text::decode(&bytes).0);
        let is_ours = found.is_ok_and(|found| {
            let own = self.state.confirmations.by_id(found.confirmation.id);
            own.is_some_and(|own| io::compact(own) == io::compact(&found.confirmation))
        });
        Ok((!is_ours)
            .then(|| format!("{} has no publication, so records are missing.", self.folder.shown(&file))))
    }

    pub fn revision(&self, publication: &Publication) -> Result<Revision> {
        if let Some((digest, revision)) = &*self.last_revision.borrow()
            && *digest == publication.content_digest
        {
            return Ok(revision.clone());
        }
        let revision: Revision = serde_json::from_str(&self.revision_text(publication)?)
            .map_err(|cause| Error::damaged(format!("{} is not a revision: {cause}.", publication.path)))?;
        self.last_revision.replace(Some((publication.content_digest.clone(), revision.clone())));
        Ok(revision)
    }
}
