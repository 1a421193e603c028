//! Rebuilds revisions from the records alone.

use crate::base::error::{Error, OkUnlessIo, Result};
use crate::base::text;
use crate::base::wit::Call;
use crate::discussion::readiness;
use crate::discussion::session::Session;
use crate::discussion::state::Discussion;
use crate::model::{Draft, Event, LinkEvent, RecordId, Replayed, Revision, TaskKey, Verification};
use crate::store::io::{Folder, Host, STORED_LIMIT};
use crate::store::log::{Line, Log, Record};
use crate::store::tasks::task_folder;

/// A fold that also builds each revision at the moment of its publication.
struct Replay {
    state: Discussion,
    problems: Vec<String>,
}

impl Replay {
    fn new(task: &TaskKey) -> Self {
        Self { state: Discussion::new(task), problems: Vec::new() }
    }

    /// Returns the revision's text when the record publishes one.
    fn take(&mut self, record: Record<Event>, before: &Log) -> Option<String> {
        let mut revision = None;
        match &record.event {
            Event::Confirmed(confirmation) if confirmation.draft_version != before.version() => {
                self.problems.push(format!(
                    "The records before {} are not the ones that the user confirmed.",
                    record.id
                ));
            }
            Event::Confirmed(_) if !readiness::needs(&self.state).is_empty() => {
                self.problems.push(format!("{} confirms a draft that is not complete.", record.id));
            }
            Event::Published(publication) => {
                revision = Revision::of(&self.state).map(|revision| revision.to_text());
                if revision.as_ref().is_none_or(|rebuilt| text::digest(rebuilt) != publication.content_digest)
                {
                    self.problems.push(format!("The records do not rebuild {}.", publication.revision_id));
                }
            }
            _ => {}
        }
        self.state.evolve(record);
        revision
    }
}

/// The problems of a discussion's records and revision files, and the session that they were found in.
pub fn verified_in<'a>(
    host: &'a dyn Host,
    call: &'a Call,
    task: &TaskKey,
    folder: Folder,
) -> Result<(Session<'a>, Vec<String>)> {
    let mut replay = Replay::new(task);
    let log = Log::read(&folder, task, &mut |record, before| drop(replay.take(record, before)))?;
    let (session, mut problems) =
        (Session::of(host, call, folder, replay.state, log).with_checked_run()?, replay.problems);
    let publications = &session.state.publications;
    problems.extend(publications.iter().filter_map(|publication| session.revision(publication).err()).map(
        |error| error.hints.iter().fold(error.message.clone(), |told, hint| format!("{told} Run: {hint}")),
    ));
    problems.extend(session.orphaned_revision()?);
    Ok((session, problems))
}

pub fn verify(host: &dyn Host, call: &Call) -> Result<Verification> {
    let (task, folder) = task_folder(host, call)?;
    let (session, problems) = verified_in(host, call, &task, folder)?;
    Log::read::<LinkEvent>(&session.folder, &session.state.task, &mut |_, _| {})?;
    Ok(Verification {
        task_key: session.state.task.clone(),
        ok: problems.is_empty(),
        problems,
        records: session.log.count(),
        revisions: session.state.publications.len(),
        restored: Vec::new(),
    })
}

/// Writes each changed or missing revision again from the records, and keeps the changed file beside it.
pub fn restore(host: &dyn Host, call: &Call) -> Result<Verification> {
    let _lock = host.lock()?;
    let (task, folder) = task_folder(host, call)?;
    let (mut replay, mut rebuilt, mut restored) = (Replay::new(&task), Vec::new(), Vec::new());
    let log = Log::read(&folder, &task, &mut |record, before| rebuilt.extend(replay.take(record, before)))?;
    let session = Session::of(host, call, folder, replay.state, log).with_checked_run()?;
    for publication in session.state.publications.iter() {
        let is_sound = session.revision_text(publication).ok_unless_io()?.is_some();
        let published = rebuilt.iter().find(|rebuilt| text::digest(rebuilt) == publication.content_digest);
        let Some(published) = published.filter(|_| !is_sound) else { continue };
        let file = Revision::file(publication.sequence);
        if let Some(changed) = session.folder.bytes(&file, STORED_LIMIT)? {
            let mark = text::short_digest(&text::digest(&changed), 12);
            session.folder.create(&format!("{file}.changed-{mark}"), &changed)?;
        }
        session.folder.replace(&file, published)?;
        restored.push(session.folder.shown(&file));
    }
    Ok(Verification { restored, ..verify(host, call)? })
}

pub fn replay(records: &str, until: Option<String>) -> Result<Replayed> {
    let until = until.map(|id| id.parse::<RecordId>()).transpose()?;
    let first = records.trim_start_matches('\u{feff}').lines().find(|line| !line.trim().is_empty());
    let first = first.ok_or_else(|| Error::damaged("The log has no record."))?;
    let task = TaskKey::parse(&Line::<Event>::parse(first, || "The log's first record".into())?.task)?;
    let (mut replay, mut revisions, mut reached, mut version) = (Replay::new(&task), Vec::new(), false, None);
    let log = Log::read_text(records, &task, "The log", &mut |record: Record<Event>, before| {
        if reached {
            version.get_or_insert_with(|| before.version());
        } else {
            reached = Some(record.id) == until;
            revisions.extend(replay.take(record, before));
        }
    })?;
    if let Some(id) = until.filter(|_| !reached) {
        return Err(Error::new("unknown-record", format!("The log has no record {id}.")));
    }
    let draft = Draft::of(&replay.state, version.unwrap_or_else(|| log.version()));
    Ok(Replayed { draft, revisions, problems: replay.problems })
}
