//! Lays a review out as a form, so that the client which asked draws all of it in a window of 80 by 24.
//!
//! The protocol says nothing about how a form is drawn, and the two clients that we have run both lose text:
//!
//! - Claude Code shows four lines of a message. In its fullscreen mode it shows one line of a field's description.
//!   It does scroll a list of fields, so there the review is such a list.
//! - Codex shows one field at a time, and silently drops what does not fit the window. There each field is a page.
//!
//! A review is always one form, because a client gives up on a call that has asked for input ten times.

use serde_json::{Map, Value, json};
use textwrap::core::display_width;
use textwrap::{Options, WordSeparator, WordSplitter, WrapAlgorithm};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

const CONFIRM: &str = "confirm";
const NEXT_PAGE: &str = "next";

/// Claude Code has 63 columns beside a title of five letters.
const LIST_COLUMNS: usize = 60;
const PAGE_COLUMNS: usize = 74;
/// Codex needs twelve rows for itself, and tmux takes one.
const PAGE_ROWS: usize = 11;
const HANGING_INDENT: usize = 4;
const DEEPEST_INDENT: usize = 20;
/// More than any script puts on a letter. Without a bound, a line could outgrow what a client keeps of a text.
const MOST_MARKS_IN_A_ROW: usize = 4;

pub struct Sheet {
    message: String,
    /// In the order in which they are read. The last is the box that the user ticks.
    fields: Vec<Field>,
}

enum Field {
    /// Two lines of the list: one as the field's value, and one as its description.
    Lines {
        upper: String,
        lower: Option<String>,
    },
    Page {
        title: String,
        text: String,
    },
    /// It never starts as ticked. `starts_as_no` is for a client that would otherwise have yes selected.
    Agreement {
        title: String,
        text: Option<String>,
        starts_as_no: bool,
    },
}

impl Sheet {
    /// `client` is the name that the client gives itself.
    pub fn new(client: &str, review: &str, agreement: &str) -> Self {
        let text = format!("{review}\n\n{agreement}?");
        match client {
            "claude-code" => Self::list(&text),
            "codex-mcp-client" => Self::pages(&text),
            _ => Self {
                message: review.into(),
                fields: vec![Field::Agreement { title: agreement.into(), text: None, starts_as_no: false }],
            },
        }
    }

    fn list(text: &str) -> Self {
        // The field with the cursor shows only the end of its value, and the cursor starts in the first.
        let mut lines = vec!["okstra asks:".to_string()];
        // A blank value would be drawn as "not set".
        lines.extend(wrapped(text, LIST_COLUMNS).into_iter().filter(|line| !line.is_empty()));
        let agreement = Field::Agreement { title: "Agree".into(), text: lines.pop(), starts_as_no: false };
        let pairs =
            lines.chunks(2).map(|pair| Field::Lines { upper: pair[0].clone(), lower: pair.get(1).cloned() });
        Self {
            message: "Read to the end with ↓, and tick Agree. To change anything, decline.".into(),
            fields: pairs.chain([agreement]).collect(),
        }
    }

    fn pages(text: &str) -> Self {
        let lines = wrapped(text, PAGE_COLUMNS);
        let pages = lines.chunks(PAGE_ROWS).map(|page| page.join("\n").trim_matches('\n').to_string());
        let pages: Vec<_> = pages.filter(|page| !page.is_empty()).collect();
        let last = pages.len();
        let fields = (1..).zip(pages).map(|(number, text)| {
            let title = format!("Page {number} of {last}");
            if number < last {
                Field::Page { title, text }
            } else {
                // Enter turns a page, so one Enter too many must not agree.
                Field::Agreement { title, text: Some(text), starts_as_no: true }
            }
        });
        Self {
            message: "Read before you agree. A window under 80 by 24 may hide lines.".into(),
            fields: fields.collect(),
        }
    }

    /// The names sort as the fields are ordered, for a client that keeps them in a sorted map.
    fn named_fields(&self) -> impl Iterator<Item = (String, &Field)> {
        self.fields.iter().enumerate().map(|(index, field)| match field {
            Field::Agreement { .. } => (CONFIRM.into(), field),
            _ => (format!("about{index:06}"), field),
        })
    }

    /// The parameters of the request. There is always a field, since a client may accept an empty form unseen.
    pub fn to_form(&self) -> Value {
        let properties: Map<_, _> = self.named_fields().map(|(name, field)| (name, field.schema())).collect();
        let required = self.named_fields().filter(|(_, field)| !matches!(field, Field::Lines { .. }));
        let required: Vec<_> = required.map(|(name, _)| name).collect();
        let schema = json!({"type": "object", "properties": properties, "required": required});
        json!({"mode": "form", "message": self.message, "requestedSchema": schema})
    }

    /// What an accepted form says, or `None` if it has no answer in the box.
    pub fn is_agreed(&self, content: &Map<String, Value>) -> Option<bool> {
        let is_ticked = content.get(CONFIRM)?.as_bool()?;
        let answers_only_the_box = content.len() == 1;
        Some(is_ticked && (answers_only_the_box || !self.is_edited(content)))
    }

    /// The lines of the list can be typed in. Whoever has done so agrees to another text than the one to be recorded.
    fn is_edited(&self, content: &Map<String, Value>) -> bool {
        // A client may trim a value, and replace symbols that it does not draw.
        let words = |line: &str| line.replace(|it: char| !it.is_alphanumeric() && !it.is_ascii_graphic(), "");
        self.named_fields().any(|(name, field)| {
            let returned = content.get(&name).and_then(Value::as_str).unwrap_or_default();
            matches!(field, Field::Lines { upper, .. } if words(upper) != words(returned))
        })
    }
}

impl Field {
    fn schema(&self) -> Value {
        match self {
            Self::Lines { upper, lower } => {
                json!({"type": "string", "title": "│", "default": upper, "description": lower})
            }
            Self::Page { title, text } => {
                let only_choice = json!({"const": NEXT_PAGE, "title": "Next page"});
                json!({"type": "string", "title": title, "description": text, "oneOf": [only_choice]})
            }
            Self::Agreement { title, text, starts_as_no } => {
                let default = starts_as_no.then_some(false);
                json!({"type": "boolean", "title": title, "description": text, "default": default})
            }
        }
    }
}

/// The rest of a long line is indented further than its start, so that it cannot pass for a row of its own.
fn wrapped(text: &str, columns: usize) -> Vec<String> {
    let mut lines = Vec::new();
    for line in text.lines().map(measurable) {
        let depth = (line.len() - line.trim_start_matches(' ').len()).min(DEEPEST_INDENT);
        let (first, rest) = (" ".repeat(depth), " ".repeat(depth + HANGING_INDENT));
        let options = Options::new(columns)
            .initial_indent(&first)
            .subsequent_indent(&rest)
            .word_separator(WordSeparator::AsciiSpace)
            .word_splitter(WordSplitter::NoHyphenation)
            .wrap_algorithm(WrapAlgorithm::FirstFit);
        lines.extend(textwrap::wrap(line.trim(), options).iter().map(|line| line.trim_end().to_string()));
    }
    lines
}

/// Spells out what is invisible. A client draws such a character in a width of its own, and cuts the line's end.
fn measurable(line: &str) -> String {
    let (mut shown, mut marks) = (String::new(), 0);
    for character in line.replace('\t', "    ").nfc() {
        let has_width = display_width(character.encode_utf8(&mut [0; 4])) > 0;
        marks = if has_width { 0 } else { marks + 1 };
        let is_variant = matches!(character, '\u{fe00}'..='\u{fe0f}' | '\u{e0100}'..='\u{e01ef}');
        let is_accent = is_combining_mark(character) && !is_variant && marks <= MOST_MARKS_IN_A_ROW;
        let breaks_the_line = matches!(character, '\u{2028}' | '\u{2029}');
        if (has_width || is_accent) && !breaks_the_line {
            shown.push(character);
        } else {
            shown.extend(character.escape_unicode());
        }
    }
    shown
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_line_outgrows_its_columns_and_none_loses_a_character() {
        for text in ["word ".repeat(90), "x".repeat(300), "한도 ".repeat(90), format!("{:200}deep", "")] {
            let lines = wrapped(&text, LIST_COLUMNS);
            assert!(lines.iter().all(|line| display_width(line) <= LIST_COLUMNS), "{lines:#?}");
            assert_eq!(lines.concat().replace(' ', ""), text.replace(' ', ""));
        }
    }

    #[test]
    fn the_rest_of_a_line_does_not_pass_for_a_row() {
        assert_eq!(wrapped("  N-0001 Allow N-0002 Forged", 20), ["  N-0001 Allow", "      N-0002 Forged"]);
    }

    #[test]
    fn what_is_invisible_is_spelled_out_and_accents_stay() {
        assert_eq!(measurable("a\u{200b}b\u{2028}\t⚠\u{fe0f}"), "a\\u{200b}b\\u{2028}    ⚠\\u{fe0f}");
        assert_eq!(measurable("ที่ e\u{301} \u{1112}\u{1161}\u{11ab}"), "ที่ é 한");
        let heap = format!("x{}; rm", "\u{316}".repeat(3000));
        assert!(wrapped(&heap, LIST_COLUMNS).iter().all(|line| line.chars().count() < 2 * LIST_COLUMNS));
    }
}
