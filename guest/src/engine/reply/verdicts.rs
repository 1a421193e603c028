//! A verifier's verdicts. Each is read by itself, so that one odd entry costs no other.

use serde_json::{Map, Value, json};

use super::example::{self, Example};
use super::json::{into_entries, is_given_twice};
use super::shapes::{Words, stored_text};
use super::{Unusable, excerpt, findings, object};
use crate::base::{names, secrets, text};
use crate::engine::citation::Source;
use crate::engine::prompts::VERIFY_EXAMPLE;
use crate::engine::votes::{self, IN_PART};
use crate::model::{Ballot, Citation, Vote};

#[rustfmt::skip]
const AGREEING: &[&str] = &[
    "agree", "agreed", "agrees", "i agree", "strongly agree", "fully agree", "accept", "accepted", "confirm",
    "confirmed", "correct", "holds", "supported", "true", "upheld", "valid", "verified", "yes",
];
#[rustfmt::skip]
const DISAGREEING: &[&str] = &[
    "disagree", "disagreed", "disagrees", "i disagree", "strongly disagree", "contradicted", "dispute", "disputed",
    "disproved", "does not hold", "false", "incorrect", "invalid", "no", "refute", "refuted", "refutes", "reject",
    "rejected", "wrong",
];
#[rustfmt::skip]
const ABSTAINING: &[&str] = &[
    "unverifiable", "unverified", "abstain", "cannot tell", "cannot verify", "inconclusive", "not verifiable",
    "uncertain", "unclear", "unknown", "unsure",
];
/// A verdict with one of these words accepts a part of the finding, and so disputes the rest.
const PARTLY: &[&str] = &["partial", "partially", "partly", "part", "mostly", "mixed", "somewhat"];

/// One entry of a verifier's reply, as far as it can be read.
pub struct WrittenVerdict {
    /// Such as `F-001`, however it was spelt, or the verifier's words where they are no id.
    pub finding: Option<String>,
    /// The id as the verifier wrote it, for a caller whose items are not findings.
    pub written_id: String,
    /// None where the word is unknown, and where the entry copies the example.
    pub vote: Option<Vote>,
    /// The verdict in the verifier's own word.
    pub word: String,
    pub reason: String,
    pub evidence: Vec<Citation>,
    pub is_a_copy: bool,
}

impl WrittenVerdict {
    pub fn ballot(&self) -> Option<Ballot> {
        let (finding, vote) = (self.finding.clone()?, self.vote?);
        Some(Ballot { finding, vote, reason: self.reason.clone(), evidence: self.evidence.clone() })
    }

    /// Why it does not count, as a full sentence with the verifier's words.
    pub fn fault(&self) -> String {
        let verdict =
            if self.word.is_empty() { "A verdict".into() } else { format!("The verdict \"{}\"", self.word) };
        let fault = match (&self.finding, self.vote) {
            (None, _) => format!("{verdict} names no finding"),
            (Some(id), _) if self.is_a_copy => format!("{verdict} on {id} is a copy of the example"),
            (Some(id), None) => format!("{verdict} on {id} is not one of agree, disagree and unverifiable"),
            (Some(id), Some(_)) => format!("{verdict} is on {id}, which is not a finding that was given"),
        };
        match excerpt(&self.reason, 400) {
            reason if reason.is_empty() || self.is_a_copy => format!("{fault}."),
            reason => format!("{fault}, and its reason is \"{reason}\"."),
        }
    }
}

/// The id in `F-1`, `f1`, `1`, `#1`, `Finding 1` or `### F-001: its summary`.
fn finding_id(written: &str) -> Option<String> {
    let folded = text::fold(written.split(':').next()?);
    let is_a_mark = |character: char| !character.is_alphanumeric();
    let mut digits = folded.trim_matches(is_a_mark);
    for prefix in ["finding", "f"] {
        digits = digits.strip_prefix(prefix).unwrap_or(digits).trim_start_matches(is_a_mark);
    }
    digits.parse().ok().map(votes::finding_id)
}

/// The vote, and whether it accepts a part of the finding.
fn vote(word: &str) -> Option<(Vote, bool)> {
    let folded = text::fold(word);
    let words: Vec<_> = names::words(&folded).collect();
    let phrase = words.join(" ");
    let spellings =
        [(AGREEING, Vote::Agree), (DISAGREEING, Vote::Disagree), (ABSTAINING, Vote::Unverifiable)];
    match spellings.into_iter().find(|(spellings, _)| spellings.contains(&phrase.as_str())) {
        Some((_, vote)) => Some((vote, false)),
        None => (words.len() <= 3 && words.iter().any(|word| PARTLY.contains(word)))
            .then_some((Vote::Disagree, true)),
    }
}

/// A value's words, or its JSON where it is no text.
fn said(value: &Value, root: &str) -> String {
    let words = Words::read(value).unwrap_or_else(|_| Words(excerpt(&value.to_string(), 400)));
    stored_text((!value.is_null()).then_some(words), root).unwrap_or_default()
}

fn read(entry: &Value, is_a_copy: bool, source: &mut Source) -> WrittenVerdict {
    let root = &source.root.clone();
    let field = |names: &[&str]| {
        let value = names.iter().map(|name| &entry[name]).find(|value| !value.is_null());
        value.map(|value| said(value, root)).unwrap_or_default()
    };
    let id = field(&["finding", "findingId", "finding_id", "id"]);
    let word = excerpt(&field(&["verdict", "vote"]), 200);
    let vote = vote(&word).filter(|_| !is_a_copy);
    let mut reason = field(&["reason", "reasoning", "explanation"]);
    let mut evidence = Vec::new();
    for piece in findings::evidence(entry, source) {
        match piece {
            Ok(citation) => evidence.push(citation),
            // Evidence that cites nothing is still a part of the argument.
            Err(words) if reason.len() < text::LIMIT => reason.extend([" ", &said(words, root)]),
            Err(_) => {}
        }
    }
    let opening = if matches!(vote, Some((_, true))) { IN_PART } else { "" };
    WrittenVerdict {
        finding: finding_id(&id).or_else(|| (!id.is_empty()).then(|| excerpt(&id, 60))),
        written_id: excerpt(&id, 60),
        vote: vote.map(|(vote, _)| vote),
        word,
        reason: secrets::mask(format!("{opening} {}", reason.trim()).trim()).into_owned(),
        evidence,
        is_a_copy,
    }
}

/// The verdicts as objects, also from `{"F-001": "agree"}` and from `"F-001: agree"`.
fn as_objects(verdicts: Value) -> Vec<Value> {
    let is_by_id = |keys: &Map<String, Value>| keys.keys().all(|key| finding_id(key).is_some());
    let mut objects = Vec::new();
    for entry in into_entries(verdicts) {
        match entry {
            Value::Object(keys) if is_by_id(&keys) => {
                for (id, value) in keys {
                    let mut object = if value.is_object() && !is_given_twice(&value) {
                        value
                    } else {
                        json!({"verdict": value})
                    };
                    object["finding"] = id.into();
                    objects.push(object);
                }
            }
            Value::Object(_) => objects.push(entry),
            Value::Null => {}
            other => objects.push(match other.as_str().and_then(|text| text.split_once(':')) {
                Some((id, verdict)) => json!({"finding": id, "verdict": verdict}),
                None => json!({"verdict": other}),
            }),
        }
    }
    objects
}

/// Fails only where the reply as a whole is unusable.
pub fn verdicts(printed: &str, source: &mut Source) -> Result<Vec<WrittenVerdict>, Unusable> {
    let example = Example::parse(VERIFY_EXAMPLE);
    let mut answer = object::the_answer(printed, &["verdicts"], &example)?;
    let entries = as_objects(answer.remove("verdicts").unwrap_or_default());
    if entries.len() > object::VERDICT_LIMIT {
        return Err("its \"verdicts\" are over the limit of 10,000".into());
    }
    let copies = example.copies(&Vec::from_iter(&entries), Some(source));
    if let Some(copy) = copies.first().filter(|_| copies.len() == entries.len()) {
        return Err(example::refusal(Some(copy.words)));
    }
    let is_a_copy = |place| copies.binary_search_by_key(&place, |copy| copy.place).is_ok();
    Ok(entries.iter().enumerate().map(|(place, entry)| read(entry, is_a_copy(place), source)).collect())
}

/// The verdicts, where nothing says which findings were given. One that cannot be read makes the reply unusable.
pub fn ballots(printed: &str, source: &mut Source) -> Result<Vec<Ballot>, Unusable> {
    let ballot = |written: &WrittenVerdict| {
        written.ballot().ok_or_else(|| {
            format!("not every verdict can be read. {}", written.fault().trim_end_matches('.'))
        })
    };
    verdicts(printed, source)?.iter().map(ballot).collect()
}
