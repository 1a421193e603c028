//! Tells an entry that copies the instruction's example from one that happens to sound like it.

use std::collections::BTreeSet;

use serde_json::{Map, Value};

use super::{Unusable, excerpt, findings, json};
use crate::base::{names, text};
use crate::engine::citation::Source;

/// A shorter text of the example, such as a label, is anybody's.
const FEWEST_WORDS: usize = 3;
/// With one word changed, a text of this many words is still no coincidence.
const TELLING_WORDS: usize = 7;
/// A text of more bytes is not compared with the example.
const LONGEST_COMPARED: usize = 400;
/// No entry of a form has more fields, and comparing each of a hostile one's would take long.
const MOST_FIELDS: usize = 16;
/// A word that names the example's subject has at least this many letters.
const SUBJECT_LETTERS: usize = 5;

pub struct Example {
    pub keys: Map<String, Value>,
    statements: Vec<Statement>,
    /// The longer words that the example repeats, such as "upload".
    subject: BTreeSet<String>,
}

/// What one entry of the example says.
struct Statement {
    /// Those of the entry's longest text.
    words: Vec<String>,
    /// Its other sentences and its lists, such as a question's options.
    details: Vec<Value>,
}

#[derive(Clone, Copy, PartialEq, PartialOrd, Eq, Ord)]
enum Likeness {
    /// Too short to tell, as "The login endpoint" is beside "The upload endpoint".
    Faint,
    /// One such entry can be a coincidence, and two cannot.
    Near,
    Copy,
}

/// An entry that copies the example.
pub struct Copied<'a> {
    /// Its place among the entries that were compared.
    pub place: usize,
    pub words: &'a str,
    likeness: Likeness,
}

pub fn refusal(copied: Option<&str>) -> Unusable {
    let which = copied.map(|words| format!(" (\"{}\")", excerpt(words, 80))).unwrap_or_default();
    format!("it is a copy of the example{which}, which shows only the form of a reply")
}

/// The entries of all of an object's lists. A single text, such as a direction, is an entry too.
pub fn entries(object: &Map<String, Value>) -> Vec<&Value> {
    object.values().flat_map(json::entries).collect()
}

/// An entry's fields, or the entry itself where it is a text.
fn fields(entry: &Value) -> Vec<&Value> {
    entry.as_object().map_or_else(|| vec![entry], |fields| fields.values().collect())
}

/// The texts in an entry's own fields, and not those of its citations.
fn texts(entry: &Value) -> impl Iterator<Item = &str> {
    fields(entry).into_iter().filter_map(|field| match json::entries(field) {
        [Value::String(text)] => Some(text.as_str()),
        _ => None,
    })
}

fn all_texts<'a>(value: &'a Value, found: &mut Vec<&'a str>) {
    match value {
        Value::String(text) => found.push(text),
        Value::Array(items) => items.iter().for_each(|item| all_texts(item, found)),
        Value::Object(fields) => fields.values().for_each(|field| all_texts(field, found)),
        _ => {}
    }
}

/// Without case, punctuation and plurals.
fn words_of(text: &str) -> Vec<String> {
    names::words(&text::fold(text)).map(|word| word.strip_suffix('s').unwrap_or(word).into()).collect()
}

/// How many words must be changed, added or removed to make one text the other.
fn distance(one: &[String], other: &[String]) -> usize {
    let mut row: Vec<_> = (0..=other.len()).collect();
    for (done, word) in one.iter().enumerate() {
        let mut diagonal = std::mem::replace(&mut row[0], done + 1);
        for (at, other_word) in other.iter().enumerate() {
            let best = (diagonal + usize::from(word != other_word)).min(row[at] + 1).min(row[at + 1] + 1);
            diagonal = std::mem::replace(&mut row[at + 1], best);
        }
    }
    row[other.len()]
}

/// What stands for the text of an entry that only sketches the form, as in `{"summary": "..."}`.
fn placeholder(entry: &Value) -> Option<&str> {
    let text = [entry, &entry["summary"], &entry["text"]].into_iter().find_map(Value::as_str)?;
    // A tag such as `<script>` is a text like any other.
    let names_a_text = |name: &str| {
        let is_prose = name.chars().all(|character| character.is_alphabetic() || character == ' ');
        is_prose && (name.contains(' ') || matches!(name, "summary" | "text" | "finding" | "question"))
    };
    let bracketed = text.strip_prefix('<').and_then(|text| text.strip_suffix('>'));
    (matches!(text, "..." | "…" | "string") || bracketed.is_some_and(names_a_text)).then_some(text)
}

impl Statement {
    fn of(entry: &Value) -> Option<Self> {
        let longest = texts(entry).max_by_key(|text| text.len())?;
        let is_a_detail = |field: &&Value| match field {
            Value::String(text) => text != longest && words_of(text).len() >= FEWEST_WORDS,
            other => other.as_array().is_some_and(|list| !list.is_empty()),
        };
        let details = fields(entry).into_iter().filter(is_a_detail).cloned().collect();
        Some(Self { words: words_of(longest), details }).filter(|it| it.words.len() >= FEWEST_WORDS)
    }
}

impl Example {
    pub fn parse(example: &str) -> Self {
        let keys: Map<_, _> = serde_json::from_str(example).unwrap_or_default();
        let mut sentences = Vec::new();
        keys.values().for_each(|value| all_texts(value, &mut sentences));
        let mut seen = BTreeSet::new();
        let subject = (BTreeSet::from_iter(sentences).into_iter())
            .flat_map(|sentence| BTreeSet::from_iter(words_of(sentence)))
            .filter(|word| word.len() >= SUBJECT_LETTERS && !seen.insert(word.clone()))
            .collect();
        Self { statements: entries(&keys).into_iter().filter_map(Statement::of).collect(), subject, keys }
    }

    /// Whether the example's own entries have a field of this name.
    pub fn has_in_an_entry(&self, name: &str) -> bool {
        self.keys.values().flat_map(json::entries).any(|entry| entry.get(name).is_some())
    }

    fn names_the_subject(&self, text: &str) -> bool {
        let folded = text::fold(text);
        self.subject.iter().any(|word| folded.contains(word))
    }

    fn likeness_of_text(&self, text: &str, entry: &[&Value]) -> Option<Likeness> {
        let words = (text.len() <= LONGEST_COMPARED).then(|| words_of(text))?;
        let compare = |statement: &Statement| {
            let length = statement.words.len();
            let most_changes = (length / 3).max(1);
            let is_as_long = words.len().abs_diff(length) <= most_changes;
            let changes = is_as_long.then(|| distance(&words, &statement.words))?;
            let has_its_details = || statement.details.iter().any(|detail| entry.contains(&detail));
            match changes {
                0 => Some(Likeness::Copy),
                _ if changes <= most_changes && has_its_details() => Some(Likeness::Copy),
                1 if length == FEWEST_WORDS => Some(Likeness::Faint),
                1 if length >= TELLING_WORDS || self.names_the_subject(text) => Some(Likeness::Copy),
                1 => Some(Likeness::Near),
                _ => None,
            }
        };
        self.statements.iter().filter_map(compare).max()
    }

    fn likeness<'a>(&self, entry: &'a Value) -> Option<(Likeness, &'a str)> {
        if let Some(text) = placeholder(entry) {
            return Some((Likeness::Copy, text));
        }
        let fields = fields(entry);
        let alike = |text| Some((self.likeness_of_text(text, &fields)?, text));
        texts(entry).take(MOST_FIELDS).filter_map(alike).max()
    }

    /// Whether an object has entries, and none of its own.
    pub fn is_all_of(&self, object: &Map<String, Value>) -> bool {
        let entries = entries(object);
        !entries.is_empty() && entries.iter().all(|entry| self.likeness(entry).is_some())
    }

    /// Whether this entry has a true citation, and shows with it that the project is about what the example is.
    fn is_grounded_on_the_subject(&self, entry: &Value, source: &mut Source) -> bool {
        let mut cited = findings::true_citations(entry, source).into_iter().peekable();
        let is_own = cited.peek().is_some() && self.likeness(entry).is_none();
        (is_own && texts(entry).any(|text| self.names_the_subject(text)))
            || cited.any(|it| self.names_the_subject(&it.place()) || self.names_the_subject(&it.quote))
    }

    /// The entries that copy the example. There are none in a reply that is really about the example's subject, where
    /// the same words are to be expected. With a `source`, only a true citation shows that.
    pub fn copies<'a>(&self, entries: &[&'a Value], source: Option<&mut Source>) -> Vec<Copied<'a>> {
        let (mut alike, mut own) = (Vec::new(), Vec::new());
        for (place, entry) in entries.iter().enumerate() {
            match self.likeness(entry) {
                Some((Likeness::Faint, _)) => {}
                Some((likeness, words)) => alike.push(Copied { place, words, likeness }),
                None => own.push(*entry),
            }
        }
        let is_a_coincidence =
            matches!(alike[..], [Copied { likeness: Likeness::Near, .. }]) && !own.is_empty();
        if alike.is_empty() || is_a_coincidence {
            return Vec::new();
        }
        let is_on_the_subject = match source {
            Some(source) => entries.iter().any(|entry| self.is_grounded_on_the_subject(entry, source)),
            None => {
                let mut own_texts = own.iter().flat_map(|entry| texts(entry));
                own.len() > alike.len() && own_texts.any(|text| self.names_the_subject(text))
            }
        };
        alike.retain(|copy| !is_on_the_subject || placeholder(entries[copy.place]).is_some());
        alike
    }
}
