//! Tells a formatter's work from an edit, in the Markdown and YAML that we write into a project.

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};
use yaml_rust2::parser as yaml;

use crate::model::frontmatter;

/// Whether two Markdown texts differ only in formatting: line breaks, spacing, list marks, escapes, the marks of
/// emphasis, and the quotes and layout of the frontmatter.
pub fn says_the_same(one: &str, other: &str) -> bool {
    let [one, other] = &[one, other].map(|text| text.replace("\r\n", "\n").replace('\r', "\n"));
    match (frontmatter::split(one), frontmatter::split(other)) {
        (Some(one), Some(other)) => {
            yaml_says_the_same(one.yaml, other.yaml) && parts_of(one.body) == parts_of(other.body)
        }
        (None, None) => parts_of(one) == parts_of(other),
        _ => false,
    }
}

/// Whether two YAML texts have the same keys, values and comments, in the same order.
pub fn yaml_says_the_same(one: &str, other: &str) -> bool {
    // The parser drops comments, so the letters and digits are compared as well.
    let letters = |text: &str| text.chars().filter(|it| it.is_alphanumeric()).collect::<String>();
    let events = yaml_events(one);
    one == other || (events.is_some() && events == yaml_events(other) && letters(one) == letters(other))
}

/// None where the text is not YAML. No tree is built, so neither aliases nor deep nesting can blow it up.
fn yaml_events(text: &str) -> Option<Vec<yaml::Event>> {
    let (mut parser, mut events) = (yaml::Parser::new_from_str(text), Vec::new());
    loop {
        events.push(match parser.next_token().ok()?.0 {
            yaml::Event::StreamEnd => return Some(events),
            yaml::Event::Scalar(value, _style, anchor, tag) => {
                yaml::Event::Scalar(value, yaml_rust2::scanner::TScalarStyle::Plain, anchor, tag)
            }
            other => other,
        });
    }
}

#[derive(PartialEq)]
enum Part {
    Prose(String),
    /// Code, HTML or a link's address, in which every character counts.
    Literal(String),
    /// Where a heading, a list item, a link or the like ends.
    End(TagEnd),
    Rule,
}

#[derive(Default)]
struct Parts {
    finished: Vec<Part>,
    prose: String,
}

impl Parts {
    fn end_prose(&mut self) {
        let prose = plain_prose(&std::mem::take(&mut self.prose));
        if !prose.is_empty() {
            self.finished.push(Part::Prose(prose));
        }
    }

    fn push(&mut self, part: Part) {
        self.end_prose();
        self.finished.push(part);
    }
}

fn parts_of(body: &str) -> Vec<Part> {
    let (mut parts, mut in_code_block) = (Parts::default(), false);
    let parser = Parser::new_ext(body, Options::ENABLE_TABLES);
    // A link's definition gives no event, and people hide notes in one.
    let mut definitions: Vec<_> = (parser.reference_definitions().iter())
        .map(|(label, it)| format!("{label} {} {}", it.dest, it.title.as_deref().unwrap_or_default()))
        .collect();
    definitions.sort();
    parts.finished.extend(definitions.into_iter().map(Part::Literal));
    for event in parser {
        match event {
            // The parser gives a block in pieces, which depend on its line ends and its indentation.
            Event::Text(piece) if in_code_block => {
                if let Some(Part::Literal(code)) = parts.finished.last_mut() {
                    code.push_str(&piece);
                }
            }
            Event::Text(words) => parts.prose.push_str(&words),
            Event::SoftBreak | Event::HardBreak => parts.prose.push(' '),
            // Formatters disagree with Markdown on which stars are emphasis, so all of them stay in the prose.
            Event::Start(Tag::Emphasis) | Event::End(TagEnd::Emphasis) => parts.prose.push('*'),
            Event::Start(Tag::Strong) | Event::End(TagEnd::Strong) => parts.prose.push_str("**"),
            Event::Code(code) => parts.push(Part::Literal(code.into_string())),
            Event::Html(html) | Event::InlineHtml(html) => parts.push(Part::Literal(html.trim().into())),
            Event::Start(Tag::Link { dest_url, title, .. } | Tag::Image { dest_url, title, .. }) => {
                parts.push(Part::Literal(format!("{dest_url} {title}")));
            }
            Event::Start(Tag::CodeBlock(kind)) => {
                in_code_block = true;
                let language = if let CodeBlockKind::Fenced(language) = kind { language } else { "".into() };
                parts.push(Part::Literal(format!("{language}\n")));
            }
            // Blank lines between a list's items put each into a paragraph, so a paragraph only parts the prose.
            Event::End(TagEnd::Paragraph) => parts.end_prose(),
            Event::End(tag) => {
                in_code_block = false;
                parts.push(Part::End(tag));
            }
            Event::Rule => parts.push(Part::Rule),
            _ => parts.end_prose(),
        }
    }
    parts.end_prose();
    parts.finished
}

/// One space between words, and a star for each underscore: Prettier writes `*.py and *.rs` as `_.py and _.rs`.
fn plain_prose(prose: &str) -> String {
    // A line may be wrapped between any two characters of Chinese or Japanese.
    let needs_no_space = |it: char| matches!(it, '\u{3000}'..='\u{9fff}' | '\u{ff00}'..='\u{ffef}');
    let mut plain = String::with_capacity(prose.len());
    for word in prose.split_whitespace() {
        if !plain.is_empty() && !plain.ends_with(needs_no_space) && !word.starts_with(needs_no_space) {
            plain.push(' ');
        }
        plain.push_str(&word.replace('_', "*"));
    }
    plain
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_formatter_changes_nothing_that_is_said() {
        for (one, other) in [
            (
                "---\nid: \"a\"\nn: [N-1, N-2]\n---\n# T\n",
                "---\nid: 'a'\nn:\n  [\n    N-1,\n    N-2,\n  ]\n---\n\n# T\n",
            ),
            ("Title\n=====\n* one\n* two\n    * below", "# Title\n\n- one\n\n- two\n  - below\n"),
            ("- a  long\trow, `code`", "- a long\r\n  row,\r\n  ` code `\r\n"),
            ("*a* __b__ ***c*** d_", "_a_ **b** _**c**_ d\\_"),
            ("glob *.py and **/*.rs", "glob _.py and \\**/_.rs"),
            ("&#91;x] 每分钟请求100次", "\\[x] 每分钟\n请求 100 次"),
            ("|a|b|\n|-|-|\n|1|2|", "| a   | b   |\n| --- | --- |\n| 1   | 2   |"),
            ("~~~\na\nb\n~~~", "```\r\na\r\nb\r\n```"),
        ] {
            assert!(says_the_same(one, other), "{one:?} and {other:?}");
        }
    }

    #[test]
    fn line_ends_say_nothing() {
        let text = "---\na: 1\n---\n# Title\n\n- One\n- Two\n";
        assert!(says_the_same(text, &text.replace('\n', "\r")));
    }

    #[test]
    fn an_edit_changes_what_is_said() {
        for (one, other) in [
            ("- Allow 100", "- Allow 60"),
            ("- Allow 10 0", "- Allow 100"),
            ("- a < b", "- a > b"),
            ("- 2 * 3", "- 2 ** 3"),
            ("- old", "- ~~old~~"),
            ("- a\n- b", "- a b"),
            ("- a\n- b", "- a\n  - b"),
            ("## a", "### a"),
            ("`a_b`", "`a*b`"),
            ("```\nif a:\n  b\n```", "```\nif a:\nb\n```"),
            ("[a](one)", "[a](two)"),
            ("<!-- pin 1 -->", "<!-- pin 2 -->"),
            ("a", "a\n\n[//]: # (A note)"),
            ("---\nstatus: accepted\n---\na", "---\nstatus: rejected\n---\na"),
            ("---\nn: 1.5\n---\na", "---\nn: 15\n---\na"),
            ("---\nn: 1\n---\na", "---\nn: 1 # Why?\n---\na"),
            ("---\nn: 1\n---\na", "---\nn: [1\n---\na"),
            ("---\nn: 1\n---\na", "a"),
        ] {
            assert!(!says_the_same(one, other), "{one:?} and {other:?}");
        }
    }
}
