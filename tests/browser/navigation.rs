//! Finding one's way in the page: ids, addresses, and what stays in view.

use serde_json::json;

use crate::chromium::Tab;
use crate::firefox::Firefox;
use crate::support::assert_has;
use crate::{discussions, opened};

/// An expression: whether the first line of each such element is in the window, with nothing over it.
fn in_view(selector: &str) -> String {
    format!(
        "[...document.querySelectorAll({selector:?})].map(it => {{ const box = it.getBoundingClientRect(); \
         return it.contains(document.elementFromPoint(box.x + 4, box.y + 4)) }})"
    )
}

fn claim_and_first_citation(claim: &str) -> String {
    in_view(&format!("#{claim} th > .text, #{claim} figure:first-of-type > pre"))
}

#[track_caller]
fn assert_every_id_leads_to_its_record(tab: &mut Tab) {
    let faults = tab.evaluate(
        r#"{
        const faults = [], anchors = [...document.querySelectorAll('[id]')].map(it => it.id);
        anchors.forEach((id, place) => anchors.indexOf(id) == place || faults.push(`${id} has two anchors`));
        for (const link of document.links) {
            const id = link.getAttribute('href').slice(1);
            if (!anchors.includes(id)) faults.push(`${id} has no anchor`);
            if (/^[A-Z]+-\d+$/.test(id) && link.textContent != id) faults.push(`${link.textContent} leads to ${id}`);
        }
        const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
        while (texts.nextNode()) {
            const text = texts.currentNode;
            if (/\b[A-Z]{1,2}-\d{4}\b/.test(text.data) && !text.parentElement.closest('a, code')) faults.push(`no link: ${text.data}`);
        }
        faults
    }"#,
    );
    assert_eq!(faults, json!([]));
}

#[test]
fn every_id_is_a_link_to_itself_and_a_mention_leads_to_its_record() {
    let (_shop, page) = discussions::model_written();
    let mut tab = opened(&page);
    assert_every_id_leads_to_its_record(&mut tab);
    for id in ["N-0004", "B-0001", "Q-0002", "K-0009"] {
        tab.click(&format!("#{id} .id"));
        assert_eq!(tab.each(":target", "it.id"), json!([id]));
    }
    tab.click("#N-0004 .mention");
    assert_eq!(tab.each(":target", "it.id"), json!(["A-0003"]));
    assert_eq!(tab.evaluate(&in_view("#Q-0003 > .text, #A-0003 > .answer")), json!([true, true]));

    for (_shop, page) in [discussions::realistic(), discussions::of_the_first_release()] {
        tab.open(&page);
        assert_every_id_leads_to_its_record(&mut tab);
    }
}

#[test]
fn a_mention_of_a_record_that_no_longer_counts_leads_to_its_words() {
    let shop = discussions::researched();
    discussions::record(
        &shop,
        &[
            "answer --question Q-0001 --option 2",
            "supersede --record A-0001 --text 'Its token' --reason 'Offices share one address'",
            "answer --question Q-0002 --defer",
            "answer --question Q-0002 --text No",
            "answer --question Q-0003 --text Never",
            "decide --text 'Announce it'",
            "supersede --record D-0001 --text 'Say nothing' --reason 'Nobody reads it'",
            "add-requirement --text 'Allow 100'",
            "withdraw --item N-0001 --reason 'Too many'",
            "research",
            "decide --text 'A-0001, A-0003, D-0001, N-0001 and K-0001은 gone; `N-0001` is code'",
        ],
    );
    let mut tab = opened(&discussions::page_of(&shop));
    assert_every_id_leads_to_its_record(&mut tab);
    for (id, words) in [
        ("A-0001", "What identifies a client? Its address Replaced by A-0002: Offices share one address"),
        ("A-0003", "Deferred. Replaced by A-0004."),
        ("D-0001", "Announce it Replaced by D-0002: Nobody reads it"),
        ("N-0001", "Allow 100 Withdrawn: Too many"),
        ("K-0001", "Every client shares one limit, set by a constant This claim was agreed."),
    ] {
        tab.click(&format!("#D-0003 a[href='#{id}']"));
        assert_has(&tab.text("#former :target"), &[words]);
    }

    shop.ok("discussion decide --text 'Tickets N-0999, XN-0001 and N-00011'");
    tab.open(&discussions::page_of(&shop));
    assert_eq!(tab.each("#D-0004 .answer a", "it.href"), json!([]));
}

#[test]
fn an_address_with_a_claims_anchor_shows_the_claim_unfolded() {
    let (_shop, page) = discussions::model_written();
    let mut tab = opened(&page);
    for width in [960, 375] {
        tab.resize(width);
        for claim in ["K-0001", "K-0009", "K-0016"] {
            tab.open_at(&page, claim);
            assert_eq!(tab.evaluate(&in_view(&format!("#{claim} th > .text"))), json!([true]), "{claim}");
            let unfolded =
                tab.each("tbody:has(pre)", "it.querySelector('pre').checkVisibility() ? [it.id] : []");
            assert_eq!(
                unfolded.as_array().unwrap().iter().flat_map(|it| it.get(0)).collect::<Vec<_>>(),
                [claim]
            );
        }
    }

    // Five long names make the grid's head as high as it gets.
    let (_shop, hostile) = discussions::hostile();
    tab.resize(760);
    tab.open_at(&hostile, "K-0001");
    assert_eq!(tab.evaluate(&in_view("#K-0001 th > .text")), json!([true]));
}

#[test]
fn firefox_too_shows_the_claim_of_an_address_below_the_menu_and_the_names() {
    let ((_shop, page), mut firefox) = (discussions::model_written(), Firefox::new());
    firefox.open_at(&page, "K-0012");
    assert_eq!(firefox.evaluate(&claim_and_first_citation("K-0012")), json!([true, true]));
    assert_eq!(firefox.evaluate(&in_view("nav, thead th + th")), json!(vec![true; 4]));
}

#[test]
fn the_menu_and_the_analysers_names_stay_while_the_grid_scrolls() {
    let (_shop, page) = discussions::model_written();
    let mut tab = opened(&page);
    let scroll_down = "document.querySelector('.grid tbody:nth-of-type(10)').scrollIntoView()";
    tab.evaluate(scroll_down);
    assert_eq!(tab.evaluate("document.querySelector('.grid').getBoundingClientRect().top < -500"), true);
    assert_eq!(tab.evaluate(&in_view("thead th + th")), json!(vec![true; 3]));
    assert_eq!(tab.evaluate(&in_view("nav a")), json!(vec![true; 9]));

    tab.click("nav a[href='#requirements']");
    assert_eq!(tab.evaluate(&in_view("#requirements > h2")), json!([true]));

    // A phone has no columns, and each verdict names its analyser there.
    tab.resize(375);
    tab.evaluate(scroll_down);
    assert_eq!(tab.evaluate(&in_view("nav a")), json!(vec![true; 9]));
}
