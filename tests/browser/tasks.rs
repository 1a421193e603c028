//! The page of `task report`.

use std::path::PathBuf;

use serde_json::json;

use crate::chromium::Tab;
use crate::firefox::Firefox;
use crate::printing::{letters, pages};
use crate::support::{Shop, assert_has};
use crate::{
    assert_contrast_in_both_schemes, assert_fits, assert_loaded_only_itself, discussions, eventful, is_dark,
    keep, open_unfolded_and_assert_nothing_ran, opened,
};

fn page_of(say: eventful::Voice) -> (Shop, PathBuf) {
    let shop = eventful::shop(say);
    let page = shop.root.join(shop.ok(&format!("task report {}", eventful::TASK))["path"].as_str().unwrap());
    (shop, page)
}

#[test]
fn a_tasks_page_leads_with_the_verdict_and_reads_in_the_dark_and_on_a_phone() {
    let (_shop, page) = page_of(&eventful::ordinary);
    let mut tab = opened(&page);
    let result = ["result", "requirements", "exceptions", "handoffs", "fixes"];
    let evidence = ["stages", "verifications", "reviews", "checks", "asked", "timeline"];
    assert_eq!(tab.each("section", "it.id"), json!([&result[..], &evidence].concat()));
    assert_has(&tab.text("#result"), &["Accepted, with exceptions", "2 of 3 requirements shown to be met"]);
    assert_eq!(
        tab.evaluate("document.querySelector('#N-0002').getBoundingClientRect().bottom < innerHeight"),
        true
    );
    assert_eq!(
        tab.each(
            "#N-0001 tr:has([data-column])",
            "[...it.querySelectorAll('[data-column^=Proof]')].map(it => it.innerText)"
        ),
        json!([["failed", "passed"], ["no proof", "no proof"]])
    );
    let ids = tab.each("[id]", "it.id");
    for target in tab.each("a", "it.getAttribute('href').slice(1)").as_array().unwrap() {
        assert_eq!(ids.as_array().unwrap().iter().filter(|id| *id == target).count(), 1, "{target}");
    }
    assert_contrast_in_both_schemes(&mut tab, "task-");
    keep("task-top.png", tab.screenshot("#requirements"));
    for width in [768, 320, 375] {
        assert_fits(&mut tab, width);
    }
    let label = "getComputedStyle(document.querySelector('[data-column=Commit]'), '::before').content";
    assert_eq!(tab.evaluate(label), "\"Commit\"");
    keep("task-phone.png", tab.screenshot("#stages .card"));
    assert_loaded_only_itself(&tab);
}

#[test]
fn both_browsers_print_a_tasks_result_first_and_then_its_evidence_unfolded() {
    let (_shop, page) = page_of(&eventful::ordinary);
    let (mut tab, mut firefox) = (opened(&page), Firefox::new());
    assert!(!tab.text("#stages").contains("expected 429"));
    tab.emulate("print", "dark");
    assert!(!is_dark(&mut tab));
    firefox.open_at(&page, "top");
    for pages in [pages("task-chromium.pdf", tab.pdf()), pages("task-firefox.pdf", firefox.pdf())] {
        let evidence_starts =
            pages.iter().position(|page| page.starts_with(&letters("That was the result.")));
        let (result, evidence) = pages.split_at(evidence_starts.expect("the evidence begins no page"));
        assert!(result.len() <= 2, "{} pages", result.len());
        assert_has(
            &result.concat(),
            &[&letters("Leave internal callers"), &letters("I tried it on staging")],
        );
        assert_has(
            &evidence.concat(),
            &[&letters("expected 429, and got 200"), &letters("Write the code and its test")],
        );
    }
}

#[test]
fn hostile_text_in_a_task_stays_text() {
    let hostile = discussions::hostile_text();
    let ((_shop, page), mut tab) = (page_of(&|words| format!("{hostile} {words}")), Tab::new());
    open_unfolded_and_assert_nothing_ran(&mut tab, &page);
    let shown = hostile.replace('\u{202e}', "\\u{202e}").replace('`', "");
    for section in [
        "#requirements",
        "#exceptions",
        "#fixes",
        "#stages",
        "#verifications",
        "#reviews",
        "#asked",
        "#timeline",
    ] {
        assert_has(&tab.text(section), &[&shown]);
    }
    for section in ["header", "#checks", "#handoffs"] {
        assert_has(&tab.text(section), &["</title></style></script><script>"]);
    }
    for width in [320, 760, 1280] {
        assert_fits(&mut tab, width);
    }
    assert_loaded_only_itself(&tab);
    keep("task-hostile.png", tab.screenshot("#exceptions"));
}
