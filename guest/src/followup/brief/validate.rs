//! Reads a brief as a person may have left it: its pin, and whatever makes it invalid.

use std::collections::{BTreeMap, BTreeSet};

use yaml_rust2::parser::{Event, Parser};

use super::sections;
use crate::base::error::Result;
use crate::base::text;
use crate::model::{BriefPin, BriefValidation, Item, Name, RecordId, TaskKey, frontmatter};

const REQUIRED_KEYS: [&str; 5] =
    ["brief-id", "parent-id", "generator", "reporter-confirmations", "recommended-next-phase"];
const PIN_KEYS: [&str; 5] = [
    "discussion-task",
    "discussion-revision",
    "discussion-content-digest",
    "discussion-follow-up",
    "discussion-requirements",
];
const END_STATE_SECTIONS: [&str; 3] = ["expected behavior", "preserved behavior", "expected outcome"];

/// Each top-level key with its scalar, or the scalars of its list.
type Fields = BTreeMap<String, Vec<String>>;

pub fn validate(brief: &str) -> BriefValidation {
    let (fields, body) = match split(brief) {
        Ok(parts) => parts,
        Err(problem) => return BriefValidation { problems: vec![problem], ..Default::default() },
    };
    let mut problems = Vec::new();
    let absent = |key: &&str| fields.get(*key).is_none_or(|values| values.concat().is_empty());
    problems
        .extend(REQUIRED_KEYS.into_iter().filter(absent).map(|key| format!("The frontmatter lacks {key}.")));
    let pin = pin(&fields).unwrap_or_else(|problem| {
        problems.push(problem);
        None
    });

    let by_heading = sections::rows_by_heading(body);
    let rows = |heading: &str| by_heading.get(heading).into_iter().flatten().map(String::as_str);
    for heading in ["Context", "Requirements", "Reporter Confirmations"] {
        if !by_heading.contains_key(&text::fold(heading)) {
            problems.push(format!("The section \"## {heading}\" is missing."));
        }
    }
    let mut listed = BTreeMap::new();
    for id in rows("requirements").filter_map(|row| first_word(row).parse::<RecordId>().ok()) {
        *listed.entry(id).or_insert(0) += 1;
    }
    for id in pin.iter().flat_map(|pin| &pin.requirement_ids) {
        match listed.get(id).unwrap_or(&0) {
            1 => {}
            count => problems.push(format!(
                "{id} is pinned, and stands {count} times under Requirements instead of once."
            )),
        }
    }
    let mut end_states = BTreeSet::new();
    for id in END_STATE_SECTIONS.into_iter().flat_map(rows).map(|row| first_word(row).to_ascii_uppercase()) {
        if ["EB-", "PB-", "EO-"].iter().any(|prefix| id.starts_with(prefix)) && !end_states.insert(id.clone())
        {
            problems.push(format!("The end-state id {id} is used twice."));
        }
    }
    let has_check = rows("open questions").any(|row| text::fold(row).starts_with("intent-check:"));
    let stated = fields.get("reporter-confirmations").map(|values| text::fold(&values.concat()));
    let due = if has_check { "pending" } else { "complete" };
    if let Some(stated) = stated.filter(|stated| !stated.is_empty() && stated != due) {
        let rows = if has_check { "an intent-check row is open" } else { "no intent-check row is open" };
        problems.push(format!("reporter-confirmations is {stated:?}, but {rows}, so it must be {due}."));
    }
    BriefValidation { ok: problems.is_empty(), problems, pending: has_check, pin }
}

pub fn first_word(row: &str) -> &str {
    row.split(|c: char| c.is_whitespace() || ":,(".contains(c))
        .next()
        .unwrap_or_default()
        .trim_matches(['*', '`'])
}

/// The pin alone, for a caller that need not read the Markdown.
pub fn pin_of(brief: &str) -> Option<BriefPin> {
    pin(&split(brief).ok()?.0).ok()?
}

fn split(brief: &str) -> Result<(Fields, &str), String> {
    let (yaml, body) = yaml_and_body(brief)?;
    Ok((fields(yaml)?, body))
}

fn yaml_and_body(brief: &str) -> Result<(&str, &str), String> {
    let brief = brief.trim_start_matches('\u{feff}').trim_start();
    if brief.lines().next().map(str::trim_end) != Some(frontmatter::FENCE) {
        return Err("It does not begin with frontmatter between --- lines.".into());
    }
    let parts = frontmatter::split(brief).ok_or("Its frontmatter has no closing --- line.")?;
    Ok((parts.yaml, parts.body))
}

/// Reads events and builds no tree, so neither aliases nor deep nesting can blow it up.
fn fields(yaml: &str) -> Result<Fields, String> {
    let (mut parser, mut fields) = (Parser::new_from_str(yaml), Fields::new());
    let (mut depth, mut key) = (0, None::<String>);
    loop {
        let (event, _) = parser.next_token().map_err(|cause| {
            format!("Line {} of its frontmatter is not valid YAML: {}.", cause.marker().line(), cause.info())
        })?;
        match (event, &key) {
            (Event::StreamEnd, _) => return Ok(fields),
            (Event::MappingStart(..) | Event::SequenceStart(..), _) => {
                depth += 1;
                continue;
            }
            (Event::MappingEnd | Event::SequenceEnd, _) => depth -= 1,
            (Event::Scalar(name, ..), None) if depth == 1 => {
                if fields.insert(text::fold(&name), Vec::new()).is_some() {
                    return Err(format!("Its frontmatter has {name:?} twice."));
                }
                key = Some(text::fold(&name));
                continue;
            }
            (Event::Scalar(value, ..), Some(key)) => fields.entry(key.clone()).or_default().push(value),
            _ => {}
        }
        if depth == 1 {
            key = None;
        }
    }
}

fn pin(fields: &Fields) -> Result<Option<BriefPin>, String> {
    let missing: Vec<_> = PIN_KEYS.into_iter().filter(|key| !fields.contains_key(*key)).collect();
    match missing.len() {
        0 => {}
        5 => return Ok(None),
        _ => {
            return Err(format!(
                "The pin needs all five discussion- keys, and lacks {}.",
                missing.join(", ")
            ));
        }
    }
    let [task, revision, digest, label, _] = PIN_KEYS.map(|key| fields[key].concat());
    let broken = |key: &str| format!("The pin's {key} is malformed.");
    let task = TaskKey::parse(&task).map_err(|_| broken(PIN_KEYS[0]))?;
    let own_revision =
        revision.rsplit_once('/').filter(|(of, _)| TaskKey::parse(of).is_ok_and(|of| of == task));
    own_revision.ok_or_else(|| broken(PIN_KEYS[1]))?;
    let content_digest = digest.to_ascii_lowercase();
    let hex = content_digest
        .strip_prefix("sha256:")
        .filter(|hex| hex.len() == 64 && hex.bytes().all(|b| b.is_ascii_hexdigit()));
    hex.ok_or_else(|| broken(PIN_KEYS[2]))?;
    let follow_up = Name::parse(&label).map_err(|_| broken(PIN_KEYS[3]))?;
    let requirement_ids = fields[PIN_KEYS[4]]
        .iter()
        .map(|id| id.parse())
        .collect::<Result<_, _>>()
        .map_err(|_| broken(PIN_KEYS[4]))?;
    Ok(Some(BriefPin { task, revision_id: revision, content_digest, follow_up, requirement_ids }))
}

/// A brief without its frontmatter.
pub fn body(brief: &str) -> &str {
    yaml_and_body(brief).map_or(brief, |(_, body)| body)
}

/// The rows under `## Requirements`, with their markup.
pub fn requirement_rows(brief: &str) -> Vec<String> {
    sections::rows_by_heading(body(brief)).remove("requirements").unwrap_or_default()
}

/// The requirements that a brief no longer words as its revision does. A formatter's wrapping and escapes do not count.
pub fn reworded<'a>(brief: &str, requirements: impl Iterator<Item = &'a Item>) -> Vec<&'a Item> {
    let bare = |text: &str| text.replace(|c: char| c.is_whitespace() || r"\*_`".contains(c), "");
    let rows: BTreeSet<_> = requirement_rows(brief).iter().map(|row| bare(row)).collect();
    requirements
        .filter(|it| !rows.contains(&bare(&format!("{}:{}", it.id, text::markdown(&it.text)))))
        .collect()
}
