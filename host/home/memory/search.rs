//! Ranks entries against a query or a new subject.

use std::cmp::{Ordering, Reverse};
use std::collections::BTreeSet;

use super::entry::Entry;
use super::index::{Index, Row};
use super::words::{self, Term, fold};
use super::{Filter, revisions};
use crate::base::error::Result;

const MOST_TERMS: usize = 32;
const MOST_RESEMBLING: usize = 3;
/// One word of the subject outweighs any number of repeats in the body.
const SUBJECT_WEIGHT: f32 = 2.0;
/// A word that most decisions share is ignored, but only from this many decisions on. Among fewer it may be chance.
const FEWEST_TO_JUDGE_COMMON: usize = 10;

const FUNCTION_WORDS: &str = "a about after all an and any are as at be before but by can could do does each \
    for from has have how i if in into is it its may more must my no not of on or our per s should so than \
    that the their then there these this to too us was we what when where whether which who why will with \
    without would you 그 이 저 것 수 등 및 또는 그리고 대한 대해 위한 위해 관련 어떤 어떻게 무엇 왜 우리 할 할까 \
    하는 한다 해야 있는 있다 없는";
/// These words fit any piece of work, or stand in every summary, so sharing them does not make two subjects alike.
const WORK_WORDS: &str = "add allow better change choose code create decide decision direction disagreement \
    discuss discussion feature fix get handle implement improve introduce issue make need new option problem \
    project remove requirement revision risk scope set support system task unverified update use user want way \
    work 추가 변경 수정 개선 삭제 구현 도입 지원 사용 사용자 기능 방법 방식 방안 문제 결정 논의 검토 처리 필요 여부 적용 \
    설정 새 새로운";

/// How often one term occurs in one entry.
#[derive(Clone, Copy)]
struct Hit {
    in_subject: f32,
    elsewhere: f32,
}

impl Hit {
    fn is_any(self) -> bool {
        self.in_subject + self.elsewhere > 0.0
    }
}

struct Candidate {
    /// The entry is boxed because candidates are sorted by the thousand.
    entry: Box<Entry>,
    /// There is one hit for each term, in the order of the terms.
    hits: Vec<Hit>,
    length: usize,
    score: f32,
}

impl Candidate {
    fn matched(&self) -> usize {
        self.hits.iter().filter(|hit| hit.is_any()).count()
    }

    fn best_first(&self, other: &Self) -> Ordering {
        other.score.total_cmp(&self.score).then_with(|| self.entry.newest_first(&other.entry))
    }
}

/// The words of a query that are searched for.
pub fn terms_of(query: &str) -> Vec<Term> {
    let terms = terms_without(query, FUNCTION_WORDS);
    if terms.is_empty() { words::terms(query, MOST_TERMS) } else { terms }
}

/// Puts first the entry that `query` names, then those with more of its words, and breaks ties by score.
pub fn ranked(index: &Index, filter: &Filter, query: &str) -> Result<Vec<Entry>> {
    let (terms, name) = (terms_of(query), fold(query.trim()));
    // An entry that the filter leaves out can still supersede one that it admits.
    let mut admitted =
        candidates(index, &terms, |entry| filter.admits(entry) || entry.revision_id().is_some())?;
    admitted.retain(|candidate| filter.admits(&candidate.entry));
    let mut found = Vec::new();
    for candidate in scored(admitted) {
        let (is_named, matched) = (candidate.entry.is_named(&name), candidate.matched());
        // A query without words, such as an emoji, can still be in a title.
        if is_named || matched > 0 || (terms.is_empty() && fold(&candidate.entry.title).contains(&name)) {
            let is_named_and_current = is_named && candidate.entry.superseded_by.is_none();
            found.push(((is_named_and_current, is_named, matched), candidate));
        }
    }
    found.sort_unstable_by(|a, b| b.0.cmp(&a.0).then_with(|| a.1.best_first(&b.1)));
    Ok(found.into_iter().map(|(_, candidate)| *candidate.entry).collect())
}

/// These are suggested without being asked for, so the test is strict: a miss is better than a stray result.
pub fn resembling(
    index: &Index,
    filter: &Filter,
    published: &BTreeSet<String>,
    subject: &str,
) -> Result<Vec<Entry>> {
    let project = filter.project.as_deref().unwrap_or_default();
    let terms = terms_without(subject, &[FUNCTION_WORDS, WORK_WORDS, project].join(" "));
    let is_published = |entry: &Entry| entry.content_digest.as_ref().is_none_or(|it| published.contains(it));
    let mut found = candidates(index, &terms, |entry| filter.admits(entry) && is_published(entry))?;
    let is_current = |candidate: &&Candidate| candidate.entry.superseded_by.is_none();
    let decisions = found.iter().filter(is_current).count();
    for term in (0..terms.len()).rev() {
        if decisions >= FEWEST_TO_JUDGE_COMMON
            && holders(found.iter().filter(is_current), term) * 2 > decisions
        {
            for candidate in &mut found {
                candidate.hits.remove(term);
            }
        }
    }
    let mut found = scored(found);
    found.retain(|candidate| {
        let in_subject = candidate.hits.iter().filter(|hit| hit.in_subject >= 1.0).count();
        let (anywhere, asked) = (candidate.matched(), candidate.hits.len());
        let shares_subject = in_subject >= 2 || (in_subject == 1 && anywhere * 3 >= asked);
        let covers_subject = anywhere >= 2 && anywhere * 3 >= asked * 2;
        shares_subject || covers_subject
    });
    // Each discussion is recalled once, at the latest of its revisions that resembles the subject.
    found.sort_unstable_by_key(|candidate| Reverse(candidate.entry.revision().map(|(_, number)| number)));
    let mut recalled = BTreeSet::new();
    found.retain(|Candidate { entry, .. }| {
        recalled.insert(entry.superseded_by.as_ref().map_or(&entry.id, |successor| &successor.id).clone())
    });
    found.sort_unstable_by(Candidate::best_first);
    Ok(found.into_iter().take(MOST_RESEMBLING).map(|candidate| *candidate.entry).collect())
}

fn terms_without(query: &str, unwanted: &str) -> Vec<Term> {
    let unwanted = words::searchable([unwanted].into_iter());
    let terms = words::terms(query, MOST_TERMS * 4).into_iter();
    terms.filter(|term| !term.is_among(&unwanted)).take(MOST_TERMS).collect()
}

fn candidates(index: &Index, terms: &[Term], is_wanted: impl Fn(&Entry) -> bool) -> Result<Vec<Candidate>> {
    let mut found = index.scan(|Row { entry, subject_words, other_words, .. }| {
        let hit = |term: &Term| Hit {
            in_subject: term.count_in(subject_words),
            elsewhere: term.count_in(other_words),
        };
        is_wanted(&entry).then(|| Candidate {
            entry: Box::new(entry),
            hits: terms.iter().map(hit).collect(),
            length: other_words.len(),
            score: 0.0,
        })
    })?;
    revisions::note_successors(found.iter_mut().map(|candidate| &mut *candidate.entry).collect());
    Ok(found)
}

fn holders<'a>(candidates: impl Iterator<Item = &'a Candidate>, term: usize) -> usize {
    candidates.filter(|candidate| candidate.hits[term].is_any()).count()
}

/// Scores by BM25 over the body, plus a fixed weight for a word of the subject.
fn scored(mut candidates: Vec<Candidate>) -> Vec<Candidate> {
    let total = candidates.len() as f32;
    let mean_length = candidates.iter().map(|candidate| candidate.length).sum::<usize>() as f32 / total;
    for term in 0..candidates.first().map_or(0, |candidate| candidate.hits.len()) {
        let holders = holders(candidates.iter(), term) as f32;
        let rarity = (1.0 + (total - holders + 0.5) / (holders + 0.5)).ln();
        for candidate in &mut candidates {
            let Hit { in_subject, elsewhere } = candidate.hits[term];
            let damping = 1.2 * (0.25 + 0.75 * candidate.length as f32 / mean_length);
            candidate.score +=
                rarity * (SUBJECT_WEIGHT * in_subject.min(1.0) + elsewhere / (elsewhere + damping));
        }
    }
    candidates
}
