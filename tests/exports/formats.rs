//! What each format's own tools make of an export.

use serde_json::json;

use crate::support::*;
use crate::{export, node, openspec, published};

const MARKUP: &str = "# x\n## Why\n### Requirement: y\n```\n<!-- okstra-pin {} -->\n</script> ![i](u) [NEEDS CLARIFICATION: z] <!--";

/// Every text that an export quotes tries to be markup, and two requirements begin alike.
pub fn awkward() -> Shop {
    let shop = Shop::drafted();
    shop.worker("a", &[("research", prints(&json!({"findings": [finding(MARKUP, "not in the file")]})))]);
    let (markup, long) = (shlex::try_quote(MARKUP).unwrap(), "😀".repeat(900));
    for line in [
        format!("confirm-subject --subject {markup}{long} --question {long}"),
        format!("add-material --kind alternative --text {markup}"),
        "research".into(),
        format!("add-requirement --text {markup} --verify {markup}"),
        "add-requirement --text '분당 요청은 100개로 제한한다' --applies-to 결제".into(),
        format!("add-requirement --text {long}1"),
        format!("add-requirement --text {long}2"),
        format!("add-scope --kind excluded --text {markup}"),
        format!("decide --text {markup}"),
        format!("ask --text {markup}"),
        format!("answer --question Q-1 --text {markup}"),
        "ask --text 'How large is a burst?'".into(),
        "answer --question Q-2 --defer".into(),
    ] {
        shop.ok(&format!("discussion {line}"));
    }
    shop.ok(&shop.confirmation().replace("'A token bucket'", &markup));
    shop
}

/// Validates the change, archives it, and validates the specs that this gives.
#[track_caller]
fn archive(shop: &Shop, paths: &[String]) {
    let name = paths[0].split('/').nth(2).unwrap();
    let report = openspec(shop, &format!("validate {name} --strict --json --no-interactive")).exits(0).json();
    assert_eq!(report["items"][0]["valid"], true);
    let archived = openspec(shop, &format!("archive {name} --yes")).exits(0);
    assert!(!archived.stdout.contains("Why section"), "{}", archived.stdout);
    assert!(!shop.root.join(&paths[0]).exists(), "{}", archived.stdout);
    openspec(shop, "validate --specs --strict --no-interactive").exits(0);
}

fn headings(text: &str) -> Vec<&str> {
    text.lines().filter(|line| line.starts_with('#')).collect()
}

#[test]
fn openspec_archives_a_change_and_the_one_that_revises_it() {
    let shop = published();
    let paths = export(&shop, "--format openspec --follow-up api");
    assert_eq!(paths[1], "openspec/changes/limits-api/specs/limits-api/spec.md");
    let digest = shop.ok("discussion revisions")["revisions"][0]["contentDigest"].take();
    assert_has(&shop.read(&paths[0]), &["revision-001", digest.as_str().unwrap(), "N-0001", "N-0003"]);
    assert!(!shop.read(&paths[1]).contains("N-0002"));
    archive(&shop, &paths);
    assert_eq!(shop.ok("discussion links")["links"][0]["state"], "current");

    shop.lower_the_limit();
    shop.run("discussion check").exits(1);
    archive(&shop, &export(&shop, "--format openspec --follow-up api"));
    let spec = shop.read("openspec/specs/limits-api/spec.md");
    assert_has(&spec, &["Allow 60 requests", "one more gets 429", "internal callers"]);
    assert!(!spec.contains("Allow 100"), "{spec}");
    shop.ok("discussion check");
}

#[test]
fn openspec_takes_markup_korean_and_long_texts_as_text() {
    let shop = awkward();
    let paths = export(&shop, "--format openspec --follow-up 결제");
    assert_eq!(
        headings(&shop.read(&paths[0])),
        ["## Why", "## What Changes", "## Capabilities", "### New Capabilities", "## Impact"]
    );
    let name = paths[0].split('/').nth(2).unwrap();
    assert!(name.starts_with("limits-gyeolje-"), "{name}");
    assert_eq!(
        openspec(&shop, &format!("show {name} --json --deltas-only")).exits(0).json()["deltaCount"],
        5
    );
    archive(&shop, &paths);
    shop.ok("discussion check");
}

#[test]
fn the_openspec_validator_does_refuse_a_wrong_change() {
    let shop = published();
    let spec = &export(&shop, "--format openspec")[1];
    shop.write(spec, shop.read(spec).replace("SHALL", "may"));
    assert_has(
        &openspec(&shop, "validate limits --strict --json --no-interactive").exits(1).stdout,
        &["SHALL"],
    );
}

#[test]
fn a_spec_kit_specification_has_its_headings_and_three_markers_at_most() {
    let shop = awkward();
    shop.write("specs/007-older/spec.md", "# Older\n");
    assert_eq!(export(&shop, "--format speckit"), ["specs/008-limits/spec.md"]);
    let spec = shop.read("specs/008-limits/spec.md");
    assert!(spec.starts_with("# Feature Specification: "));
    assert_eq!(
        headings(&spec).into_iter().filter(|line| line.starts_with("## ")).collect::<Vec<_>>(),
        [
            "## User Scenarios & Testing",
            "## Requirements",
            "## Success Criteria",
            "## Assumptions",
            "## Clarifications"
        ]
    );
    assert_has(
        &spec,
        &["**FR-001**: Allow 100 requests a minute (N-0001)", "**SC-001**: one more gets 429", "**FR-007**"],
    );
    assert_has(&spec, &["[NEEDS CLARIFICATION: Answer Q-0002", "- How is N-0007 observed?", "\\</script>"]);
    assert_eq!(spec.matches("[NEEDS CLARIFICATION").count(), 3);
}

#[test]
fn markdownlint_finds_the_headings_of_madr() {
    let required = [
        "?",
        "## Context and Problem Statement",
        "## Considered Options",
        "## Decision Outcome",
        "## More Information",
    ];
    for (shop, expected) in [(published(), "records no alternative"), (awkward(), "Unverified (Q-0002)")] {
        shop.write("docs/decisions/0011-older.md", "# Older\n");
        shop.write(
            "lint.json",
            json!({"default": false, "MD043": {"headings": required}, "MD033": true}).to_string(),
        );
        let lint = |path: &str| {
            node(&shop, "markdownlint-cli/markdownlint.js", &format!("--config lint.json {path}"))
        };
        let path = &export(&shop, "--format madr")[0];
        assert!(path.starts_with("docs/decisions/0012-"), "{path}");
        assert_has(&shop.read(path), &["status: accepted", "N-0001", "N-0002", "N-0003", expected]);
        lint(path).exits(0);
        assert_has(&lint("docs/decisions/0011-older.md").exits(1).stderr, &["MD043"]);
    }
}
