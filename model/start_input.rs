//! Reading a start input as people write it: from a template, or with a path that is wrong.

use std::ops::Range;

use pulldown_cmark::{Event, HeadingLevel, Parser, Tag, TagEnd};

use super::{Start, StartForm, frontmatter, text};

/// Headings that open many a template, and say nothing about the subject.
const SECTION_HEADINGS: [&str; 9] = [
    "summary",
    "overview",
    "introduction",
    "abstract",
    "motivation",
    "background",
    "description",
    "contents",
    "table of contents",
];
const DOCUMENT_ENDINGS: [&str; 7] = [".md", ".markdown", ".txt", ".rst", ".adoc", ".pdf", ".docx"];

impl Start {
    /// Says that what was meant as a file was not read.
    pub fn warning(&self) -> Option<String> {
        let typed = self.text.trim();
        (self.form == StartForm::Description && looks_like_a_path(typed)).then(|| {
            format!("{typed} is no file of the project, so it is taken as a description and is not read.")
        })
    }
}

fn looks_like_a_path(typed: &str) -> bool {
    let typed = text::fold(typed.trim_matches(['"', '\'', '`']));
    let has_folder = |word: &str| word.contains(['/', '\\']);
    match typed.split_whitespace().collect::<Vec<_>>()[..] {
        [word] => {
            let ending = word.rsplit_once('.').map_or("", |(_, ending)| ending);
            has_folder(word) || ending.starts_with(|first: char| first.is_ascii_alphabetic())
        }
        // A file's name may hold spaces, and a sentence may end in one.
        [first, ref middle @ .., last] => {
            DOCUMENT_ENDINGS.iter().any(|ending| last.ends_with(ending))
                && (has_folder(first) || middle.is_empty())
        }
        [] => false,
    }
}

/// The text without its frontmatter and its HTML comments, in which templates instruct their authors.
pub fn without_notes(document: &str) -> String {
    let body = frontmatter::split(document).map_or(document, |parts| parts.body);
    let is_code = |event: &Event| matches!(event, Event::Code(_) | Event::Start(Tag::CodeBlock(_)));
    let code: Vec<Range<usize>> = Parser::new(body)
        .into_offset_iter()
        .filter(|(event, _)| is_code(event))
        .map(|(_, span)| span)
        .collect();
    let is_in_code = |at: usize| {
        code.get(code.partition_point(|span| span.end <= at)).is_some_and(|span| span.contains(&at))
    };
    let (mut kept, mut copied) = (String::new(), 0);
    for (start, _) in body.match_indices("<!--") {
        if start < copied || is_in_code(start) {
            continue;
        }
        let Some(length) = body[start..].find("-->") else { break };
        kept.push_str(&body[copied..start]);
        copied = start + length + "-->".len();
    }
    // Word processors and some keyboards put these after a `#` or a `-`, where Markdown takes only a plain space.
    (kept + &body[copied..]).replace(['\u{a0}', '\u{3000}'], " ")
}

/// The `title` of the frontmatter, or else the first heading where it is of the first level.
pub fn title(document: &str) -> Option<String> {
    let stated = frontmatter::split(document).and_then(|parts| {
        let value = parts.yaml.lines().find_map(|line| line.strip_prefix("title:"))?;
        // An issue form's title is a prefix for the author to complete, such as "[Feature]: ".
        Some(value.trim().trim_matches(['"', '\'']).trim()).filter(|title| !title.ends_with([':', ']']))
    });
    let says_something = |title: &String| {
        title.contains(char::is_alphanumeric) && !SECTION_HEADINGS.contains(&text::fold(title).as_str())
    };
    let heading = || top_heading(&without_notes(document)).filter(says_something);
    stated.map(String::from).filter(says_something).or_else(heading)
}

fn top_heading(body: &str) -> Option<String> {
    let mut events = Parser::new(body);
    while let Some(event) = events.next() {
        match event {
            Event::Start(Tag::Heading { level: HeadingLevel::H1, .. }) => {
                return Some(words_of_block(&mut events));
            }
            Event::Start(Tag::Heading { .. }) => return None,
            Event::Html(line) if line.contains("<h1") => {
                let between_tags = line.split('<').filter_map(|part| Some(part.split_once('>')?.1));
                return Some(between_tags.collect::<String>().trim().into());
            }
            _ => {}
        }
    }
    None
}

/// The words up to the end of a heading or a paragraph, without their markup and without a badge's description.
fn words_of_block<'a>(events: &mut impl Iterator<Item = Event<'a>>) -> String {
    let (mut words, mut is_in_image) = (String::new(), false);
    for event in events {
        match event {
            Event::End(TagEnd::Heading(_) | TagEnd::Paragraph) => break,
            Event::Start(Tag::Image { .. }) => is_in_image = true,
            Event::End(TagEnd::Image) => is_in_image = false,
            Event::Text(text) if !is_in_image => words.push_str(&text),
            Event::Code(code) => words.extend(["`", &code, "`"]),
            Event::SoftBreak | Event::HardBreak => words.push(' '),
            _ => {}
        }
    }
    // reStructuredText may have a row of = above its title too.
    words.trim_start_matches('=').trim().into()
}

/// What a document without a title begins with, past its notes, badges and stock headings.
pub fn opening(document: &str) -> String {
    let is_telling = |line: &&str| {
        let words = text::fold(line.trim_start_matches('#').trim());
        words.contains(char::is_alphanumeric)
            && !["<", "![", "[!["].iter().any(|markup| words.starts_with(markup))
            && !SECTION_HEADINGS.contains(&words.as_str())
    };
    without_notes(document).lines().find(is_telling).unwrap_or_default().into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_title_is_found_behind_notes_and_markup() {
        for document in [
            "<!--\n# Not this\n\n- [ ] Nor this\n-->\n# Daily limit\n",
            "[![build](b.svg)](ci)\n\n<a name=\"top\"></a>\n\n# **Daily** limit ![new](n.svg) <!-- rename -->\n",
            "---\ntitle: \"Daily limit\"\n---\n# Summary\n",
            "---\ntitle: \"[Feature]: \"\n---\nDaily limit\n===\n",
            "#\u{a0}Daily\u{a0}limit\n",
            "===========\nDaily limit\n===========\n",
            "<h1 align=\"center\"><b>Daily</b> limit</h1>\n",
        ] {
            assert_eq!(title(document).as_deref(), Some("Daily limit"), "{document:?}");
        }
    }

    #[test]
    fn a_section_is_no_title() {
        for document in ["<!-- x -->\n# Summary\n\nCap it.\n", "![a](b)\n\nCap it.\n\n## Goals\n\n# Notes\n"]
        {
            assert_eq!((title(document), opening(document).as_str()), (None, "Cap it."));
        }
    }

    #[test]
    fn a_comment_in_code_or_without_an_end_is_no_note() {
        let kept = "`<!--` a\n\n```\n<!-- b -->\n```\n";
        assert_eq!(without_notes(&format!("{kept}c <!-- d\n\ne --> f <!-- g")), format!("{kept}c  f <!-- g"));
    }

    #[test]
    fn a_path_is_told_from_a_description() {
        for path in [
            "idea.MD",
            "docs/idea",
            r"C:\docs\idea",
            "@docs/a.md",
            "'a.md'",
            "docs/my new idea.md",
            "my idea.txt",
        ] {
            assert!(looks_like_a_path(path), "{path}");
        }
        for description in ["limits", "v1.2", "Caching.", "Rewrite the old README.md", "Allow and/or deny"] {
            assert!(!looks_like_a_path(description), "{description}");
        }
    }
}
