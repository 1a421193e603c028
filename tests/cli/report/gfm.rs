//! Reads Markdown with cmark-gfm, which is GitHub's own parser.

use std::process::Command;

use regex_lite::Regex;

use crate::support::{Ran, Shop};

pub const GITHUBS_LIMIT: usize = 65_536;
/// GitHub finds these in the parsed text, anywhere but in code.
pub const LIVE: &str = r"@|#\d|GH-\d|://|www\.|:smile:|\$|deadbeef1";
pub const HOSTILE: [&str; 7] = [
    "<img src=x> <!-- <details> &amp; &#64; </ul> <https://example.invalid>",
    "@alice (@org/team), fixes #123 and a/b#4, GH-5 deadbeef1 me@example.invalid :smile: $x$",
    "[a](https://example.invalid) ![b](c.png) [^1] www.example.invalid http://example.invalid/a_b_",
    "# One\n## Two\n\n| a | b |\n|---|---|\n| c | d |\n===\n> quote  \r\n    code\\\n- [ ] task #",
    "1. **bold** _slanted_ ~~struck~~ \\*a\\* \\",
    "- - -",
    "[x]: y",
];

/// The report as GitHub parses it, except that HTML in it is let through.
pub fn parsed(shop: &Shop, markdown: &str) -> String {
    let file = shop.outside.path().join("report.md");
    std::fs::write(&file, markdown).unwrap();
    let extensions = ["table", "strikethrough", "autolink", "tasklist", "footnotes"].map(|name| ["-e", name]);
    let ran = Command::new("cmark-gfm").arg("--unsafe").args(extensions.concat()).arg(file).output();
    Ran::from(ran.expect("cmark-gfm is not on PATH. scripts/setup installs it.")).exits(0).stdout
}

pub fn without(pattern: &str, html: &str) -> String {
    Regex::new(pattern).unwrap().replace_all(html, "").into()
}

/// What a reader sees.
pub fn shown(html: &str) -> String {
    let entities = [("&lt;", "<"), ("&gt;", ">"), ("&quot;", "\""), ("&amp;", "&")];
    entities.iter().fold(without("<[^>]*>", html), |text, (entity, mark)| text.replace(entity, mark))
}

/// The tags in their order, without those of code.
pub fn structure(html: &str) -> Vec<String> {
    let tag = Regex::new("<[^>]*>").unwrap();
    tag.find_iter(&without("</?code>", html)).map(|it| it.as_str().into()).collect()
}
