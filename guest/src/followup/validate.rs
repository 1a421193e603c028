//! Reads a brief as a person may have left it: its pin, and whatever makes it invalid.

use std::collections::{BTreeMap, BTreeSet};

use yaml_rust2::parser::{Event, Parser};

use crate::ids::RecordId;
use crate::names::{Name, TaskKey};
use crate::records::data;
use crate::revision::Item;
use crate::text;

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

data! {
    pub struct Pin {
        pub task: TaskKey,
        pub revision_id: String,
        pub content_digest: String,
        pub follow_up: Name,
        pub requirement_ids: Vec<RecordId>,
    }

    #[derive(Default)]
    pub struct Validation {
        pub ok: bool,
        pub problems: Vec<String>,
        pub pending: bool,
        pub pin: Option<Pin>,
    }
}

/// Each top-level key with its scalar, or the scalars of its list.
type Fields = BTreeMap<String, Vec<String>>;

pub fn validate(brief: &str) -> Validation {
    let (fields, body) = match split(brief) {
        Ok(parts) => parts,
        Err(problem) => return Validation { problems: vec![problem], ..Default::default() },
    };
    let mut problems = Vec::new();
    let absent = |key: &&str| fields.get(*key).is_none_or(|values| values.concat().is_empty());
    problems
        .extend(REQUIRED_KEYS.into_iter().filter(absent).map(|key| format!("The frontmatter lacks {key}.")));
    let pin = pin(&fields).unwrap_or_else(|problem| {
        problems.push(problem);
        None
    });

    let sections = sections(body);
    let rows = |heading: &str| sections.get(heading).into_iter().flatten().map(String::as_str);
    for heading in ["Context", "Requirements", "Reporter Confirmations"] {
        if !sections.contains_key(&text::fold(heading)) {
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
    Validation { ok: problems.is_empty(), problems, pending: has_check, pin }
}

fn first_word(row: &str) -> &str {
    row.split(|c: char| c.is_whitespace() || ":,(".contains(c))
        .next()
        .unwrap_or_default()
        .trim_matches(['*', '`'])
}

fn split(brief: &str) -> Result<(Fields, &str), String> {
    let brief = brief.trim_start_matches('\u{feff}').trim_start();
    let mut lines = brief.split_inclusive('\n');
    let start = lines
        .next()
        .filter(|line| line.trim() == "---")
        .ok_or("It does not begin with frontmatter between --- lines.")?
        .len();
    let end = start + lines.take_while(|line| line.trim_end() != "---").map(str::len).sum::<usize>();
    if end == brief.len() {
        return Err("Its frontmatter has no closing --- line.".into());
    }
    Ok((fields(&brief[start..end])?, &brief[end..]))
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

fn pin(fields: &Fields) -> Result<Option<Pin>, String> {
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
    Ok(Some(Pin { task, revision_id: revision, content_digest, follow_up, requirement_ids }))
}

/// The requirements that a brief no longer words as its revision does. A formatter's wrapping and escapes do not count.
pub fn reworded<'a>(brief: &str, requirements: impl Iterator<Item = &'a Item>) -> Vec<&'a Item> {
    let bare = |text: &str| text.replace(|c: char| c.is_whitespace() || r"\*_`".contains(c), "");
    let rows = split(brief).ok().and_then(|(_, body)| sections(body).remove("requirements"));
    let rows: BTreeSet<_> = rows.iter().flatten().map(|row| bare(row)).collect();
    requirements
        .filter(|it| !rows.contains(&bare(&format!("{}:{}", it.id, text::markdown(&it.text)))))
        .collect()
}

/// The top-level list rows of each `##` section, by its heading without case.
fn sections(body: &str) -> BTreeMap<String, Vec<String>> {
    let (mut sections, mut heading, mut fenced) = (BTreeMap::<_, Vec<String>>::new(), String::new(), false);
    let mut in_row = false;
    for line in body.lines() {
        let after = |mark: &str| {
            line.strip_prefix(mark).filter(|rest| !fenced && rest.starts_with(char::is_whitespace))
        };
        let continues_row = std::mem::take(&mut in_row)
            && line.starts_with(char::is_whitespace)
            && !matches!(line.split_whitespace().next(), None | Some("-" | "*" | "+"));
        if line.starts_with("```") || line.starts_with("~~~") {
            fenced = !fenced;
        } else if let Some(title) = after("##") {
            heading = text::gist(title);
            sections.entry(heading.clone()).or_default();
        } else if let Some(row) = ["-", "*", "+"].into_iter().find_map(after) {
            sections.entry(heading.clone()).or_default().push(row.trim().into());
            in_row = true;
        } else if continues_row && let Some(row) = sections.get_mut(&heading).and_then(|rows| rows.last_mut())
        {
            row.push_str(line);
            in_row = true;
        }
    }
    sections
}
