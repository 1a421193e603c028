//! Reads the little Markdown that okstra heeds: the line that says what a text is about, and code in backticks.

use pulldown_cmark::{Event, HeadingLevel, Parser, Tag, TagEnd};

pub use crate::model::markdown::{Span, code_span, spans};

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

#[cfg(test)]
mod tests {
    use super::*;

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
