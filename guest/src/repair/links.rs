//! What becomes of another branch's record in `links.jsonl`.

use crate::base::error::Result;
use crate::discussion::state::Discussion;
use crate::followup::links::{Found, Links};
use crate::model::{Branch, LinkEvent, Origin, Publication};
use crate::store::log::{Log, Record};
use crate::store::merge::carry::{Fork, Judge, Ruling, conflict};
use crate::store::merge::sides::{Mergeable, Side};

impl Mergeable for LinkEvent {}

pub struct LinkRecords<'a> {
    /// The discussion's state after `records.jsonl` was repaired.
    state: &'a Discussion,
    links: Links,
}

impl<'a> LinkRecords<'a> {
    pub fn new(state: &'a Discussion) -> Self {
        Self { state, links: Links { log: Log::empty(&state.task, String::new()), records: Vec::new() } }
    }

    /// The side that agrees best with the revisions that stand, and else the branch whose records were kept.
    pub fn kept_side(&self, sides: &[Side<LinkEvent>], branch: Branch) -> usize {
        let preference = |side: &usize| {
            let strays = sides[*side].events().filter(|event| self.publication(event).is_err()).count();
            (strays, sides[*side].branch != Some(branch))
        };
        (0..sides.len()).min_by_key(preference).unwrap_or(0)
    }

    /// The revision that a record is about, which must be one that stands.
    fn publication(&self, event: &LinkEvent) -> Result<Option<&Publication>> {
        let Some((revision_id, digest)) = event.pin() else { return Ok(None) };
        match self.state.publications.iter().find(|publication| publication.content_digest == digest) {
            Some(publication) => Ok(Some(publication)),
            None => Err(conflict(format!("It is about a {revision_id} that was not kept."))),
        }
    }

    /// A pin never moves back to an older revision.
    fn unless_later<'b, T>(&self, last: Found<'b, T>, new: &LinkEvent) -> Result<Found<'b, T>> {
        let sequence = |event| self.publication(event).ok().flatten().map(|publication| publication.sequence);
        match last {
            Some((record, _)) if sequence(&record.event) > sequence(new) => {
                Err(conflict(format!("{} pins a later revision.", record.id)))
            }
            _ => Ok(last),
        }
    }
}

impl Judge for LinkRecords<'_> {
    type Event = LinkEvent;

    fn evolve(&mut self, record: Record<LinkEvent>) {
        self.links.records.push(record);
    }

    fn remap(event: &mut LinkEvent, fork: &Fork) -> Result<()> {
        match event {
            LinkEvent::Linked(link) => {
                let mut intents = link.end_states.iter_mut().filter_map(|state| state.confirmed_by.as_mut());
                intents.try_for_each(|id| fork.remap(id))
            }
            LinkEvent::Amended(amendment) => fork.new_id(amendment.apply).map(|id| amendment.apply = id),
            _ => Ok(()),
        }
    }

    fn judge(&self, _: &Origin, event: LinkEvent, fork: &Fork) -> Result<Ruling<LinkEvent>> {
        let (links, publication) = (&self.links, self.publication(&event)?);
        let stored = match &event {
            LinkEvent::Linked(new) => self
                .unless_later(links.link(&new.of), &event)?
                .filter(|(record, last)| fork.is_unseen(record.seq) && last.brief_digest == new.brief_digest)
                .map(|(record, _)| record),
            LinkEvent::Exported(new) => self
                .unless_later(links.export(&new.of), &event)?
                .filter(|(record, last)| fork.is_unseen(record.seq) && last.files == new.files)
                .map(|(record, _)| record),
            LinkEvent::IntentConfirmed(new) => links.records.iter().find(|record| {
                fork.is_unseen(record.seq)
                    && matches!(&record.event, LinkEvent::IntentConfirmed(it)
                        if it.of == new.of && it.requirement_ids == new.requirement_ids)
            }),
            LinkEvent::Applied(new) => match publication.and_then(|it| links.apply(&new.of, it)) {
                Some((record, stored)) if stored.choice != new.choice => {
                    return Err(conflict(format!("{} chose to {} instead.", record.id, stored.choice)));
                }
                stored => stored.map(|(record, _)| record),
            },
            LinkEvent::Amended(new) => links.amendment(&new.of, &new.revision_id).map(|(record, _)| record),
            LinkEvent::Retired(new) => links.retirement(&new.of).map(|(record, _)| record),
            LinkEvent::ExportKept(new) => {
                publication.and_then(|it| links.export_kept(&new.of, it)).map(|(record, _)| record)
            }
            LinkEvent::ExportRetired(new) => links.export_retirement(&new.of).map(|(record, _)| record),
        };
        Ok(stored.map(|record| record.id).map_or(Ruling::Carry(event), Ruling::Duplicate))
    }
}
