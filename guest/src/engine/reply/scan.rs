//! Finds the JSON objects among prose, and the places where one was begun and is not whole.

use std::ops::Range;

use serde_json::{Map, Value};

use super::Unusable;
use super::json::Lossless;

/// A reply has one answer, beside which it may show an example or repeat itself.
const MOST_OBJECTS: usize = 16;
/// That of `serde_json`, whose error shows only in its message.
const NESTING_LIMIT: usize = 128;

pub struct Object {
    pub keys: Map<String, Value>,
    pub span: Range<usize>,
}

/// JSON that is cut off or malformed, as far as it could be read.
pub struct Broken {
    pub span: Range<usize>,
    pub cause: String,
}

#[derive(Default)]
pub struct Scan {
    /// The different objects that have a key of the form, each at its last place.
    pub objects: Vec<Object>,
    /// The broken JSON that was read the furthest, whatever its keys.
    pub longest_broken: Option<Broken>,
    /// The last sign of an answer that is not whole.
    pub last_broken_answer: Option<Broken>,
    /// How far the longest of those answers could be read.
    pub longest_broken_answer: usize,
}

/// Where `key` stands as the key of an object, in JSON or in what a model takes for JSON.
fn place_as_a_key(text: &str, key: &str) -> Option<usize> {
    const QUOTES: [char; 4] = ['"', '\'', '“', '”'];
    text.match_indices(key).map(|(at, _)| at).find(|at| {
        let (before, after) = (&text[..*at], &text[at + key.len()..]);
        let is_marked = before.ends_with(QUOTES) || before.trim_end().ends_with('{');
        let value = after.strip_prefix(QUOTES).unwrap_or(after).trim_start().strip_prefix(':');
        is_marked && value.is_some()
    })
}

/// How much of `json` was read before it failed. It is at least one character.
fn bytes_read(json: &str, failure: &serde_json::Error) -> usize {
    if failure.is_eof() {
        return json.len();
    }
    let lines_before = json.split_inclusive('\n').take(failure.line().saturating_sub(1));
    let reached = lines_before.map(str::len).sum::<usize>() + failure.column().saturating_sub(1);
    json.ceil_char_boundary(reached.max(1))
}

impl Scan {
    /// `form` holds the keys that the reply's object may have.
    pub fn of(printed: &str, form: &[&str]) -> Result<Self, Unusable> {
        let mut scan = Self::default();
        // The text from `outside` on belongs to no whole object. `broken` is the longest broken JSON in it.
        let (mut at, mut outside, mut broken) = (0, 0, None::<(Range<usize>, serde_json::Error)>);
        while let Some(start) = printed[at..].find('{').map(|offset| at + offset) {
            let rest = &printed[start..];
            let first = rest[1..].trim_start();
            // Braces in prose and code are many, and passing over them is much faster than failing to parse them.
            if !first.is_empty() && !first.starts_with('"') {
                at = start + 1;
                continue;
            }
            let mut values = serde_json::Deserializer::from_str(rest).into_iter::<Lossless>();
            match values.next() {
                Some(Ok(Lossless(Value::Object(keys)))) => {
                    at = start + values.byte_offset();
                    scan.note_outside(printed, outside..start, form, broken.take());
                    scan.note_object(Object { keys, span: start..at }, form)?;
                    outside = at;
                }
                Some(Err(cause)) => {
                    // Going on from the point of failure keeps the search linear.
                    at = start + bytes_read(rest, &cause);
                    if at - start > NESTING_LIMIT && cause.to_string().starts_with("recursion limit") {
                        return Err("its JSON is nested past the limit of 128".into());
                    }
                    // An answer can be cut off before its first key is whole.
                    if cause.is_eof() && (!first.is_empty() || printed[..start].ends_with('\n')) {
                        scan.note_broken_answer(Broken { span: start..at, cause: cause.to_string() });
                    }
                    if broken.as_ref().is_none_or(|(longest, _)| longest.len() < at - start) {
                        broken = Some((start..at, cause));
                    }
                }
                Some(Ok(_)) | None => break,
            }
        }
        scan.note_outside(printed, outside..printed.len(), form, broken);
        Ok(scan)
    }

    fn note_object(&mut self, object: Object, form: &[&str]) -> Result<(), Unusable> {
        if form.iter().any(|key| object.keys.contains_key(*key)) {
            self.objects.retain(|earlier| earlier.keys != object.keys);
            self.objects.push(object);
        }
        if self.objects.len() > MOST_OBJECTS {
            return Err(more_than_one(form[0]));
        }
        Ok(())
    }

    /// A key of the form that stands outside every whole object belongs to an answer that is not whole.
    fn note_outside(
        &mut self,
        printed: &str,
        outside: Range<usize>,
        form: &[&str],
        broken: Option<(Range<usize>, serde_json::Error)>,
    ) {
        let text = &printed[outside.clone()];
        let stray_key = || form.iter().find_map(|key| Some((key, place_as_a_key(text, key)?)));
        if let Some((key, at)) = text.contains(':').then(stray_key).flatten() {
            self.note_broken_answer(match &broken {
                Some((span, cause)) => Broken { span: span.clone(), cause: cause.to_string() },
                None => Broken {
                    span: outside.start + at..outside.start + at + key.len(),
                    cause: format!("\"{key}\" stands outside any valid object"),
                },
            });
        }
        let longest = self.longest_broken.as_ref().map_or(form[0].len(), |longest| longest.span.len());
        if let Some((span, cause)) = broken.filter(|(span, _)| span.len() > longest) {
            self.longest_broken = Some(Broken { span, cause: cause.to_string() });
        }
    }

    fn note_broken_answer(&mut self, broken: Broken) {
        self.longest_broken_answer = self.longest_broken_answer.max(broken.span.len());
        self.last_broken_answer = Some(broken);
    }
}

pub fn more_than_one(key: &str) -> Unusable {
    format!("it holds more than one JSON object with \"{key}\" or another key of the form")
}
