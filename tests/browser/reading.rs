//! What the page tells a colleague who was not there.

use serde_json::json;

use crate::chromium::Tab;
use crate::support::{Shop, assert_has, finding, prints};
use crate::{discussions, keep, model_written, opened};

/// The texts of the elements that match, each with single spaces.
fn texts(tab: &mut Tab, selector: &str) -> Vec<String> {
    serde_json::from_value(tab.each(selector, r"it.innerText.replace(/\s+/g, ' ').trim()")).unwrap()
}

#[test]
fn each_open_point_is_in_words_on_the_first_screen() {
    let (shop, page) = discussions::model_written();
    let mut tab = opened(&page);
    keep("model-written.png", tab.screenshot("footer"));
    assert_eq!(
        tab.evaluate("document.querySelector('#open li').getBoundingClientRect().bottom < innerHeight"),
        true
    );

    let (points, revision) = (texts(&mut tab, "#open li"), shop.ok("discussion revision-show"));
    let questions = revision["questions"].as_array().unwrap();
    assert_eq!(points.len(), revision["unverifiedScope"].as_array().unwrap().len());
    assert_has(
        &points[0],
        &[&format!("deferred {}", questions[3]["text"].as_str().unwrap().replace('`', ""))],
    );
    for question in &questions[..3] {
        let words = [&question["text"], &question["answer"]["text"]].map(|it| it.as_str().unwrap());
        assert_has(&points[1], &["came after the research", &words.join(" Answer: ").replace('`', "")]);
    }
}

#[test]
fn an_answer_against_the_recommendation_is_marked_with_what_was_recommended() {
    let (_shop, page) = discussions::model_written();
    let answers = texts(&mut opened(&page), "#answers li");
    let mark = "against the recommendation Recommended: No, only one that was never published";
    assert_eq!(answers.iter().map(|it| it.contains(mark)).collect::<Vec<_>>(), [false, false, true, false]);
    assert_eq!(answers.concat().matches("against the recommendation").count(), 1);
}

#[test]
fn a_follow_up_says_what_its_file_is() {
    let (_shop, page) = discussions::model_written();
    assert_has(
        &opened(&page).text("#follow-ups"),
        &["Its brief, the file that tells it what to build: .okstra/briefs/main/limits-discard.md"],
    );
}

#[test]
fn an_accepted_proposal_is_the_workers_as_accepted_by_the_user() {
    let (shop, page) = discussions::model_written();
    let (mut tab, revision) = (opened(&page), shop.ok("discussion revision-show"));
    for item in ["requirements", "scope"].iter().flat_map(|key| revision[key].as_array().unwrap()) {
        let [id, writer] = ["id", "wordedBy"].map(|key| item[key].as_str().unwrap());
        assert_has(&tab.text(&format!("#{id}")), &[&format!("Written by {writer}, accepted by tester.")]);
    }
    assert_has(&tab.text("#direction"), &["Written by ed-editor. Confirmed by tester"]);
    assert_has(&tab.text("[data-kind=requirement]"), &["written by ed-editor,", "accepted by tester"]);

    discussions::record(&shop, &["reopen --reason More", "add-requirement --text 'Keep it simple'"]);
    discussions::publish(&shop, "My own way", "None");
    tab.open(&discussions::page_of(&shop));
    assert_has(&tab.text("#N-0015"), &["Written by tester."]);
    assert!(!tab.text("#direction").contains("Written by"));
}

#[test]
fn the_alternatives_are_listed_with_the_decision() {
    let (shop, page) = discussions::model_written();
    let mut tab = opened(&page);
    let (listed, revision) = (texts(&mut tab, "#alternatives li"), shop.ok("discussion revision-show"));
    assert_eq!(listed.len(), 5);
    for (shown, it) in listed.iter().zip(revision["alternatives"].as_array().unwrap()) {
        let words = it["text"].as_str().unwrap().replace('`', "");
        assert_has(shown, &[&words, it["proposedBy"][0].as_str().unwrap()]);
    }
    assert_eq!(tab.each("#alternatives ~ #findings", "it.id"), json!(["findings"]));
}

#[test]
fn code_is_set_as_code_and_other_markup_stays_text() {
    let (shop, page) = discussions::model_written();
    let mut tab = opened(&page);
    assert_has(model_written::reply("draft")["requirements"][0]["text"].as_str().unwrap(), &["`discuss`"]);
    assert_eq!(texts(&mut tab, "#N-0001 code")[..2], ["discuss", "discussion list"]);
    // A quote is source code, whose backticks are its own.
    tab.evaluate("document.querySelectorAll('pre').forEach(it => it.remove())");
    let all = tab.evaluate("document.querySelector('main').textContent");
    assert!(!all.as_str().unwrap().contains('`'), "{all}");

    let markup = "**bold** [link](other.html) ![image](a.png) <b>tag</b> # heading";
    shop.ok("discussion reopen --reason More");
    shop.ok(&format!("discussion decide --text '{markup} ``<i>`x`</i>`` and a lone `'"));
    tab.open(&discussions::page_of(&shop));
    assert_eq!(tab.each("#D-0001 .answer *", "it.localName"), json!(["code"]));
    assert_eq!(tab.text("#D-0001 .answer"), format!("{markup} <i>`x`</i> and a lone `"));
}

#[test]
fn a_draft_says_what_waits_and_who_contests_a_claim() {
    let shop = discussions::researched();
    let mut tab = opened(&discussions::page_of(&shop));
    keep("draft.png", tab.screenshot("footer"));
    assert_has(&tab.text("#direction"), &["This is a draft", "There is no requirement."]);
    assert_eq!(
        texts(&mut tab, "#open li"),
        [
            "contested Every route passes through the limiter K-0002 \
             beta-analyser objects: Webhooks are mounted without middleware.",
            "refuted The gateway already limits by API key K-0004 \
             alpha-analyser objects: The only limiter goes by address. \
             beta-analyser objects: The only limiter goes by address.",
            "unanswered What identifies a client? Q-0001 Recommended: Its API key",
            "unanswered Do partners have a contractual rate? Q-0002",
            "unanswered May a client burst above its limit? Q-0003",
        ]
    );
    tab.click("#open .mention");
    assert_has(&tab.text(":target"), &["beta-analyser disagrees. Webhooks", "app.mount('/hooks'"]);

    shop.ok("discussion settle-claim --claim K-0002 --as does-not-hold --reason 'Webhooks bypass it'");
    tab.open(&discussions::page_of(&shop));
    assert!(!tab.text("#open").contains("Every route"));
    assert_has(&tab.text("#K-0002"), &["Settled by the user: it does not hold. Webhooks bypass it"]);
}

#[test]
fn what_the_editor_found_at_odds_is_told_with_both_sides() {
    let shop = Shop::new();
    for (name, claim, recommended) in
        [("a", "The limit is fixed", "By key"), ("b", "Operators set it", "By address")]
    {
        let question = json!({"text": format!("Count how, asks {name}?"), "options": ["By key", "By address"], "recommended": recommended});
        let research = json!({"findings": [finding(claim, "LIMIT = 100")], "questions": [question]});
        shop.worker(name, &[("research", prints(&research))]);
    }
    let merge = json!({"conflicts": [[1, 2]], "questions": [[1, 2]], "split": [1], "recommends": [[2, 2]]});
    let conflict = json!({"between": ["A-0001", "D-0001"], "reason": "Guests have no key."});
    let list =
        json!({"requirements": [{"text": "Count by key", "from": ["A-0001"]}], "conflicts": [conflict]});
    shop.worker("ed", &[("merge", prints(&merge)), ("draft", prints(&list))]);
    shop.ok(
        "prepare limits --task-type discussion --discussion-start Limit --worker a --worker b --editor ed",
    );
    discussions::record(
        &shop,
        &[
            "confirm-subject --subject Limits --question Which",
            "research",
            "answer --question Q-0001 --option 1",
            "decide --text 'Limit guests too'",
            "propose",
        ],
    );
    let mut tab = opened(&discussions::page_of(&shop));
    let points = texts(&mut tab, "#open li");
    assert_has(
        &points[0],
        &["contested The limit is fixed K-0001 It conflicts with: Operators set it K-0002"],
    );
    assert_has(&points[2], &["Limit guests too", "Guests have no key.", "Count how, asks a? Answer: By key"]);
    assert_has(&tab.text("#A-0001"), &["By key the analysers were split Some recommended: By address"]);
}

#[test]
fn a_failed_worker_is_an_open_point_and_many_unverified_claims_fold() {
    let shop = Shop::new();
    let findings: Vec<_> = ["Limits", "Tokens", "Queues", "Caches", "Retries", "Bursts"]
        .map(|subject| finding(&format!("{subject} matter"), "LIMIT = 100"))
        .into();
    shop.worker("a", &[("research", prints(&json!({"findings": findings})))]);
    shop.worker("b", &[("research", "exit 1".into())]);
    shop.frame(&["a", "b"]);
    shop.run("discussion research");
    let mut tab = opened(&discussions::page_of(&shop));
    assert_has(&tab.text("#open"), &["b-analyser failed, and the user has not chosen how to go on"]);

    discussions::record(&shop, &["recover --failure X-0001 --choice reduce", "research"]);
    tab.open(&discussions::page_of(&shop));
    let folded = tab.text("#open");
    assert_has(
        &folded,
        &["Research went on without b-analyser", "No second analyser", "3 more unverified claims"],
    );
    tab.click("#open summary");
    assert_eq!([folded, tab.text("#open")].map(|it| it.matches(" matter").count()), [3, 6]);
}

#[test]
fn a_later_revision_says_at_the_top_why_it_replaces_the_one_before() {
    let (shop, page) = discussions::realistic();
    let mut tab = opened(&page);
    assert_has(&tab.text("#direction"), &["It replaces revision 1", "The database saturates"]);
    tab.click("#direction a");
    assert_has(
        &tab.text(":target"),
        &["N-0001 (api): Allow each API key 100", "N-0005 (api): Allow each API key 60"],
    );

    shop.ok("discussion reopen --reason 'Partners object'");
    tab.open(&discussions::page_of(&shop));
    let top = tab.text("#direction");
    assert_has(&top, &["This is a draft", "Revision 2 was reopened: Partners object", "was: A token bucket"]);
}

#[test]
fn a_revision_of_format_1_gains_the_words_and_the_authors_that_its_records_hold() {
    let (shop, page) = discussions::of_the_first_release();
    let mut tab = opened(&page);
    assert_has(
        &tab.text("#open"),
        &["Do internal callers stay exempt? Answer: Yes", "Added alternative: A sliding"],
    );
    assert!(!tab.text("#open").contains("did not see"));
    assert_has(
        &tab.text("#alternatives"),
        &["A queue Raised by reader-analyser.", "window Raised by tester."],
    );
    assert_has(&tab.text("#N-0007"), &["Written by tester."]);
    assert_has(&tab.text("#N-0001"), &["Withdrawn:"]);
    assert_has(&tab.text("#direction"), &["Written by reader-analyser. Confirmed by tester"]);

    let markdown = shop.run("discussion report limits --format markdown --output -").exits(0).stdout;
    assert_has(&markdown, &["Revision 3 of", "stay exempt? Answer: Yes", "- A queue\n- A sliding window"]);

    // In this one the user took an analyser's proposals.
    tab.open(&shop.root.join(shop.ok("discussion report 결제-한도")["path"].as_str().unwrap()));
    assert_has(
        &tab.text("#N-0001"),
        &["Keep the burst", "Written by proposer-analyser, accepted by tester."],
    );
}
