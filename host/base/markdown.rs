//! Reads the little Markdown that okstra heeds: the line that says what a text is about, and code in backticks.

use std::collections::HashMap;
use std::ops::Range;

use pulldown_cmark::{Event, HeadingLevel, Parser, Tag, TagEnd};

pub struct FirstLine<'a> {
    /// Without a heading's marks, and with all other markup.
    pub words: &'a str,
    pub is_top_heading: bool,
}

/// The first line that is not blank.
pub fn first_line(text: &str) -> FirstLine<'_> {
    let line = text.trim_start().split(['\n', '\r']).next().unwrap_or_default().trim_end();
    // Some keyboards type a no-break or a wide space after the `#`. Each is as many plain spaces as it has bytes,
    // so that the parser's offsets hold for the line as it was typed.
    let plain = |it: char| if it.is_whitespace() { " ".repeat(it.len_utf8()) } else { it.to_string() };
    let plainly_spaced: String = line.chars().map(plain).collect();
    let mut events = Parser::new(&plainly_spaced).into_offset_iter();
    let Some((Event::Start(Tag::Heading { level, .. }), _)) = events.next() else {
        return FirstLine { words: line, is_top_heading: false };
    };
    let inside = events.take_while(|(event, _)| !matches!(event, Event::End(TagEnd::Heading(_))));
    let end = inside.map(|(_, span)| span.end).max().unwrap_or(0);
    FirstLine {
        words: line[..end].trim_start_matches('#').trim_start(),
        is_top_heading: level == HeadingLevel::H1,
    }
}

#[derive(Debug, PartialEq)]
pub enum Span<'a> {
    Words(&'a str),
    /// Without its backticks.
    Code(&'a str),
}

/// Splits a text at its code. A Markdown parser would find no code in a line that it takes for HTML or for an
/// indented block, and here such a line is plain words.
pub fn spans(text: &str) -> Vec<Span<'_>> {
    let mut runs: Vec<Range<usize>> = Vec::new();
    for (at, _) in text.match_indices('`') {
        match runs.last_mut().filter(|run| run.end == at) {
            Some(run) => run.end += 1,
            None => runs.push(at..at + 1),
        }
    }
    // From the end, each run meets the next one of its length without a search.
    let mut next_of_length = HashMap::new();
    let pairs: Vec<_> = runs.iter().rev().map(|run| (run, next_of_length.insert(run.len(), run))).collect();
    let (mut spans, mut taken) = (Vec::new(), 0);
    for (opening, closing) in pairs.into_iter().rev() {
        let Some(closing) = closing.filter(|_| opening.start >= taken) else { continue };
        let code = &text[opening.end..closing.start];
        // Only a fence goes on past its line, so that a stray backtick does not turn a paragraph into code.
        let is_fence = opening.len() >= 3;
        if !code.trim().is_empty() && (is_fence || !code.contains('\n')) {
            spans.extend([Span::Words(&text[taken..opening.start]), Span::Code(code.trim())]);
            taken = closing.end;
        }
    }
    spans.push(Span::Words(&text[taken..]));
    spans.retain(|span| *span != Span::Words(""));
    spans
}

/// Sets one line as code, whatever backticks it holds. Nothing for no code.
pub fn code_span(code: &str) -> String {
    let longest_run = code.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let (fence, padding) = ("`".repeat(longest_run + 1), if longest_run > 0 { " " } else { "" });
    if code.is_empty() { String::new() } else { format!("{fence}{padding}{code}{padding}{fence}") }
}

#[cfg(test)]
mod tests {
    use super::Span::{Code, Words};
    use super::*;

    #[test]
    fn code_lies_between_two_runs_of_as_many_backticks() {
        for (text, expected) in [
            ("<p>Use `a`, `한`", &[Words("<p>Use "), Code("a"), Words(", "), Code("한")][..]),
            ("`` a`b `` and ` alone", &[Code("a`b"), Words(" and ` alone")]),
            ("5` tall\nsee `x`", &[Words("5` tall\nsee "), Code("x")]),
            ("```\none\ntwo\n```", &[Code("one\ntwo")]),
            ("` ` ``", &[Words("` ` ``")]),
            ("", &[]),
        ] {
            assert_eq!(spans(text), expected, "{text:?}");
        }
    }

    #[test]
    fn only_a_heading_loses_its_marks() {
        for (text, words, is_top_heading) in [
            ("\n\n# Daily `limit` #\r\nMore", "Daily `limit`", true),
            ("### \\<b> in C#", "\\<b> in C#", false),
            ("#\u{3000}일일\u{a0}한도", "일일\u{a0}한도", true),
            ("#42 is *broken*\n", "#42 is *broken*", false),
            ("", "", false),
        ] {
            let found = first_line(text);
            assert_eq!((found.words, found.is_top_heading), (words, is_top_heading), "{text:?}");
        }
    }
}
