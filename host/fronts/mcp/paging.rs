//! Shortens every answer or error that is too long for a client as it leaves, and keeps what it loses for the `more` tool.
//!
//! The rest is kept and not made again, so reading it never repeats a write, and no page can be of a later state.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};

use rmcp::model::{
    CallToolResult, ContentBlock, ErrorData, JsonObject, JsonRpcMessage, ServerJsonRpcMessage, ServerResult,
};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::calls::{answers, arguments};
use super::fitting::{self, CONTENT_BYTES, MOST_BYTES, bytes_in};
use crate::base::error::{Error, Result};

pub const TOOL: &str = "more";
const MOST_KEPT_ANSWERS: usize = 16;
/// Of a text that is longer than a page. JSON spends at most six bytes on one, so a piece always fits a page.
const PIECE_BYTES: usize = 5_000;

arguments! {
    pub struct More {
        handle: String,
        /// From 1.
        page: usize,
    }
}

answers! {
    pub struct Page {
        parts: Vec<Part>,
        pages: usize,
        /// For the next page. Null after the last.
        next_arguments: Option<JsonObject>,
    }

    #[derive(Clone)]
    struct Part {
        /// The JSON pointer of its place in the answer.
        at: String,
        #[schemars(description = "What the whole answer has there.")]
        value: Value,
        /// It goes on with the text of the part before.
        continues: bool,
    }
}

struct Kept {
    handle: String,
    pages: Vec<Vec<Part>>,
}

#[derive(Default)]
pub struct Pages(Mutex<VecDeque<Kept>>);

/// Adds all of `whole` that `shown` lacks, in parts that each fit a page.
fn add_missing(parts: &mut Vec<Part>, at: String, whole: &Value, shown: Option<&Value>) {
    if shown == Some(whole) {
        return;
    }
    let is_small = || bytes_in(whole) + at.len() <= CONTENT_BYTES;
    match whole {
        Value::Object(fields) if shown.is_some() || !is_small() => {
            for (key, field) in fields {
                let at = format!("{at}/{}", key.replace('~', "~0").replace('/', "~1"));
                add_missing(parts, at, field, shown.and_then(|shown| shown.get(key)));
            }
        }
        Value::Array(entries) if shown.is_some() || !is_small() => {
            for (index, entry) in entries.iter().enumerate() {
                add_missing(parts, format!("{at}/{index}"), entry, shown.and_then(|shown| shown.get(index)));
            }
        }
        Value::String(text) if !is_small() => {
            let mut start = 0;
            while start < text.len() {
                let end = text.floor_char_boundary(start + PIECE_BYTES);
                parts.push(Part { at: at.clone(), value: text[start..end].into(), continues: start > 0 });
                start = end;
            }
        }
        _ => parts.push(Part { at, value: whole.clone(), continues: false }),
    }
}

/// Splits the parts into pages that each fit an answer, and have at least one.
fn in_pages(parts: Vec<Part>) -> Vec<Vec<Part>> {
    let (mut pages, mut used) = (Vec::<Vec<Part>>::new(), 0);
    for part in parts {
        let needed = bytes_in(&part) + ",".len();
        match pages.last_mut() {
            Some(page) if used + needed <= CONTENT_BYTES => {
                page.push(part);
                used += needed;
            }
            _ => {
                pages.push(vec![part]);
                used = needed;
            }
        }
    }
    pages
}

fn arguments_for(handle: &str, page: usize) -> JsonObject {
    [("handle".into(), handle.into()), ("page".into(), page.into())].into_iter().collect()
}

impl Pages {
    fn lock(&self) -> MutexGuard<'_, VecDeque<Kept>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn page(&self, More { handle, page }: More) -> Result<Page> {
        let all = self.lock();
        let kept = all.iter().find(|kept| kept.handle == handle).ok_or_else(|| {
            Error::usage("That answer is no longer kept.")
                .hint("Read it again with a read-only tool. What the first call wrote is written.")
        })?;
        let pages = kept.pages.len();
        let parts = page.checked_sub(1).and_then(|index| kept.pages.get(index));
        let parts = parts.ok_or_else(|| Error::usage(format!("That answer has the pages 1 to {pages}.")))?;
        let next_arguments = (page < pages).then(|| arguments_for(&handle, page + 1));
        Ok(Page { parts: parts.clone(), pages, next_arguments })
    }

    /// Keeps what `shown` lacks of `whole`, and returns the notice that says how to read it.
    fn keep(&self, whole: &Value, shown: &Value) -> Value {
        let mut parts = Vec::new();
        add_missing(&mut parts, String::new(), whole, Some(shown));
        let (pages, digest) = (in_pages(parts), Sha256::digest(whole.to_string()));
        let handle = format!("{digest:.12x}");
        let notice = json!({
            "note": "Parts of this answer's texts and lists are left out for length. Call the tool more for them, \
                     and do not repeat this call. The user must see all of what they agree to.",
            "pages": pages.len(),
            "nextArguments": arguments_for(&handle, 1),
        });
        let mut all = self.lock();
        all.retain(|kept| kept.handle != handle);
        all.truncate(MOST_KEPT_ANSWERS - 1);
        all.push_front(Kept { handle, pages });
        notice
    }

    /// An object that fits, with the notice under `more`.
    fn shortened(&self, whole: &Value) -> Value {
        let mut shown = fitting::fitted(whole);
        shown[TOOL] = self.keep(whole, &shown);
        shown
    }

    /// An answer's text is its JSON, and a refusal has only the text.
    fn fit_answer(&self, answer: &mut CallToolResult) {
        for block in &mut answer.content {
            if let ContentBlock::Text(block) = block
                && block.text.len() > MOST_BYTES
            {
                let whole = serde_json::from_str(&block.text).ok().filter(Value::is_object);
                let shown = self.shortened(&whole.unwrap_or_else(|| json!({"text": block.text})));
                block.text = shown.to_string();
                answer.structured_content = answer.structured_content.take().map(|_| shown);
            }
        }
    }

    fn fit_error(&self, error: &mut ErrorData) {
        if bytes_in(error) > MOST_BYTES {
            let whole = json!({"message": error.message, "data": error.data});
            error.message = "The error is too long to give here. Its data has the start.".into();
            error.data = Some(self.shortened(&whole));
        }
    }

    /// A form is for the user and a resource for a program. Neither is cut.
    pub fn fit(&self, message: &mut ServerJsonRpcMessage) {
        match message {
            JsonRpcMessage::Response(response) => {
                if let ServerResult::CallToolResult(answer) = &mut response.result {
                    self.fit_answer(answer);
                }
            }
            JsonRpcMessage::Error(refusal) => self.fit_error(&mut refusal.error),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn put(answer: &mut Value, Part { at, value, continues }: Part) {
        let mut place = answer;
        for step in at.split('/').skip(1) {
            place = match step.parse::<usize>() {
                Ok(index) => {
                    let mut entries = place.as_array_mut().map(std::mem::take).unwrap_or_default();
                    entries.resize(entries.len().max(index + 1), Value::Null);
                    *place = entries.into();
                    &mut place[index]
                }
                Err(_) => &mut place[step.replace("~1", "/").replace("~0", "~")],
            };
        }
        *place = match (&*place, value) {
            (Value::String(start), Value::String(rest)) if continues => format!("{start}{rest}").into(),
            (_, value) => value,
        };
    }

    #[test]
    fn every_page_fits_and_together_they_lose_nothing() {
        let row = |number| json!({"id": number, "text": "한도 \"x\"\u{1b}".repeat(20), "none": []});
        let wide: JsonObject = (0..9_000).map(|key| (format!("a/{key}~"), json!(key))).collect();
        for whole in [
            json!({"text": "한".repeat(14_000)}),
            json!({"text": "\u{1b}".repeat(50_000), "command": "x".repeat(50_000)}),
            json!({"rows": (0..900).map(row).collect::<Vec<_>>(), "next": "draft"}),
            json!({"rows": [[], ["가".repeat(30_000)], {"deep": (0..300).map(row).collect::<Vec<_>>()}]}),
            json!({"result": wide}),
        ] {
            let pages = Pages::default();
            let mut answer = pages.shortened(&whole);
            assert!(bytes_in(&answer) <= MOST_BYTES);
            let mut next = answer.as_object_mut().unwrap().remove(TOOL).unwrap()["nextArguments"].take();
            while !next.is_null() {
                let page = pages.page(serde_json::from_value(next).unwrap()).unwrap();
                assert!(bytes_in(&page) <= MOST_BYTES);
                next = json!(page.next_arguments);
                page.parts.into_iter().for_each(|part| put(&mut answer, part));
            }
            assert!(answer == whole);
        }
    }

    #[test]
    fn only_the_latest_answers_are_kept() {
        let pages = Pages::default();
        let first_page = |number: usize| -> More {
            let mut answer = pages.shortened(&json!({"number": number, "text": "x".repeat(40_000)}));
            serde_json::from_value(answer[TOOL]["nextArguments"].take()).unwrap()
        };
        let handles: Vec<_> = (0..=MOST_KEPT_ANSWERS).map(first_page).collect();
        let kept: Vec<_> = handles.into_iter().map(|more| pages.page(more).is_ok()).collect();
        assert_eq!(kept, [vec![false], vec![true; MOST_KEPT_ANSWERS]].concat());
    }
}
