//! Writes a user's or a worker's words so that GitHub shows them as they were written. Only their code stays code.

use crate::base::markdown::{self, Span, code_span};

/// Each of these can begin or end markup in the middle of a line.
const MARKS: &str = "\\`*_~[]<>&|#";

/// `line` has no line break. The result can stand anywhere in a line, also at its start.
pub fn quote(line: &str) -> String {
    let mut quoted = String::new();
    // Two pieces of code that touch must share one pair of backticks, or the backticks between them would merge.
    let mut code = String::new();
    for span in markdown::spans(line).into_iter().flat_map(with_live_words_as_code) {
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
    let spans = words.split_inclusive(' ').flat_map(|spaced| {
        let unopened = spaced.trim_start_matches(['(', '"', '\'']);
        let word = unopened.trim_end_matches([' ', ')', '"', '\'', '.', ',', ';', '!', '?']);
        let (before, after) = (&spaced[..spaced.len() - unopened.len()], &unopened[word.len()..]);
        // The dot of a bare "www." is enough to make a link.
        let is_code = is_live(word) || is_live(unopened);
        [Span::Words(before), if is_code { Span::Code(word) } else { Span::Words(word) }, Span::Words(after)]
    });
    spans.collect()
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
