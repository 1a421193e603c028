//! What becomes of another branch's record in `links.jsonl`.

use super::adoptions;
use crate::base::error::Result;
use crate::discussion::state::Discussion;
use crate::followup::links::{Found, Links};
use crate::model::{Apply, ApplyChoice, Branch, LinkEvent, Origin, Publication, RecordId};
use crate::store::log::{Log, Record};
use crate::store::merge::carry::{Fork, Judge, Ruling, conflict};
use crate::store::merge::rows::Mergeable;
use crate::store::merge::sides::Side;

impl Mergeable for LinkEvent {
    fn summary(&self) -> Option<String> {
        let name = match self {
            Self::Exported(export) => format!("{} export", export.of.export_format),
            Self::ExportKept(keep) => format!("{} export", keep.of.export_format),
            _ => self.target()?.follow_up.to_string(),
        };
        let revision = self.pin()?.0.rsplit('/').next()?;
        Some(match self {
            Self::Applied(Apply { choice: ApplyChoice::Adopt, .. }) => format!("{name}, adopt {revision}"),
            Self::Applied(_) | Self::ExportKept(_) => format!("{name}, keep its pin despite {revision}"),
            _ => format!("{name}, pinned to {revision}"),
        })
    }
}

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
        match last {
            Some((record, _)) if self.sequence(&record.event) > self.sequence(new) => {
                Err(conflict(format!("{} pins a later revision.", record.id)))
            }
            _ => Ok(last),
        }
    }

    fn sequence(&self, event: &LinkEvent) -> Option<u32> {
        self.publication(event).ok().flatten().map(|publication| publication.sequence)
    }

    /// To keep an older revision means nothing once the pin has reached the newer one.
    fn require_older_pin<T>(&self, last: Found<T>, keep: &LinkEvent) -> Result<()> {
        match last {
            Some((record, _)) if self.sequence(&record.event) >= self.sequence(keep) => {
                Err(conflict(format!("{} has moved the pin already.", record.id)))
            }
            _ => Ok(()),
        }
    }

    /// Returns the stored record that makes the same choice. `adopt` wins over `keep` whichever side it is on, because
    /// git takes the brief from the branch that changed it.
    fn same_choice(&self, new: &Apply, event: &LinkEvent) -> Result<Option<&Record<LinkEvent>>> {
        let stored = self.publication(event)?.and_then(|publication| self.links.apply(&new.of, publication));
        let link = self.links.link(&new.of);
        match (stored, new.choice) {
            (Some((record, stored)), choice) if stored.choice == choice => Ok(Some(record)),
            (Some((record, _)), ApplyChoice::Keep) => {
                Err(conflict(format!("{} chose to adopt, and that wins over keep.", record.id)))
            }
            (Some(_), ApplyChoice::Adopt) => self.unless_later(link, event).map(|_| None),
            (None, ApplyChoice::Keep) => self.require_older_pin(link, event).map(|()| None),
            (None, ApplyChoice::Adopt) => Ok(None),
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
            LinkEvent::Applied(new) => self.same_choice(new, &event)?,
            LinkEvent::Amended(new) => links.amendment(&new.of, &new.revision_id).map(|(record, _)| record),
            LinkEvent::Retired(new) => links.retirement(&new.of).map(|(record, _)| record),
            LinkEvent::ExportKept(new) => {
                self.require_older_pin(links.export(&new.of), &event)?;
                publication.and_then(|it| links.export_kept(&new.of, it)).map(|(record, _)| record)
            }
            LinkEvent::ExportRetired(new) => links.export_retirement(&new.of).map(|(record, _)| record),
        };
        Ok(stored.map(|record| record.id).map_or(Ruling::Carry(event), Ruling::Duplicate))
    }

    fn overruled_by(&self, event: &LinkEvent) -> Option<(RecordId, String)> {
        const ADOPTED: &str = "The other branch chose to adopt, and that wins over keep.";
        const WRITTEN: &str = "The other branch wrote it again, which ends its retirement.";
        let (links, publication) = (&self.links, self.publication(event).ok()??);
        let (record, reason) = match event {
            LinkEvent::Applied(new) => (links.apply(&new.of, publication)?.0, ADOPTED),
            LinkEvent::Linked(new) => (links.retirement(&new.of)?.0, WRITTEN),
            LinkEvent::Exported(new) => match links.export_retirement(&new.of) {
                Some((retirement, _)) => (retirement, WRITTEN),
                None => (links.export_kept(&new.of, publication)?.0, ADOPTED),
            },
            _ => return None,
        };
        Some((record.id, reason.into()))
    }

    fn lost(&self) -> Vec<(Origin, LinkEvent)> {
        adoptions::lost(&self.links)
    }
}
