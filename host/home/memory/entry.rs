//! An entry, and the Markdown file that holds it.

use std::cmp::Ordering;
use std::collections::HashMap;
use std::path::Path;
use std::{fs, io};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::words::fold;
use crate::base::error::{Error, Result};
use crate::base::markdown::first_line;
use crate::base::text;
use crate::model::frontmatter;
use crate::model::revision_mark::{RevisionMark, digest_in};

pub const DISCUSSION_KEY: &str = "discussion:";
const LONGEST_HEADING: usize = 200;
const MARK_FIELDS: [&str; 2] = ["contentDigest", "supersedes"];

#[derive(Debug, Clone, Default)]
pub struct NewEntry {
    /// Empty for the first line of the body.
    pub title: String,
    pub body: String,
    pub source_key: Option<String>,
    pub kind: String,
    pub source: String,
    pub project: Option<String>,
    pub tags: Vec<String>,
}

/// All of an entry but its body.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Entry {
    pub id: String,
    pub title: String,
    /// The `# ` heading that opens the body: a discussion's subject.
    pub heading: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source_key: Option<String>,
    #[serde(rename = "type")]
    pub kind: String,
    pub source: String,
    pub project: Option<String>,
    pub tags: Vec<String>,
    /// RFC 3339 in UTC and of one length, so that it sorts as text.
    pub created_at: String,
    /// The digest of the revision that the entry sums up.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub content_digest: Option<String>,
    /// The digests of the revisions that it supersedes. None for an entry that was stored without a mark.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub supersedes: Option<Vec<String>>,
    /// Worked out from the other entries at each reading.
    #[serde(skip)]
    pub superseded_by: Option<Box<Successor>>,
}

/// The entry of a revision that supersedes another.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Successor {
    pub id: String,
    pub revision_id: String,
}

impl NewEntry {
    /// Every text that would be stored.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        let always = [&self.title, &self.body, &self.kind, &self.source];
        always.into_iter().chain(&self.source_key).chain(&self.project).chain(&self.tags).map(String::as_str)
    }

    pub(super) fn check(&self) -> Result<()> {
        if self.body.trim().is_empty() {
            return Err(Error::new("empty-text", "The entry has no text."));
        }
        if self.source_key.as_ref().is_some_and(|key| key.trim().is_empty()) {
            return Err(Error::usage("The source key is empty.").hint("Leave out --source-key."));
        }
        if self.texts().any(|text| text.len() as u64 > text::LIMIT) {
            return Err(Error::new("too-large", "The entry is over the limit of 1 MiB for a text."));
        }
        Ok(())
    }

    pub(super) fn into_markdown(self, id: &str, now: jiff::Timestamp) -> String {
        let title = if self.title.trim().is_empty() { default_title(&self.body) } else { self.title };
        let fields = [
            ("id", json!(id)),
            ("title", json!(title)),
            ("sourceKey", json!(self.source_key)),
            ("type", json!(self.kind)),
            ("source", json!(self.source)),
            ("project", json!(self.project)),
            ("tags", json!(self.tags)),
            ("createdAt", json!(format!("{now:.6}"))),
        ];
        let mut markdown = String::from("---\n");
        for (name, value) in fields.iter().filter(|(_, value)| !value.is_null()) {
            markdown.extend([name, ": ", &one_yaml_line(value), "\n"]);
        }
        markdown + "---\n" + &self.body
    }
}

impl Entry {
    /// What the entry is about. A discussion's title is only its revision id.
    pub fn subject(&self) -> &str {
        self.heading.as_deref().unwrap_or(&self.title)
    }

    /// `project:group:task/revision-NNN`, for an entry that a discussion registered.
    pub fn revision_id(&self) -> Option<&str> {
        let name = self.source_key.as_deref()?.strip_prefix(DISCUSSION_KEY)?;
        // A second text under one revision id has `@` and a digest at the end of its key.
        Some(name.rsplit_once('@').filter(|(_, end)| !end.contains('/')).map_or(name, |(id, _)| id))
    }

    /// The task's key and the revision's number.
    pub fn revision(&self) -> Option<(&str, u32)> {
        let (task, number) = self.revision_id()?.rsplit_once("/revision-")?;
        Some((task, number.parse().ok()?))
    }

    pub(super) fn is_named(&self, folded_name: &str) -> bool {
        let names = [Some(self.id.as_str()), self.source_key.as_deref(), self.revision_id()];
        names.into_iter().flatten().any(|name| {
            if name.is_ascii() { name.eq_ignore_ascii_case(folded_name) } else { fold(name) == folded_name }
        })
    }

    pub(super) fn newest_first(&self, other: &Self) -> Ordering {
        (&other.created_at, &other.id).cmp(&(&self.created_at, &self.id))
    }
}

/// An entry and its body. People edit these files, so any content reads as an entry.
pub fn read(path: &Path, id: &str) -> io::Result<(Entry, String)> {
    let bytes = fs::read(path)?;
    let (markdown, ..) = encoding_rs::UTF_8.decode(&bytes);
    let (fields, body) = fields_and_body(&markdown);
    let field = |name| fields.get(name).map(|value| unquoted(value));
    let tags = fields.get("tags").copied().unwrap_or_default();
    let mut entry = Entry {
        id: id.into(),
        title: field("title").unwrap_or_else(|| default_title(body)),
        heading: Some(first_line(body))
            .filter(|it| it.is_top_heading && !it.words.is_empty())
            .map(|it| shortened(it.words)),
        source_key: field("sourceKey"),
        kind: field("type").unwrap_or_default(),
        source: field("source").unwrap_or_default(),
        project: field("project"),
        tags: serde_json::from_str(tags).unwrap_or_else(|_| {
            tags.split(['[', ',', ']']).map(unquoted).filter(|tag| !tag.is_empty()).collect()
        }),
        created_at: field("createdAt").unwrap_or_default(),
        content_digest: field("contentDigest"),
        supersedes: fields.get("supersedes").and_then(|list| serde_json::from_str(list).ok()),
        superseded_by: None,
    };
    if entry.revision_id().is_some() && entry.content_digest.is_none() {
        entry.content_digest = digest_in(body).map(String::from);
    }
    Ok((entry, body.into()))
}

/// An entry's file with the mark in its frontmatter, and all else as it was. None for a file without frontmatter.
pub fn with_mark(markdown: &str, mark: &RevisionMark) -> Option<String> {
    let parts = frontmatter::split(markdown)?;
    let is_of_mark = |line: &str| line.split_once(':').is_some_and(|(name, _)| MARK_FIELDS.contains(&name));
    let mut yaml: String = parts.yaml.split_inclusive('\n').filter(|line| !is_of_mark(line)).collect();
    for (name, value) in MARK_FIELDS.iter().zip([json!(mark.content_digest), json!(mark.supersedes)]) {
        yaml.extend([name, ": ", &one_yaml_line(&value), "\n"]);
    }
    Some(format!("---\n{yaml}---\n{}", parts.body))
}

/// The fields of the frontmatter, and the body. A file without frontmatter is all body.
fn fields_and_body(markdown: &str) -> (HashMap<&str, &str>, &str) {
    match frontmatter::split(markdown) {
        Some(parts) => (parts.yaml.lines().filter_map(|line| line.split_once(':')).collect(), parts.body),
        None => (HashMap::new(), markdown),
    }
}

fn unquoted(value: &str) -> String {
    serde_json::from_str(value).unwrap_or_else(|_| value.trim().into())
}

/// JSON is YAML, once the characters that only YAML forbids or takes for a line break are escaped.
fn one_yaml_line(value: &Value) -> String {
    let mut line = String::new();
    for character in value.to_string().chars() {
        if character.is_control() || "\u{2028}\u{2029}\u{feff}\u{fffe}\u{ffff}".contains(character) {
            line += &format!("\\u{:04x}", u32::from(character));
        } else {
            line.push(character);
        }
    }
    line
}

fn default_title(body: &str) -> String {
    shortened(first_line(body).words)
}

fn shortened(line: &str) -> String {
    let line = line.trim();
    match line.char_indices().nth(LONGEST_HEADING) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line.into(),
    }
}
