//! Finds the adoptions that `links.jsonl` lacks although it holds the links that they wrote.
//!
//! Where one branch chose `keep` and the other `adopt`, okstra 0.1.0 left the adoption out and carried its link. Such a
//! log says `keep` of a brief that has moved.

use crate::followup::links::Links;
use crate::model::{Apply, ApplyChoice, ApplyResult, LinkEvent, Origin};

/// Each has the author and the time of its link, since one command wrote both.
pub fn lost(links: &Links) -> Vec<(Origin, LinkEvent)> {
    (0..links.records.len()).filter_map(|place| lost_after(links, place)).collect()
}

fn lost_after(links: &Links, place: usize) -> Option<(Origin, LinkEvent)> {
    let LinkEvent::Applied(keep @ Apply { choice: ApplyChoice::Keep, .. }) = &links.records[place].event
    else {
        return None;
    };
    // The digest that the follow-up pins. A retired one has none, and starts afresh on any revision without an adoption.
    let (mut pinned, mut moved_by) = (None, None);
    for (at, record) in links.records.iter().enumerate() {
        match &record.event {
            event if event.target() != Some(&keep.of) => {}
            LinkEvent::Applied(later) if at > place && later.content_digest == keep.content_digest => {
                return None;
            }
            LinkEvent::Retired(_) => pinned = None,
            LinkEvent::Linked(link) => {
                let moves =
                    pinned.replace(&link.content_digest).is_some_and(|old| *old != link.content_digest);
                if moves && at > place && link.content_digest == keep.content_digest {
                    moved_by = Some(&record.origin);
                }
            }
            _ => {}
        }
    }
    let adoption = Apply { choice: ApplyChoice::Adopt, result: ApplyResult::Adopted, ..keep.clone() };
    Some((moved_by?.clone(), LinkEvent::Applied(adoption)))
}
