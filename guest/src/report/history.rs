//! A lifecycle's records one by one. Its state keeps what holds now, and a report also says who did what, and when.

use crate::base::error::{Error, Result};
use crate::lifecycle::session::Session;
use crate::model::lifecycle::{ChosenChecks, FixCycle, FixStart, LifecycleEvent};
use crate::model::{Entry, Id, Kind};
use crate::store::log::{Log, Record};

pub struct History {
    pub records: Vec<Record<LifecycleEvent>>,
}

impl History {
    /// It refuses a task that has no record yet.
    pub fn of(session: &Session) -> Result<Self> {
        let (task, mut records) = (&session.state.task, Vec::new());
        Log::read(&session.folder, task, &mut |record: Record<LifecycleEvent>, _| records.push(record))?;
        if records.is_empty() {
            let message = format!("{} has not been run yet, so there is nothing to report.", task.shown());
            return Err(Error::new("not-started", message).hint(task.lifecycle_command("run", "")));
        }
        Ok(Self { records })
    }

    /// The records whose body `pick` gives, the oldest first.
    pub fn entries<T: Kind + Clone>(&self, pick: impl Fn(&LifecycleEvent) -> Option<&T>) -> Vec<Entry<T>> {
        let entry = |record: &Record<LifecycleEvent>| {
            let body = pick(&record.event)?.clone();
            Some(Entry {
                id: Id::new(record.id.number),
                body,
                origin: record.origin.clone(),
                seq: record.seq,
            })
        };
        self.records.iter().filter_map(entry).collect()
    }

    pub fn last(&self, is_meant: impl Fn(&LifecycleEvent) -> bool) -> Option<&Record<LifecycleEvent>> {
        self.records.iter().rfind(|record| is_meant(&record.event))
    }

    /// Each cycle with the record that opened it. The first records may be of cycles that another brief has ended.
    pub fn openings_of<'a>(&self, cycles: &'a [FixCycle]) -> Vec<(&'a FixCycle, Entry<FixStart>)> {
        let openings =
            self.entries(|event| if let LifecycleEvent::FixOpened(it) = event { Some(it) } else { None });
        let ended = openings.len().saturating_sub(cycles.len());
        cycles.iter().zip(openings.into_iter().skip(ended)).collect()
    }

    pub fn chosen_checks(&self) -> Option<Entry<ChosenChecks>> {
        self.entries(|event| if let LifecycleEvent::ChecksChosen(it) = event { Some(it) } else { None }).pop()
    }
}
