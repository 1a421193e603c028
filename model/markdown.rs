//! Finds the code in a user's or a worker's words, and writes them so that GitHub shows them as they were written. Only
//! their code stays code.

use std::collections::HashMap;
use std::ops::Range;

/// Each of these can begin or end markup in the middle of a line.
const MARKS: &str = "\\`*_~[]<>&|#";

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

/// `line` has no line break. The result can stand anywhere in a line, also at its start.
pub fn quote(line: &str) -> String {
    let mut quoted = String::new();
    // Two pieces of code that touch must share one pair of backticks, or the backticks between them would merge.
    let mut code = String::new();
    for span in spans(line).into_iter().flat_map(with_live_words_as_code) {
        match span {
            Span::Code(more) => code += more,
            Span::Words("") => {}
            Span::Words(words) => {
                quoted += &code_span(&std::mem::take(&mut code));
                quoted += &escape(words);
            }
        }
    }
    without_list_mark(quoted + &code_span(&code))
}

fn with_live_words_as_code(span: Span<'_>) -> Vec<Span<'_>> {
    let Span::Words(words) = span else { return vec![span] };
    let pieces = words.split_inclusive(' ').flat_map(|spaced| {
        let unopened = spaced.trim_start_matches(['(', '"', '\'']);
        let word = unopened.trim_end_matches([' ', ')', '"', '\'', '.', ',', ';', '!', '?']);
        let (before, after) = (&spaced[..spaced.len() - unopened.len()], &unopened[word.len()..]);
        // The dot of a bare "www." is enough to make a link.
        let is_code = is_live(word) || is_live(unopened);
        [Span::Words(before), if is_code { Span::Code(word) } else { Span::Words(word) }, Span::Words(after)]
    });
    pieces.collect()
}

/// Whether GitHub would make something of a word after it has parsed the Markdown. A backslash does not prevent
/// that, and a code span does.
fn is_live(word: &str) -> bool {
    let word = word.to_ascii_lowercase();
    let precedes_a_digit =
        |mark: &str| word.split(mark).skip(1).any(|rest| rest.starts_with(|it: char| it.is_ascii_digit()));
    let is_commit = |part: &str| {
        let is_mixed = part.contains(char::is_numeric) && part.contains(char::is_alphabetic);
        part.len() >= 7 && is_mixed && part.chars().all(|it| it.is_ascii_hexdigit())
    };
    let is_mention_or_address = word.contains('@') || word.contains("://") || word.contains("www.");
    let is_issue = precedes_a_digit("#") || precedes_a_digit("gh-");
    let is_formula_or_emoji = word.contains('$') || word.matches(':').count() >= 2;
    is_mention_or_address
        || is_issue
        || is_formula_or_emoji
        || word.split(|it: char| !it.is_ascii_alphanumeric()).any(is_commit)
}

fn escape(words: &str) -> String {
    words.chars().flat_map(|it| MARKS.contains(it).then_some('\\').into_iter().chain([it])).collect()
}

/// At the start of a line, `-`, `+`, `=`, `1.` and `1)` would begin a list, a rule or a heading's underline.
fn without_list_mark(mut quoted: String) -> String {
    let digits = quoted.bytes().take_while(u8::is_ascii_digit).count();
    let marks: &[char] = if digits == 0 { &['-', '+', '='] } else { &['.', ')'] };
    if quoted[digits..].starts_with(marks) {
        quoted.insert(digits, '\\');
    }
    quoted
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
}
