//! `task report`. How its page looks is tested in `tests/browser/`.

use regex_lite::Regex;
use serde_json::{Value, json};

use super::gfm::{self, GITHUBS_LIMIT, HOSTILE, LIVE, shown, structure, without};
use crate::builders::{RUN_TESTS, gives_up, honest_work, part, stage_row, unmet};
use crate::eventful;
use crate::planners::{LOG, TASK_FOLDER, discovery};
use crate::support::{Shop, assert_has, prints};

fn report(shop: &Shop, task: &str, format: &str) -> String {
    shop.run(&format!("task report {task} --format {format} --output -")).exits(0).stdout
}

fn parsed(shop: &Shop, task: &str) -> String {
    gfm::parsed(shop, &report(shop, task, "markdown"))
}

fn on_one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// What a reader sees of each format, with single spaces.
fn both(shop: &Shop, task: &str) -> [String; 2] {
    let page = without("(?s)<head>.*</head>", &report(shop, task, "html")).replace("&#39;", "'");
    [page, parsed(shop, task)].map(|html| on_one_line(&shown(&html)))
}

#[track_caller]
fn assert_both_have(shop: &Shop, task: &str, expected: &[&str]) {
    both(shop, task).iter().for_each(|text| assert_has(text, expected));
}

/// The cells of the Markdown's table, without its head.
fn table(html: &str) -> Vec<Vec<String>> {
    let cell = Regex::new("<td>(.*)</td>").unwrap();
    html.split("<tr>").skip(2).map(|row| cell.captures_iter(row).map(|it| shown(&it[1])).collect()).collect()
}

fn short(commit: &Value) -> &str {
    &commit.as_str().unwrap()[..10]
}

#[test]
fn each_requirement_has_its_stage_commit_proof_before_and_after_and_verdict() {
    let mut stages = [part(1, &[]), part(2, &[1])];
    stages[1]["covers"] = json!(["N-0003"]);
    let shop = Shop::accepted(&stages);
    let status = shop.ok("task status limits-api");
    let [first, second] = [1, 2].map(|id| short(&stage_row(&status, id)["commit"]));
    assert_eq!(
        table(&parsed(&shop, "limits-api")),
        [
            ["N-0001: Allow 100 requests a minute", "1", first, "failed", "passed", "met"],
            ["N-0003: Leave internal callers unlimited", "1", first, "failed", "passed", "met"],
            ["N-0003", "2", second, "failed", "passed", ""],
        ]
    );
    let lead = format!("2 of 2 requirements shown to be met by {}.", short(&status["head"]));
    let expected =
        [&lead, "src/limit.py:1", "The user named these commands.", "okstra task handoff", "Revert it"];
    assert_both_have(&shop, "limits-api", &expected);
    assert!(!both(&shop, "limits-api").concat().contains("exception"));
    assert_eq!(shop.ok("task report limits-api")["verdict"], "accepted");
}

#[test]
fn it_works_at_every_stop_and_records_nothing() {
    let shop = Shop::ready_to_build(&[part(1, &[])]);
    assert_eq!(shop.refused("task report limits-api"), "not-started");
    assert!(!shop.root.join(TASK_FOLDER).exists());
    let assert_says = |expected: &[&str]| {
        let log = shop.read(LOG);
        assert_both_have(&shop, "limits-api", expected);
        assert_eq!(shop.read(LOG), log);
    };
    shop.ok("run limits-api");
    assert_says(&[
        "No verdict yet",
        "The task has no current plan.",
        "Allow 100 requests",
        "--accept-checks",
    ]);
    shop.ok("run limits-api --accept-checks");
    assert_says(&[
        "A plan of 1 stage is written, and not approved.",
        "were proposed, and the user accepted them",
    ]);
    shop.ok("plan approve limits-api");
    assert_says(&["0 of 1 stage done."]);

    shop.executes(1, &[&gives_up("The gateway is missing"), &honest_work()]);
    shop.ok("run limits-api");
    assert_says(&[
        "Blocked",
        "In the way Stage 1 is blocked at the gate executor.",
        "The gateway is missing",
    ]);
    shop.ok("task resolve limits-api --choice retry");
    shop.one_reviews("b", None, &[unmet("N-0003", "Internal callers are counted too")]);
    shop.ok("run limits-api");
    assert_says(&[
        "Rejected",
        "1 of 2 requirements",
        "In the way N-0003 is not shown to be met. b-analyser: Internal",
    ]);
    shop.ok("task waive limits-api --requirement N-0003 --reason 'I tried it'");
    shop.ok("task handoff limits-api --action keep");
    assert_says(&[
        "Accepted, with exceptions",
        ", and 1 waived.",
        "was kept on the local branch feature/limits-api",
    ]);
}

#[test]
fn a_verdict_is_not_shown_for_a_branch_that_has_moved_since() {
    let shop = Shop::accepted(&[part(1, &[])]);
    let moved = shop.git("commit-tree -p feature/limits-api -m more main^{tree}");
    shop.git(&format!("update-ref refs/heads/feature/limits-api {moved}"));
    assert_eq!(shop.ok("task report limits-api")["verdict"], Value::Null);
    assert_both_have(&shop, "limits-api", &["No verdict yet", "does not count now"]);
    assert!(table(&parsed(&shop, "limits-api")).iter().all(|row| row[5] == "–"));
}

#[test]
fn it_has_the_failed_gates_the_users_exceptions_the_hand_offs_the_fixes_and_the_reviews() {
    let shop = eventful::shop(&eventful::ordinary);
    assert_both_have(
        &shop,
        eventful::TASK,
        &[
            "Accepted, with exceptions",
            "The requirement N-0002 is waived.",
            "Reason: I tried it on staging",
            "The defect D-0001 is waived.",
            "Stage 1 of an earlier plan was allowed past the gate out-of-plan.",
            "notes on limits",
            "Reason: The notes belong to the change",
            "Kim Lee",
            "Stage 2 of an earlier plan has no proof. Reason: It needs the staging network",
            "may change tests that existed. Reason: The old test counts every caller",
            "proof-after",
            "was kept on the local branch",
            "FC-0001",
            "A restart forgets the count",
            "Reviews of branches",
            "mine/xcounter",
            "Nothing reads the counts",
        ],
    );
    let [page, _] = both(&shop, eventful::TASK);
    assert_has(&page, &["expected 429, and got 200", "For each key", "Nothing counts", "A token bucket"]);
    // The waivers came later, and the timeline tells the verdict as it was.
    assert!(Regex::new("Ended verification v1 of [0-9a-f]{10}: rejected").unwrap().is_match(&page), "{page}");
}

#[test]
fn the_consent_to_no_checks_and_to_no_sandbox_is_shown_in_every_clone() {
    let shop = Shop::ready_to_build(&[part(1, &[])]);
    shop.ok("run limits-api --no-checks --no-sandbox");
    assert_both_have(&shop, "limits-api", &["No check runs the project's own tests.", "without a sandbox"]);
    shop.ok("plan approve limits-api");
    assert_eq!(shop.ok("run limits-api")["verdict"], "accepted");
    std::fs::rename(&shop.home, shop.outside.path().join("another-machines-home")).unwrap();
    assert_both_have(&shop, "limits-api", &["ran without a sandbox, with the user's consent."]);
}

#[test]
fn a_task_that_only_reviews_leads_with_its_latest_review() {
    let shop = Shop::ready_to_build(&[]);
    shop.git("switch -q -c mine");
    shop.write("src/counter.py", "COUNTS = {}\n");
    shop.commit_the_source();
    shop.git("switch -q main");
    shop.run("review limits-api --head mine --check 'test ! -e src/counter.py'").exits(1);
    assert_both_have(
        &shop,
        "limits-api",
        &["Rejected", "so no requirement was judged", "test ! -e src/counter.py fails"],
    );
    shop.ok(&format!("review limits-api --head mine --check '{RUN_TESTS}'"));
    assert_both_have(
        &shop,
        "limits-api",
        &["Accepted", "2 of 2 requirements", "Reviews of branches", "mine"],
    );
    assert!(!both(&shop, "limits-api").concat().contains("Next:"));
}

#[test]
fn no_text_becomes_markup_a_mention_a_link_or_another_cell() {
    let plain = parsed(&eventful::shop(&|words| format!("Plain {words}")), eventful::TASK);
    let live = Regex::new(LIVE).unwrap();
    // Each text begins with some of these, where a list's mark would count, and ends in what could undo a quote.
    for text in [HOSTILE[..3].join(" "), HOSTILE[3..].iter().rev().copied().collect::<Vec<_>>().join(" ")] {
        let html = parsed(&eventful::shop(&|words| format!("{text} {words} `a|b` \\| ` \\")), eventful::TASK);
        assert_eq!(structure(&html), structure(&plain), "{html}");
        assert!(!live.is_match(&shown(&without("<code>[^<]*</code>", &html))), "{html}");
        let as_shown = |words: &str| format!("{} {words} a|b \\| ` \\", on_one_line(&text));
        let row = &table(&html)[0];
        assert_eq!(row[0], format!("N-0001: {}", as_shown("Allow each API key 100 requests a minute")));
        assert_eq!(row[3..], ["failed", "passed", "met"]);
        for words in
            ["I tried it on staging", "The notes belong to the change", "A restart forgets the count"]
        {
            assert_has(&shown(&html), &[&as_shown(words)]);
        }
    }
}

#[test]
fn the_markdown_of_a_huge_task_fits_github_and_says_what_is_cut() {
    let shop = Shop::ready_to_build(&[]);
    // Every character of this needs a backslash or a pair of backticks.
    let requirements: Vec<_> =
        (0..100).map(|it| json!({"text": format!("{it} {}", "$ <*> ".repeat(100))})).collect();
    let mut discovery = discovery();
    discovery["requirements"] = requirements.into();
    shop.planner("a", &[("discover", prints(&discovery))]);
    shop.ok("run huge --about 'Do it all' --worker a");
    let markdown = report(&shop, "huge", "markdown");
    assert!(markdown.chars().count() < GITHUBS_LIMIT, "{} characters", markdown.chars().count());
    let rows = table(&gfm::parsed(&shop, &markdown));
    assert!(rows.len() == 100 && rows.iter().all(|row| row[0].ends_with('…')), "{markdown}");
}

#[test]
fn it_goes_beside_the_records_to_a_file_to_stdout_or_into_the_json() {
    let shop = Shop::planned();
    shop.commit();
    for (format, file) in [("html", "report.html"), ("markdown", "report.md")] {
        let (text, line) =
            (report(&shop, "limits-api", format), format!("task report limits-api --format {format}"));
        let beside_the_records = format!("{TASK_FOLDER}/lifecycle/{file}");
        for flags in [String::new(), format!("--output {beside_the_records}")] {
            assert_eq!(shop.ok(&format!("{line} {flags}"))["path"], beside_the_records);
        }
        assert_eq!(shop.read(&beside_the_records), text);
        assert_eq!(shop.git("status --porcelain"), "");

        let elsewhere = shop.outside.path().join("out").join(file);
        shop.ok(&format!("{line} --output {}", elsewhere.display()));
        assert_eq!(std::fs::read_to_string(elsewhere).unwrap(), text);
        let log = shop.read(LOG);
        assert_eq!(shop.refused(&format!("{line} --output {LOG}")), "invalid-output");
        assert_eq!(shop.read(LOG), log);
    }
    let answer = shop.ok("task report limits-api --format markdown --output -");
    assert_eq!(
        (&answer["path"], &answer["text"]),
        (&Value::Null, &json!(report(&shop, "limits-api", "markdown")))
    );
    shop.run("task report limits-api --output - --json").exits(2);
    shop.run("task report limits-api --format pdf").exits(2);
    assert_eq!(shop.refused("task report limits"), "invalid-start");
}

#[test]
fn the_report_names_the_users_own_commit_and_is_markdown_in_a_file_that_is_named_so() {
    let shop = Shop::accepted(&[part(1, &[])]);
    let worktree = shop.ok("task status limits-api")["worktree"].take();
    shop.git(&format!("-C {worktree} commit -q --allow-empty -m Mine"));
    let head = shop.ok("run limits-api")["head"].take();
    for text in both(&shop, "limits-api") {
        assert_has(&text, &["commits that were made outside okstra", &head.as_str().unwrap()[..10]]);
    }
    shop.ok("task report limits-api --output Report.MD");
    assert_eq!(shop.read("Report.MD"), report(&shop, "limits-api", "markdown"));
}
