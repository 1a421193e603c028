//! Keeps the manual honest: the tests that `docs/guarantees.md` names exist, and so does whatever a page links to.

use std::fs;
use std::path::Path;

use pulldown_cmark::{Event, Options, Parser, Tag};

#[test]
fn every_guarantee_names_a_test_that_exists() {
    let folders = ["tests", "host", "guest"].map(|folder| Path::new(env!("CARGO_MANIFEST_DIR")).join(folder));
    let files = folders.iter().flat_map(ignore::Walk::new).flatten();
    let sources = files.filter(|file| file.path().extension().is_some_and(|extension| extension == "rs"));
    let sources: String =
        sources.map(|file| fs::read_to_string(file.path()).unwrap().replace(' ', "")).collect();

    let page = include_str!("../../docs/guarantees.md");
    let rows: Vec<Vec<_>> = page
        .lines()
        .filter_map(|line| {
            Some(line.strip_prefix('|')?.strip_suffix('|')?.split('|').map(str::trim).collect())
        })
        .collect();
    for id in (1..=58).map(|number| format!("DS-{number}")).chain((1..=15).map(|number| number.to_string())) {
        assert!(rows.iter().any(|row| row[0] == id), "{id} has no row");
    }
    for tests in rows.iter().map(|row| row[row.len() - 1]).filter(|cell| !["Tests", "---"].contains(cell)) {
        for name in tests.split(", ").map(|name| name.trim_matches('`')) {
            assert!(sources.contains(&format!("#[test]\nfn{name}()")), "{name:?} is no test");
        }
    }
}

/// The anchors that GitHub gives to a page's headings.
fn anchors(page: &str) -> Vec<String> {
    let is_kept = |letter: &char| letter.is_alphanumeric() || "-_ ".contains(*letter);
    let anchor = |heading: &str| {
        let words: String = heading.trim_start_matches('#').trim().chars().filter(is_kept).collect();
        words.to_lowercase().replace(' ', "-")
    };
    let events = Parser::new(page).into_offset_iter();
    let headings = events.filter(|(event, _)| matches!(event, Event::Start(Tag::Heading { .. })));
    headings.map(|(_, place)| anchor(&page[place])).collect()
}

fn leads_somewhere(page: &Path, link: &str) -> bool {
    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
    let target = if file.is_empty() { page.into() } else { page.with_file_name(file) };
    target.exists()
        && (anchor.is_empty() || anchors(&fs::read_to_string(target).unwrap()).contains(&anchor.into()))
}

#[test]
fn every_link_of_the_manual_leads_to_a_file_and_a_heading() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let docs = fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = docs.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    let mut broken = Vec::new();

    for page in pages.chain(["README.md", "schemas/README.md"].map(|path| root.join(path))) {
        for event in Parser::new_ext(&fs::read_to_string(&page).unwrap(), Options::ENABLE_TABLES) {
            if let Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) = event
                && !dest_url.starts_with("https://")
                && !leads_somewhere(&page, &dest_url)
            {
                broken.push(format!("{}: {dest_url}", page.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}
