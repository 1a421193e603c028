//! Reads the editor's replies, and refuses one that refers to something which it was not given.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use super::freshness;
use super::sources;
use crate::base::text;
use crate::discussion::state::Discussion;
use crate::engine::reply::{self, List, RawQuestion, Unusable, Words, stored_text, stored_texts};
use crate::model::requirement_text::split_verify;
use crate::model::{
    Answer, AnswerConflict, DEFAULT_LABEL, Decision, DropReason, EditedItem, EditedList, EndStateKind,
    Grouping, ItemKind, Name, RecordId, Reference, Withdrawal, Wording,
};

pub const MERGE_EXAMPLE: &str = r#"{"findings": [[14, 2, 29], [7, 18]], "conflicts": [[5, 22]], "questions": [[4, 1], [2, 6]], "split": [2], "recommends": [[6, 3]], "alternatives": [[3, 8]]}"#;

/// So many of the example's six groups, number for number, are no chance.
const GROUPS_OF_A_COPY: usize = 4;
/// Every finding of a conflict names every other, so a long one would swell the record.
const MOST_IN_A_CONFLICT: usize = 3;

pub const DRAFT_EXAMPLE: &str = r#"{
  "requirements": [{
    "text": "An export larger than the mailbox quota is sent as a download link",
    "verify": "exporting 30 MB of invoices sends a mail with a link and no attachment",
    "endState": "EB",
    "appliesTo": null,
    "from": ["P1", "P14", "A-0001"]
  }],
  "inScope": [{"text": "The nightly job that mails invoice exports", "appliesTo": null, "from": ["P20"]}],
  "excluded": [{"text": "Invoice exports that were mailed earlier", "from": ["P25"]}],
  "dropped": [{"proposal": "P7", "reason": "It zips the attachment, and the user chose download links"}],
  "withdraw": [],
  "conflicts": [],
  "direction": "Store large invoice exports and mail a signed download link",
  "questions": []
}"#;

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Merge"))]
pub(crate) struct RawGrouping {
    findings: Option<Vec<Vec<Words>>>,
    conflicts: Option<RawConflicts>,
    questions: Option<Vec<Vec<Words>>>,
    #[serde(default)]
    split: List<Words>,
    recommends: Option<Vec<Vec<Words>>>,
    alternatives: Option<Vec<Vec<Words>>>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Conflicts"))]
#[serde(untagged, expecting = "a list of pairs of numbers")]
enum RawConflicts {
    Several(Vec<Vec<Words>>),
    One([Words; 2]),
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Draft"))]
#[serde(rename_all = "camelCase")]
pub(crate) struct RawList {
    #[serde(default)]
    requirements: List<RawItem>,
    #[serde(default)]
    in_scope: List<RawItem>,
    #[serde(default)]
    excluded: List<RawItem>,
    #[serde(default)]
    dropped: List<RawDrop>,
    #[serde(default)]
    withdraw: List<RawWithdrawal>,
    #[serde(default)]
    conflicts: List<RawConflict>,
    direction: Option<Words>,
    #[serde(default)]
    questions: List<RawQuestion>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Item"))]
#[serde(rename_all = "camelCase", expecting = "an entry with a text and a from")]
struct RawItem {
    text: Words,
    verify: Option<Words>,
    end_state: Option<Words>,
    #[serde(default)]
    applies_to: List<Words>,
    #[serde(default)]
    from: List<Words>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Dropped"))]
#[serde(expecting = "a proposal with a reason")]
struct RawDrop {
    proposal: List<Words>,
    reason: Option<Words>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Withdrawal"))]
#[serde(expecting = "an item with a reason")]
struct RawWithdrawal {
    item: List<Words>,
    reason: Option<Words>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Conflict"))]
#[serde(expecting = "a conflict between two answers, with a reason")]
struct RawConflict {
    #[serde(default)]
    between: List<Words>,
    reason: Option<Words>,
}

fn numbers(listed: List<Words>) -> Result<Vec<u32>, Unusable> {
    let number = |typed: String| {
        typed.trim().parse().map_err(|_| format!("{} is not one of the listed numbers", quoted(&typed)))
    };
    stored_texts(listed, "").into_iter().map(number).collect()
}

fn quoted(word: &str) -> String {
    format!("{:?}", text::shorten(word, 40))
}

pub fn grouping(printed: &str) -> Result<Grouping, Unusable> {
    // Every key is optional, so an editor that finds nothing to merge may reply with an empty object.
    if printed
        .split_once('{')
        .is_some_and(|(_, rest)| rest.trim_start().starts_with('}') && !rest.contains('{'))
    {
        return Ok(Grouping::default());
    }
    let keys = ["findings", "conflicts", "questions", "split", "alternatives"];
    let grouping = read_grouping(reply::the_object(printed, &keys, MERGE_EXAMPLE)?)?;
    let example = read_grouping(serde_json::from_str(MERGE_EXAMPLE).expect("the example has the form"))?;
    let lists =
        |it: &Grouping| [&it.findings, &it.conflicts, &it.questions, &it.alternatives].map(Vec::clone);
    let copied = lists(&example)
        .into_iter()
        .zip(lists(&grouping))
        .map(|(of_example, own)| of_example.iter().filter(|group| own.contains(group)).count());
    if copied.sum::<usize>() >= GROUPS_OF_A_COPY {
        return Err(
            "it is a copy of the instruction's example, and not a grouping of the listed entries".into()
        );
    }
    Ok(grouping)
}

fn read_grouping(raw: RawGrouping) -> Result<Grouping, Unusable> {
    let conflicts = raw.conflicts.map(|conflicts| match conflicts {
        RawConflicts::Several(pairs) => pairs,
        RawConflicts::One(pair) => vec![pair.into()],
    });
    let groups = |groups: Option<Vec<Vec<Words>>>| {
        groups.into_iter().flatten().map(|group| numbers(List(group))).collect::<Result<Vec<_>, _>>()
    };
    Ok(Grouping {
        findings: groups(raw.findings)?,
        conflicts: groups(conflicts)?,
        questions: groups(raw.questions)?,
        split: numbers(raw.split)?,
        recommends: groups(raw.recommends)?,
        alternatives: groups(raw.alternatives)?,
    })
}

/// How many of each the instruction listed.
pub struct Listed {
    pub findings: usize,
    pub questions: usize,
    pub alternatives: usize,
}

fn require_listed(noun: &str, listed: usize, number: u32) -> Result<(), Unusable> {
    if (1..=listed).contains(&(number as usize)) {
        Ok(())
    } else {
        Err(format!("it names {noun} {number}, and {listed} are listed"))
    }
}

/// The group that each number is in.
fn memberships(noun: &str, listed: usize, groups: &[Vec<u32>]) -> Result<BTreeMap<u32, usize>, Unusable> {
    let mut group_of = BTreeMap::new();
    for (group, members) in groups.iter().enumerate() {
        for &number in members {
            require_listed(noun, listed, number)?;
            if *group_of.entry(number).or_insert(group) != group {
                return Err(format!("{noun} {number} is in two groups"));
            }
        }
    }
    Ok(group_of)
}

pub fn check_grouping(grouping: &Grouping, listed: &Listed) -> Result<(), Unusable> {
    let group_of = memberships("finding", listed.findings, &grouping.findings)?;
    memberships("question", listed.questions, &grouping.questions)?;
    memberships("alternative", listed.alternatives, &grouping.alternatives)?;
    grouping.split.iter().try_for_each(|number| require_listed("question", listed.questions, *number))?;
    for conflict in grouping.conflicts.iter().filter(|conflict| !conflict.is_empty()) {
        conflict.iter().try_for_each(|number| require_listed("finding", listed.findings, *number))?;
        if conflict.len() > MOST_IN_A_CONFLICT {
            return Err(format!("a conflict names {} findings, where a pair is asked for", conflict.len()));
        }
        let claims: BTreeSet<_> = conflict.iter().map(|number| group_of.get(number).ok_or(number)).collect();
        if claims.len() < 2 {
            return Err(format!("the conflict {conflict:?} does not name two findings of different groups"));
        }
    }
    Ok(())
}

fn references(listed: List<Words>) -> Result<Vec<Reference>, Unusable> {
    let texts = stored_texts(listed, "");
    let (mut references, mut seen) = (Vec::new(), BTreeSet::new());
    for word in
        texts.iter().flat_map(|text| text.split([',', ';', ' ', '\n'])).filter(|word| !word.is_empty())
    {
        let unreadable =
            |_| format!("{} is neither a proposal such as P1 nor an id such as A-0001", quoted(word));
        let reference: Reference = word.parse().map_err(unreadable)?;
        references.extend(seen.insert(reference).then_some(reference));
    }
    Ok(references)
}

/// An item has one label or none, so one for several follow-ups is common to all.
pub fn label(listed: List<Words>, root: &str) -> Option<Name> {
    match &stored_texts(listed, root)[..] {
        [label] => Some(Name::nearest(label.trim(), DEFAULT_LABEL)),
        _ => None,
    }
}

/// The two letters, or a word that plainly means them.
pub fn end_state(word: &str) -> Option<EndStateKind> {
    let meanings = [
        ("preserv", EndStateKind::Preserved),
        ("outcome", EndStateKind::Outcome),
        ("new", EndStateKind::Expected),
        ("expected", EndStateKind::Expected),
    ];
    let folded = text::fold(word);
    word.parse().ok().or(meanings.into_iter().find_map(|(part, kind)| folded.contains(part).then_some(kind)))
}

fn item(kind: ItemKind, raw: RawItem, root: &str) -> Result<EditedItem, Unusable> {
    let text = stored_text(Some(raw.text), root).ok_or("an entry has an empty text")?;
    let mut wording = Wording::bare(kind, text.trim());
    wording.applies_to = label(raw.applies_to, root);
    if kind == ItemKind::Requirement {
        let (statement, own_check) = split_verify(&text);
        wording.text = statement.into();
        wording.verify = stored_text(raw.verify, root).or(own_check.map(String::from));
        let word = stored_text(raw.end_state, root);
        wording.end_state =
            word.map(|word| end_state(&word).ok_or("an endState is not EB, PB or EO")).transpose()?;
    }
    Ok(EditedItem { wording, from: references(raw.from)? })
}

pub fn list(printed: &str, root: &str) -> Result<EditedList, Unusable> {
    let raw: RawList = reply::the_object(printed, &["requirements", "withdraw"], DRAFT_EXAMPLE)?;
    let reason = |words| stored_text(words, root).unwrap_or("The editor gave no reason.".into());
    let mut list = EditedList {
        items: Vec::new(),
        dropped: Vec::new(),
        withdraw: Vec::new(),
        conflicts: Vec::new(),
        direction: stored_text(raw.direction, root),
        questions: raw.questions.into_iter().filter_map(|it| reply::question(it, root)).collect(),
    };
    for (kind, items) in ItemKind::ALL.into_iter().zip([raw.requirements, raw.in_scope, raw.excluded]) {
        for raw in items {
            list.items.push(item(kind, raw, root)?);
        }
    }
    for raw in raw.dropped {
        let reason = reason(raw.reason);
        let named = references(raw.proposal)?.into_iter();
        list.dropped.extend(named.map(|proposal| DropReason { proposal, reason: reason.clone() }));
    }
    for raw in raw.withdraw {
        let (items, reason) = (records(references(raw.item)?)?, reason(raw.reason));
        list.withdraw.extend(items.into_iter().map(|item| Withdrawal { item, reason: reason.clone() }));
    }
    for raw in raw.conflicts {
        let between = records(references(raw.between)?)?;
        list.conflicts.push(AnswerConflict { between, reason: reason(raw.reason) });
    }
    Ok(list)
}

fn records(references: Vec<Reference>) -> Result<Vec<RecordId>, Unusable> {
    let record = |it: Reference| it.record().ok_or(format!("{it} is a proposal, where an id is needed"));
    references.into_iter().map(record).collect()
}

/// What the list forgets does not make it unusable: the user is shown that.
pub fn check_list(state: &Discussion, list: &EditedList) -> Result<(), Unusable> {
    let proposals = sources::proposals(state, freshness::proposing_cycle(state).map(|cycle| cycle.id));
    let is_proposal = |reference: &Reference| sources::find(&proposals, *reference).is_some();
    let exists = |it: &Reference| is_proposal(it) || it.record().is_some_and(|id| state.record(id).is_some());
    if let Some(unknown) = list.items.iter().flat_map(|item| &item.from).find(|it| !exists(it)) {
        return Err(format!("an entry is said to come from {unknown}, which is not listed"));
    }
    if let Some(dropped) = list.dropped.iter().find(|it| !is_proposal(&it.proposal)) {
        return Err(format!("it drops {}, which is not a listed proposal", dropped.proposal));
    }
    if let Some(withdrawal) = list.withdraw.iter().find(|it| state.item_text(it.item).is_none()) {
        return Err(format!("it withdraws {}, which is no requirement or scope entry", withdrawal.item));
    }
    let is_said = |id: &RecordId| (id.is::<Answer>() || id.is::<Decision>()) && state.record(*id).is_some();
    if list.conflicts.iter().any(|it| it.between.len() < 2 || !it.between.iter().all(is_said)) {
        return Err("a conflict does not name two of the listed answers or decisions".into());
    }
    Ok(())
}
