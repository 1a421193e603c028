//! What happened when, short enough to read: a stretch of like records is one moment.

use crate::base::text;
use crate::discussion::editor::authorship::{Authored, Authorship};
use crate::discussion::state::Discussion;
use crate::followup::links::Links;
use crate::model::{Basis, Entry, Kind, Kinds, LinkEvent, Moment, Origin, RecordId};
use crate::store::table::Table;

const LONGEST_DETAIL: usize = 240;

#[derive(Default)]
struct Moments(Vec<(u32, Moment)>);

impl Moments {
    fn add<T: Kind>(&mut self, table: &Table<T>, describe: impl Fn(&T) -> (&'static str, Option<String>)) {
        self.0.extend(table.iter().map(|entry| {
            let (kind, detail) = describe(entry);
            (entry.seq, moment(kind, entry.id.into(), detail, &entry.origin))
        }));
    }

    fn add_items<T: Kind>(&mut self, table: &Table<T>, kind: &str, authored: impl Fn(&Entry<T>) -> Authored) {
        self.0.extend(table.iter().map(|entry| {
            let worded_by = authored(entry).provenance.worded_by.into_iter().collect();
            (entry.seq, Moment { worded_by, ..moment(kind, entry.id.into(), None, &entry.origin) })
        }));
    }
}

fn moment(kind: &str, id: RecordId, detail: Option<String>, origin: &Origin) -> Moment {
    let detail = detail.map(|detail| text::shorten(&detail, LONGEST_DETAIL));
    Moment { kind: kind.into(), ids: vec![id], detail, worded_by: Vec::new(), origin: origin.clone() }
}

fn recorded(state: &Discussion) -> Vec<Moment> {
    let correction = |id: RecordId, reason: &Option<String>| {
        ("correction", Some(format!("{id}: {}", reason.as_deref().unwrap_or_default())))
    };
    let mut all = Moments::default();
    all.add(&state.starts, |it| ("start", Some(it.text.clone())));
    all.add(&state.subjects, |it| ("subject", Some(it.subject.clone())));
    all.add(&state.questions, |_| ("question", None));
    all.add(&state.answers, |it| match it.supersedes {
        Some(earlier) => correction(earlier.into(), &it.reason),
        None if it.basis == Basis::Deferred => ("deferral", None),
        None => ("answer", None),
    });
    all.add(&state.decisions, |it| {
        it.supersedes.map_or(("decision", None), |earlier| correction(earlier.into(), &it.reason))
    });
    all.add(&state.materials, |_| ("material", None));
    all.add(&state.cycles, |it| ("cycle", Some(text::join(it.roster.iter().map(|it| &it.id), ", "))));
    all.add(&state.failures, |it| ("failure", Some(format!("{}: {}", it.worker, it.reason))));
    all.add(&state.recoveries, |it| ("recovery", Some(format!("{}: {}", it.failure, it.choice))));
    all.add(&state.closes, |it| ("close", Some(it.cycle.to_string())));
    all.add(&state.rulings, |it| {
        ("ruling", Some(format!("{} {}: {}", it.claim, it.judgement.as_words(), it.reason)))
    });
    all.add(&state.lists, |it| ("list", Some(text::count(it.reply.items.len(), "item"))));
    all.add(&state.editor_failures, |it| ("failure", Some(format!("{}: {}", it.worker, it.reason))));
    let authorship = Authorship::of(state);
    all.add_items(&state.requirements, "requirement", |it| authorship.of_requirement(it));
    all.add_items(&state.scope, "scope", |it| authorship.of_scope_entry(it));
    all.add(&state.withdrawals, |it| ("withdrawal", Some(format!("{}: {}", it.item, it.reason))));
    all.add(&state.publications, |it| ("publication", Some(format!("revision {}", it.sequence))));
    all.add(&state.reopens, |it| ("reopen", Some(it.reason.clone())));
    all.0.sort_by_key(|(seq, _)| *seq);
    all.0.into_iter().map(|(_, moment)| moment).collect()
}

pub fn of(state: &Discussion, links: &Links) -> Vec<Moment> {
    let mut moments: Vec<Moment> = Vec::new();
    for next in recorded(state) {
        let continues = |last: &&mut Moment| {
            (&last.kind, &last.origin.author, &last.origin.author_name, last.origin.at.get(..10))
                == (&next.kind, &next.origin.author, &next.origin.author_name, next.origin.at.get(..10))
        };
        match moments.last_mut().filter(|_| next.detail.is_none()).filter(continues) {
            Some(last) => {
                last.ids.extend(next.ids);
                let new_writer = next.worded_by.into_iter().find(|it| !last.worded_by.contains(it));
                last.worded_by.extend(new_writer);
            }
            None => moments.push(next),
        }
    }
    // The two logs share only the clock. Each keeps its own order, whatever the clocks of two machines said.
    let mut place = 0;
    for record in &links.records {
        let detail = match &record.event {
            LinkEvent::Applied(apply) => format!("{}: {}", apply.of.follow_up, apply.choice),
            LinkEvent::Retired(retirement) => format!("{}: {}", retirement.of.follow_up, retirement.reason),
            LinkEvent::Exported(export) => export.main_file().to_string(),
            LinkEvent::ExportKept(keep) => keep.previous_revision_id.clone(),
            LinkEvent::ExportRetired(retirement) => retirement.reason.clone(),
            other => other.target().map(|of| of.follow_up.to_string()).unwrap_or_default(),
        };
        place += moments[place..].iter().take_while(|it| it.origin.at <= record.origin.at).count();
        moments.insert(place, moment(record.event.kind(), record.id, Some(detail), &record.origin));
        place += 1;
    }
    moments
}
