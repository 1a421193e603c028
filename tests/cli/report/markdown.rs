//! `discussion report --format markdown`, read with cmark-gfm, which is GitHub's own parser.

use std::collections::BTreeSet;

use regex_lite::Regex;
use serde_json::{Value, json};

use super::gfm::{self, GITHUBS_LIMIT, HOSTILE, LIVE, shown, structure, without};
use crate::model_written;
use crate::support::{KEY, RECORDS, Shop, assert_has, prints};

const MARKDOWN: &str = "discussion report --format markdown";

fn markdown(shop: &Shop) -> String {
    shop.run(&format!("{MARKDOWN} --output -")).exits(0).stdout
}

fn parsed(shop: &Shop) -> String {
    gfm::parsed(shop, &markdown(shop))
}

/// A second revision with `text` in every place that the Markdown shows, and `more` further items of each kind.
fn with_text_everywhere(text: &str, more: usize) -> Shop {
    let shop = Shop::new();
    let numbered = |number: usize| format!("{text} {number}");
    let findings: Vec<_> = (0..=more).map(|it| json!({"summary": numbered(it), "evidence": []})).collect();
    let question = json!({"text": text, "options": [numbered(1), numbered(2)], "recommended": numbered(1)});
    let alternatives: Vec<_> = (0..=more).map(numbered).collect();
    let research = json!({"findings": findings, "questions": [question], "alternatives": alternatives});
    shop.worker("a", &[("research", prints(&research))]);
    let objection = json!({"verdicts": [{"finding": "F-001", "verdict": "disagree", "reason": text}]});
    shop.worker("b", &[("research", prints(&json!({"findings": []}))), ("verify", prints(&objection))]);
    shop.frame(&["a", "b"]);
    let record = |line: &str, text: &str| {
        shop.ok(&format!("discussion {}", line.replace("TEXT", &shlex::try_quote(text).unwrap())));
    };
    let publish = || {
        let version = &shop.ok("discussion status")["draftVersion"];
        record(
            &format!(
                "confirm-completion --draft-version {version} --direction=TEXT --risk-confirmation Fine"
            ),
            text,
        );
    };
    record("confirm-subject --subject=TEXT --question=TEXT", text);
    shop.ok("discussion research");
    shop.ok("discussion answer --question Q-0001 --option 2");
    for number in 0..=more {
        let own = if number == 0 { text.into() } else { numbered(number) };
        record("add-requirement --text=TEXT --applies-to '@team_[a]'", &own);
        record("add-scope --kind in-scope --text=TEXT", &own);
        record("add-scope --kind excluded --text=TEXT", &numbered(number + 100));
        record("decide --text=TEXT", &own);
    }
    publish();
    record("reopen --reason=TEXT", text);
    publish();
    shop
}

#[test]
fn a_model_written_discussion_fits_two_screens_with_every_requirement_whole() {
    let shop = model_written::shop();
    shop.ok("prepare limits --task-type discussion --discussion-start Discard --editor ed");
    for line in [
        "confirm-subject --subject 'Discard or rename' --question 'How?'",
        "research",
        "answer --question Q-0001 --accept-recommendation",
        "answer --question Q-0002 --option 1",
        "answer --question Q-0003 --option 2",
        "propose",
        "accept",
        "answer --question Q-0004 --defer",
    ] {
        shop.ok(&format!("discussion {line}"));
    }
    shop.publish();
    let (html, length) = (parsed(&shop), markdown(&shop).chars().count());
    assert!(length <= 8_000, "{length} characters");
    assert_has(&html, &["<h2>Discard or rename</h2>", "the <code>discuss</code> picker"]);
    let text = shown(&html);
    assert_has(
        &text,
        &[
            "Direction: A token bucket",
            "Revision 1 of shop:main:limits, confirmed by tester on",
            "Deferred: ",
            "Against the recommendation, which was: No, only one that was never published",
            "(accepted recommendation)",
            "ed-editor wrote all of the requirements and scope entries, as accepted by the user.",
            "Left out: how to verify each requirement, the research (16 findings)",
            "okstra discussion report shop:main:limits writes the whole report.",
        ],
    );
    let revision = shop.ok("discussion revision-show");
    for item in
        ["requirements", "scope", "alternatives"].iter().flat_map(|key| revision[key].as_array().unwrap())
    {
        let statement = item["text"].as_str().unwrap().split(" — verify:").next().unwrap();
        assert_has(&text, &[&statement.replace('`', "")]);
    }
}

#[test]
fn no_text_becomes_markup_a_mention_or_a_link() {
    let plain = structure(&parsed(&with_text_everywhere("Plain", 0)));
    let live = Regex::new(LIVE).unwrap();
    for text in HOSTILE {
        let html = parsed(&with_text_everywhere(text, 0));
        assert_eq!(structure(&html), plain, "{html}");
        assert!(!live.is_match(&shown(&without("<code>[^<]*</code>", &html))), "{html}");
        let on_one_line = text.split_whitespace().collect::<Vec<_>>().join(" ");
        assert_eq!(shown(&html).matches(&on_one_line).count(), 16, "{html}");
    }
}

#[test]
fn code_stays_code_beside_stray_backticks_and_escapes_are_spelled_out() {
    let shop = Shop::drafted();
    let cases = [
        ("Call `a|<b>` now", "Call <code>a|&lt;b&gt;</code> now"),
        ("@bob`x`@eve", "<code>@bobx@eve</code>"),
        ("``a`b`` and ` @bob", "<code>a`b</code> and ` <code>@bob</code>"),
        ("@a`b <i>", "<code>@a`b</code> &lt;i&gt;"),
        ("\\`<i>` @bob", "\\<code>&lt;i&gt;</code> <code>@bob</code>"),
        ("```\n<i>\n@bob\n```", "<code>&lt;i&gt; @bob</code>"),
        ("\u{1b}[2J \u{202e}", "\\u{1b}[2J \\u{202e}"),
    ];
    for (text, _) in cases {
        shop.ok(&format!("discussion add-scope --kind excluded --text {}", shlex::try_quote(text).unwrap()));
    }
    let html = parsed(&shop);
    for (_, expected) in cases {
        assert_has(&html, &[&format!("<li>{expected}</li>")]);
    }
}

#[test]
fn a_huge_discussion_stays_far_below_githubs_limit_and_says_what_is_cut() {
    // Every character of this needs a backslash or a pair of backticks.
    let shop = with_text_everywhere(&"$ <*> ".repeat(400), 11);
    assert!(markdown(&shop).len() < GITHUBS_LIMIT / 4);
    let html = parsed(&shop);
    let cuts = Regex::new(r"… and \d+ more").unwrap();
    let counts: BTreeSet<_> = cuts.find_iter(&html).map(|it| it.as_str()).collect();
    assert_eq!(counts, ["… and 7 more", "… and 8 more"].into());
    assert_has(&shown(&html), &["<*> …", "Against the recommendation", "the rest of whatever ends in \"…\""]);
}

#[test]
fn a_draft_says_that_it_is_one_from_its_first_record_on() {
    let shop = Shop::new();
    shop.ok("prepare limits --task-type discussion --discussion-start Limit --worker scout");
    assert_has(&shown(&parsed(&shop)), &["This is a draft of shop:main:limits. Nobody has confirmed it"]);

    let shop = Shop::linked();
    shop.ok("discussion reopen --reason 'Too slow'");
    assert_has(
        &shown(&parsed(&shop)),
        &["This is a draft", "Former direction: A token bucket", "because: Too slow"],
    );
}

#[test]
fn it_goes_to_stdout_to_a_file_or_into_the_json() {
    let shop = Shop::linked();
    shop.commit();
    let text = markdown(&shop);
    let beside_the_records = RECORDS.replace("records.jsonl", "report.md");
    for (flags, path) in [("", json!(beside_the_records)), ("--output -", Value::Null)] {
        let answer = shop.ok(&format!("{MARKDOWN} {flags}"));
        assert_eq!(
            [&answer["taskKey"], &answer["path"], &answer["text"]],
            [&json!(KEY), &path, &json!(text)]
        );
        assert_eq!(answer["discussion"]["outcome"], "revision");
    }
    assert_eq!(shop.read(&beside_the_records), text);
    assert_eq!(shop.git("status --porcelain"), "");

    assert_eq!(shop.ok(&format!("{MARKDOWN} --output out/pr.md"))["path"], "out/pr.md");
    assert_eq!(shop.read("out/pr.md"), text);
    assert_has(&shop.run(&format!("{MARKDOWN} --output out")).stderr, &["Cannot write"]);
    for file in [RECORDS, ".okstra/briefs/main/limits-api.md"] {
        let before = shop.read(file);
        assert_eq!(shop.refused(&format!("{MARKDOWN} --output {file}")), "invalid-output");
        assert_eq!(shop.refused(&format!("discussion report --output {file}")), "invalid-output");
        assert_eq!(shop.read(file), before);
    }
    shop.run("discussion report --format pdf").exits(2);
}
