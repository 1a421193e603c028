//! Which side of `records.jsonl` stays. A revision is rebuilt from the exact lines before it, so only one side's
//! publications can stand.

use crate::base::error::{Error, Result};
use crate::base::text;
use crate::model::{Event, Revision, TaskKey};
use crate::store::io::{Folder, STORED_LIMIT};
use crate::store::merge::sides::{Side, Split};

fn published(side: &Side<Event>) -> Vec<&str> {
    let digests = side.events().filter_map(|event| match event {
        Event::Published(publication) => Some(publication.content_digest.as_str()),
        _ => None,
    });
    digests.collect()
}

/// Only a log's last cycle can go on. So a side that is still researching should be carried over, which puts it last.
fn is_researching(side: &Side<Event>) -> bool {
    let cycles = side.events().filter(|event| matches!(event, Event::CycleOpened(_) | Event::CycleClosed(_)));
    matches!(cycles.last(), Some(Event::CycleOpened(_)))
}

pub fn kept_side(split: &Split<Event>, folder: &Folder, task: &TaskKey) -> Result<usize> {
    let kept = among_whole_sides(&split.sides, folder, task)?;
    let standing = published(&split.sides[kept]).len() as u32;
    let numbers = split.gapped_sides.iter().flat_map(Side::events).filter_map(revision_number);
    let mut orphans = Vec::new();
    for number in numbers.filter(|number| *number > standing) {
        if folder.exists(&Revision::file(number))? {
            orphans.push(text::shell_word(&folder.shown(&Revision::file(number))));
        }
    }
    if orphans.is_empty() {
        return Ok(kept);
    }
    let orphans = orphans.join(" ");
    let message = format!("{orphans} cannot stand without the missing records. Nothing was changed.");
    Err(Error::new("revision-conflict", message)
        .hint(format!("git rm -f -- {orphans}"))
        .hint("Then run repair again, and the records go into a new draft. Or restore the log from git."))
}

fn revision_number(event: &Event) -> Option<u32> {
    if let Event::Published(publication) = event { Some(publication.sequence) } else { None }
}

fn among_whole_sides(sides: &[Side<Event>], folder: &Folder, task: &TaskKey) -> Result<usize> {
    let digests: Vec<_> = sides.iter().map(published).collect();
    let most = digests.iter().map(Vec::len).max().unwrap_or(0);
    let file = |place: usize| Revision::file(place as u32 + 1);
    let on_disk = (0..most)
        .map(|place| {
            Ok(folder.bytes(&file(place), STORED_LIMIT)?.map(|it| text::digest(text::decode(&it).0)))
        })
        .collect::<Result<Vec<_>>>()?;
    let is_contested = |place: &usize| {
        let mut rivals = digests.iter().filter_map(|side| side.get(*place));
        rivals.next().is_some_and(|first| rivals.any(|other| other != first))
    };
    let contested: Vec<_> = (0..most).filter(is_contested).collect();
    let is_on_disk = |side: &usize| {
        let own = &digests[*side];
        let matches =
            |place: &usize| own.get(*place).is_none_or(|it| on_disk[*place].as_deref() == Some(*it));
        contested.first().is_none_or(|first| *first < own.len()) && contested.iter().all(matches)
    };
    let paths = |places: &[usize]| {
        text::join(places.iter().map(|place| text::shell_word(&folder.shown(&file(*place)))), " ")
    };
    let again = format!("Then run again: {}", task.command("repair", ""));
    let preference = |side: &usize| (most - digests[*side].len(), is_researching(&sides[*side]));
    let Some(kept) = (0..sides.len()).filter(is_on_disk).min_by_key(preference) else {
        let paths = paths(&contested);
        let message = format!(
            "Both branches published {paths}, and what is on disk is neither's. Choose whose stands; the other's records go into a new draft."
        );
        return Err(Error::new("revision-conflict", message)
            .hint(format!("git checkout --ours -- {paths}"))
            .hint(format!("git checkout --theirs -- {paths}"))
            .hint(format!("Or, once the merge is committed: git checkout BRANCH -- {paths}"))
            .hint(again));
    };
    let orphans: Vec<_> = (digests[kept].len()..most).filter(|place| on_disk[*place].is_some()).collect();
    if orphans.is_empty() {
        return Ok(kept);
    }
    let (orphans, contested) = (paths(&orphans), paths(&contested));
    let message = format!(
        "{orphans} cannot stand beside {contested}, which is the other branch's. Remove it, and its records go into a new draft."
    );
    Err(Error::new("revision-conflict", message)
        .hint(format!("git rm -f -- {orphans}"))
        .hint(format!("Or let its branch stand: git checkout BRANCH -- {contested}"))
        .hint(again))
}
