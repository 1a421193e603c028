//! One call's hold on a discussion: lock, fold, decide, append.

use std::any::Any;

use serde_json::value::RawValue;
use serde_json::{Map, Value, json};

pub use crate::bindings::okstra::discussion::types::Call;
use crate::error::{Error, Result};
use crate::io::{self, Folder, Host, STORED_LIMIT, Scope};
use crate::log::{Kinds, Log, Origin, Record};
use crate::names::TaskKey;
use crate::records::{Event, Publication, USER};
use crate::revision::Revision;
use crate::rules::Outcome;
use crate::runs::{self, Manifest};
use crate::state::Discussion;
use crate::views::draft::{Draft, next_command};
use crate::views::models::Written;
use crate::{text, views};

pub const DRAFT_FILE: &str = "discussion/draft.json";

pub struct Session<'a> {
    pub host: &'a dyn Host,
    pub call: &'a Call,
    pub folder: Folder,
    pub state: Discussion,
    pub log: Log,
    _lock: Option<Box<dyn Any>>,
}

pub fn task_folder(host: &dyn Host, call: &Call) -> Result<(TaskKey, Folder)> {
    let task = TaskKey::parse(&call.task)?;
    let folder = Folder::open(host, Scope::Task, task.path(""))?;
    Ok((task, folder))
}

impl<'a> Session<'a> {
    /// Takes no lock: an append in progress looks like a torn tail, which a read ignores.
    pub fn read(host: &'a dyn Host, call: &'a Call) -> Result<Self> {
        let (task, folder) = task_folder(host, call)?;
        Self::read_in(host, call, &task, folder)
    }

    pub fn read_in(host: &'a dyn Host, call: &'a Call, task: &TaskKey, folder: Folder) -> Result<Self> {
        let mut state = Discussion::new(task);
        let log = Log::read(&folder, task, &mut |record, _| state.evolve(record))?;
        Ok(Self::of(host, call, folder, state, log))
    }

    pub fn of(host: &'a dyn Host, call: &'a Call, folder: Folder, state: Discussion, log: Log) -> Self {
        Self { host, call, folder, state, log, _lock: None }
    }

    pub fn write(host: &'a dyn Host, call: &'a Call) -> Result<Self> {
        let lock = host.lock()?;
        Ok(Self { _lock: Some(lock), ..Self::read(host, call)? })
    }

    pub fn run(&self) -> Result<Manifest> {
        runs::discussion_run(&self.folder, &self.state.task, self.call.run.as_deref())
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
        let _ = self.folder.cache(DRAFT_FILE, &views::model(&self.draft()));
        Ok(records)
    }

    pub fn enact(&mut self, run: &Manifest, outcome: Outcome) -> Result<String> {
        let (record, created) = match outcome {
            Outcome::Append { author, event } => (self.commit(run, vec![(author, event)])?.pop(), true),
            Outcome::Resent(id) => (self.state.record(id), false),
        };
        Ok(self.answer(record.as_ref(), created, json!({})))
    }

    /// What every writing command answers: its record, where the discussion stands, and `more`.
    pub fn answer<E: Kinds>(&self, record: Option<&Record<E>>, created: bool, more: Value) -> String {
        let mut more = if let Value::Object(keys) = more { keys } else { Map::new() };
        let draft_version = self.log.version();
        let next = match more.remove("next") {
            Some(Value::String(next)) => next,
            _ => next_command(&self.state, &draft_version),
        };
        let record =
            record.and_then(|record| RawValue::from_string(record.to_line(&self.state.task, None)).ok());
        views::model(&Written { record, created, phase: self.state.phase(), draft_version, next, more })
    }

    pub fn draft(&self) -> Draft {
        Draft::of(&self.state, self.log.version())
    }

    /// A revision's text, which must be the one that was published.
    pub fn revision_text(&self, publication: &Publication) -> Result<String> {
        let file = Revision::file(publication.sequence);
        let stored = self.folder.bytes(&file, STORED_LIMIT)?.map(|bytes| text::decode(&bytes).0);
        let fault = if stored.is_some() { "was changed after it was published" } else { "is missing" };
        stored.filter(|text| text::digest(text) == publication.content_digest).ok_or_else(|| {
            let path = self.folder.shown(&file);
            Error::damaged(format!("{path} {fault}."))
                .hint(format!("git restore {}", text::shell_word(&path)))
                .hint(format!(
                    "Or print its true bytes with: okstra replay {} --json",
                    text::shell_word(&self.folder.shown(Event::FILE))
                ))
        })
    }

    /// The file after the last publication is harmless only when one of this log's confirmations was cut off before
    /// it. Any other was published by records that are gone, and must not be written over.
    pub fn orphaned_revision(&self) -> Result<Option<String>> {
        let file = Revision::file(self.state.publications.next_id().0);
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
        serde_json::from_str(&self.revision_text(publication)?)
            .map_err(|cause| Error::damaged(format!("{} is not a revision: {cause}.", publication.path)))
    }
}
