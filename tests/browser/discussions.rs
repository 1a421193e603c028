//! Discussions to look at, held through the real binary with scripted workers.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::model_written;
use crate::release::Release;
use crate::support::{Shop, prints};

/// Markup that would run, load or close something, then a word that cannot be broken.
pub fn hostile_text() -> String {
    let markup = r#"</title></style></script><script>window.ran=1</script><img src=missing.png onerror="window.ran=1">"#;
    format!(
        "{markup}\"'><!-- {{{{ 7*7 }}}} `</code><img src=missing.png>` &amp; \u{202e}{}",
        "한w".repeat(40)
    )
}

pub fn page_of(shop: &Shop) -> PathBuf {
    shop.root.join(shop.ok("discussion report limits")["path"].as_str().unwrap())
}

fn cite(path: &str, line: u32, quote: &str) -> Value {
    json!([{"path": path, "line": line, "quote": quote}])
}

fn verdict(finding: &str, verdict: &str, reason: &str, evidence: Value) -> Value {
    json!({"finding": finding, "verdict": verdict, "reason": reason, "evidence": evidence})
}

fn analyser(shop: &Shop, name: &str, research: Value, verdicts: &[Value]) {
    shop.worker(name, &[("research", prints(&research)), ("verify", prints(&json!({"verdicts": verdicts})))]);
}

pub fn record(shop: &Shop, lines: &[&str]) {
    for line in lines {
        shop.ok(&format!("discussion {line}"));
    }
}

pub fn publish(shop: &Shop, direction: &str, risks: &str) {
    let version = &shop.ok("discussion status")["draftVersion"];
    let flags = shlex::try_join(["--direction", direction, "--risk-confirmation", risks]).unwrap();
    shop.ok(&format!("discussion confirm-completion --draft-version {version} {flags}"));
}

/// A draft after the research of three analysers, with claims that stand and fall, and three open questions.
pub fn researched() -> Shop {
    let shop = Shop::new();
    std::fs::write(shop.outside.path().join(".gitconfig"), "").unwrap();
    shop.write(
        "src/app.py",
        "counts = {}\napp.use(limit_by_address)\napp.mount('/hooks', webhooks, middleware=[])\n",
    );
    let shared = json!({"summary": "Every client shares one limit, set by a constant", "evidence": cite("src/limit.py", 1, "LIMIT = 100")});
    let unguarded = cite("src/app.py", 3, "app.mount('/hooks', webhooks, middleware=[])");
    let alpha = json!({
        "findings": [
            shared,
            {"summary": "Every route passes through the limiter", "evidence": cite("src/app.py", 2, "app.use(limit_by_address)")},
        ],
        "questions": [
            {"text": "What identifies a client?", "options": ["Its API key", "Its address"], "recommended": "Its API key"},
            {"text": "May a client burst above its limit?", "options": ["Yes", "No"]},
        ],
    });
    let beta = json!({
        "findings": [
            shared,
            {"summary": "Counts live in each process, so four replicas allow four times the limit", "evidence": cite("src/app.py", 9, "counts = {}")},
        ],
        "questions": [{"text": "Do partners have a contractual rate?"}],
    });
    let gamma = json!({"findings": [
        {"summary": "The gateway already limits by API key", "evidence": cite("src/app.py", 1, "limit_by_key")},
    ]});
    let in_process =
        verdict("F-003", "agree", "The dictionary is a module global.", cite("src/app.py", 1, "counts = {}"));
    let by_address = verdict(
        "F-004",
        "disagree",
        "The only limiter goes by address.",
        cite("src/app.py", 2, "app.use(limit_by_address)"),
    );
    let bypass = verdict("F-002", "disagree", "Webhooks are mounted without middleware.", unguarded);
    let installed = verdict("F-002", "agree", "The limiter is installed on the whole app.", json!([]));
    let unsure =
        verdict("F-003", "unverifiable", "The number of replicas is not in the repository.", json!([]));
    analyser(&shop, "alpha", alpha, &[in_process, by_address.clone()]);
    analyser(&shop, "beta", beta, &[bypass, by_address]);
    analyser(&shop, "gamma", gamma, &[installed, unsure]);
    shop.ok("prepare limits --task-type discussion --discussion-start 'One client can slow the API for all' --worker alpha --worker beta --worker gamma");
    record(
        &shop,
        &[
            "confirm-subject --subject 'Rate limits for the public API' --question 'How do we keep one client from slowing down the others?'",
            "research",
        ],
    );
    shop
}

/// That discussion in its second revision, which affects one of two follow-ups.
pub fn realistic() -> (Shop, PathBuf) {
    let shop = researched();
    record(
        &shop,
        &[
            "answer --question Q-0001 --accept-recommendation",
            "answer --question Q-0002 --defer",
            "answer --question Q-0003 --text 'Briefly, so that a page load never fails'",
            "decide --text 'Announce the limit two weeks before enforcing it'",
            "add-requirement --text 'Allow each API key 100 requests a minute' --verify 'request 101 gets 429' --applies-to api",
            "add-requirement --text 'Share the counts among all replicas' --verify 'two replicas allow no more than one' --applies-to api",
            "add-requirement --text 'Document the 429 reply and Retry-After' --verify 'the API reference shows both' --applies-to docs",
            "add-requirement --text 'Leave internal callers unlimited'",
            "add-scope --kind in-scope --text 'The public REST API'",
            "add-scope --kind excluded --text 'Paid tiers and billing'",
        ],
    );
    let (direction, risks) = (
        "A token bucket for each API key, kept in Redis and checked in the middleware.",
        "Webhooks may stay unlimited for now.",
    );
    publish(&shop, direction, risks);
    record(
        &shop,
        &[
            "follow-up-brief --follow-up api",
            "follow-up-brief --follow-up docs",
            "reopen --reason 'The database saturates at 80 requests a minute'",
            "withdraw --item N-0001 --reason 'The load test failed at 100'",
            "add-requirement --text 'Allow each API key 60 requests a minute' --verify 'request 61 gets 429' --applies-to api",
        ],
    );
    publish(&shop, direction, risks);
    let page = page_of(&shop);
    (shop, page)
}

/// What a model wrote as three analysers and as the editor. The third answer goes against the recommendation.
pub fn model_written() -> (Shop, PathBuf) {
    let shop = model_written::shop();
    shop.ok("prepare limits --task-type discussion --discussion-start 'A mistyped discussion stays for ever' --editor ed");
    record(
        &shop,
        &[
            "confirm-subject --subject 'Discard or rename a discussion' --question 'What should change, and what should not?'",
            "research",
            "answer --question Q-0001 --option 1",
            "answer --question Q-0002 --option 1",
            "answer --question Q-0003 --option 2",
            "propose",
            "accept",
            "answer --question Q-0004 --defer",
        ],
    );
    publish(&shop, model_written::reply("draft")["direction"].as_str().unwrap(), "The open points can wait.");
    record(&shop, &["follow-up-brief --follow-up discard", "follow-up-brief --follow-up rename"]);
    let page = page_of(&shop);
    (shop, page)
}

/// The third revision of a discussion that the first release held, in format 1.
pub fn of_the_first_release() -> (Shop, PathBuf) {
    let mut shops = Release::all().into_iter().map(|release| release.open());
    let shop = shops.find(|shop| shop.ok("discussion revision-show limits")["format"] == 1).unwrap();
    let page = page_of(&shop);
    (shop, page)
}

/// Five analysers with long names, and the hostile text in every place that a user or a worker can write.
pub fn hostile() -> (Shop, PathBuf) {
    let (shop, text) = (Shop::new(), hostile_text());
    let quoted = shlex::try_quote(&text).unwrap();
    let evidence = json!([{"path": text, "line": 1, "quote": text}, {"url": "https://example.invalid/\"><img>", "quote": text}]);
    let research = json!({"findings": [{"summary": text, "evidence": evidence}], "questions": [{"text": text, "options": [text, "No"]}]});
    let objection = [verdict("F-001", "disagree", &text, evidence)];
    let mut flags = String::from("--report-writer writer");
    for number in 0..5 {
        let name = format!("a-worker-with-a-long-name-{number}");
        analyser(
            &shop,
            &name,
            if number == 0 { research.clone() } else { json!({"findings": []}) },
            &objection,
        );
        flags += &format!(" --worker {name}");
    }
    shop.worker("writer", &[("report", format!("printf %s {quoted}"))]);
    shop.ok(&format!("prepare limits --task-type discussion --discussion-start {quoted} {flags}"));
    let hostile =
        |lines: &[&str]| lines.iter().for_each(|line| record(&shop, &[&line.replace("TEXT", &quoted)]));
    hostile(&[
        "confirm-subject --subject TEXT --question TEXT",
        "research",
        "answer --question Q-0001 --text TEXT",
        "decide --text TEXT",
        "add-material --kind evidence --text TEXT",
        "add-requirement --text TEXT --verify TEXT --applies-to \"a'&amp;\"",
        "add-scope --kind in-scope --text TEXT",
        "add-scope --kind excluded --text TEXT",
    ]);
    publish(&shop, "First", &text);
    hostile(&[
        "follow-up-brief --follow-up \"a'&amp;\"",
        "reopen --reason TEXT",
        "withdraw --item N-0001 --reason TEXT",
        "add-requirement --text TEXT",
        "retire --follow-up \"a'&amp;\" --reason TEXT",
    ]);
    publish(&shop, &text, &text);
    shop.ok("report finalize");
    let page = page_of(&shop);
    (shop, page)
}
