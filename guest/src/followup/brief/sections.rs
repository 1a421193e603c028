//! The sections of a brief, as a Markdown reader would show them.

use std::collections::BTreeMap;

use pulldown_cmark::{Event, HeadingLevel, Parser, Tag, TagEnd};

use crate::base::text;

/// The top-level list rows of each `##` section, by its heading without case. A row keeps its markup, and ends where
/// a list or another paragraph begins inside it.
pub fn rows_by_heading(body: &str) -> BTreeMap<String, Vec<String>> {
    let mut sections = BTreeMap::<_, Vec<String>>::new();
    let (mut heading, mut depth) = (String::new(), 0);
    let mut events = Parser::new(body).into_offset_iter().peekable();
    while let Some((event, span)) = events.next() {
        match event {
            Event::Start(Tag::Heading { level: HeadingLevel::H2, .. }) if depth == 0 => {
                let inside =
                    events.by_ref().take_while(|(event, _)| !matches!(event, Event::End(TagEnd::Heading(_))));
                let words = inside
                    .filter_map(|(event, _)| if let Event::Text(words) = event { Some(words) } else { None });
                heading = text::gist(&text::join(words, ""));
                sections.entry(heading.clone()).or_default();
            }
            Event::Start(Tag::Item) if depth == 1 => {
                depth += 1;
                // In a list with blank lines, each row's words stand in a paragraph.
                depth += events.next_if(|(event, _)| *event == Event::Start(Tag::Paragraph)).iter().count();
                let mut end = span.start;
                while let Some((_, inline)) = events.next_if(|(event, _)| is_inline(event)) {
                    end = end.max(inline.end);
                }
                let after_mark = body[span.start..end].trim_start().split_once(char::is_whitespace);
                let row = after_mark.map_or("", |(_, row)| row);
                sections.entry(heading.clone()).or_default().push(row.trim().into());
            }
            Event::Start(_) => depth += 1,
            Event::End(_) => depth -= 1,
            _ => {}
        }
    }
    sections
}

fn is_inline(event: &Event) -> bool {
    let is_span =
        |tag: TagEnd| matches!(tag, TagEnd::Emphasis | TagEnd::Strong | TagEnd::Link | TagEnd::Image);
    match event {
        Event::Start(tag) => is_span(tag.to_end()),
        Event::End(tag) => is_span(*tag),
        other => *other != Event::Rule,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn requirements(body: &str) -> Vec<String> {
        rows_by_heading(body).remove("requirements").unwrap()
    }

    #[test]
    fn a_row_keeps_its_markup_and_its_wrapped_lines_but_not_its_sublist() {
        let body = "## Requirements\n\n- N-0001: **one**\n  and \\<b>\n  - N-0009: below\n\n* N-0002: `two`\n\n  More\n";
        assert_eq!(requirements(body), ["N-0001: **one**\n  and \\<b>", "N-0002: `two`"]);
    }

    #[test]
    fn what_a_reader_would_not_show_as_a_row_is_none() {
        let hidden = "````\n```\n- N-0002: fenced\n## Other\n````\n\n<!--\n- N-0003: a comment\n-->\n\n> - N-0004: quoted\n";
        assert_eq!(
            requirements(&format!("## REQUIREMENTS ##\n\n{hidden}\n- N-0001: real\n")),
            ["N-0001: real"]
        );
    }
}
