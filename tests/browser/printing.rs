//! The printed pages, as each of two browser engines makes them.

use std::process::Command;

use crate::firefox::Firefox;
use crate::support::{Ran, Shop};
use crate::{discussions, keep, opened};

/// A line may break anywhere, so texts are compared by their letters and digits.
pub fn letters(text: &str) -> String {
    text.chars().filter(char::is_ascii_alphanumeric).collect()
}

pub fn pages(name: &str, pdf: Vec<u8>) -> Vec<String> {
    let read = Command::new("pdftotext").arg("-raw").arg(keep(name, pdf)).arg("-").output();
    let text = Ran::from(read.expect("pdftotext is not on PATH. scripts/setup installs it.")).exits(0).stdout;
    text.split_terminator('\x0c').map(letters).collect()
}

fn assert_decision_then_evidence(shop: &Shop, pages: &[String]) {
    let evidence_starts = pages.iter().position(|page| page.starts_with(&letters("That was the decision.")));
    let (decision, evidence) = pages.split_at(evidence_starts.expect("the evidence begins no page"));
    assert!(decision.len() <= 5 && pages.len() <= 12, "{} of {} pages", decision.len(), pages.len());

    let (decision, evidence) = (decision.concat(), evidence.concat());
    let revision = shop.ok("discussion revision-show");
    let list = |key: &str| revision[key].as_array().unwrap().iter();
    let texts = ["requirements", "scope", "questions", "alternatives"].into_iter().flat_map(list);
    for text in texts.map(|it| &it["text"]).chain([&revision["direction"]]) {
        for part in text.as_str().unwrap().split("— verify:") {
            assert!(decision.contains(&letters(part)), "the decision lacks {part}");
        }
    }
    for citation in list("claims").flat_map(|claim| claim["evidence"].as_array().unwrap()) {
        assert!(
            evidence.contains(&letters(citation["quote"].as_str().unwrap())),
            "the evidence lacks {citation}"
        );
    }
}

#[test]
fn chromium_prints_the_decision_in_a_few_pages_and_then_all_evidence() {
    let (shop, page) = discussions::model_written();
    assert_decision_then_evidence(&shop, &pages("chromium.pdf", opened(&page).pdf()));
}

#[test]
fn firefox_prints_the_decision_in_a_few_pages_and_then_all_evidence() {
    let ((shop, page), mut firefox) = (discussions::model_written(), Firefox::new());
    firefox.open_at(&page, "top");
    assert_decision_then_evidence(&shop, &pages("firefox.pdf", firefox.pdf()));
}
