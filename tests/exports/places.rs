//! Which folder an export goes to, what it is called there, and how it is found after a move.

use std::fs;

use serde_json::json;

use crate::support::*;
use crate::{FORMATS, export, openspec, published, states};

/// Where an export goes in a project that has only these files beside its source.
fn place_among(shop: &Shop, format: &str, files: &[(&str, &str)]) -> String {
    files.iter().for_each(|(path, text)| shop.write(path, text));
    let place = export(shop, &format!("--format {format}")).remove(0);
    shop.ok("discussion check");
    shop.git("clean -q -f -d");
    place
}

fn committed() -> Shop {
    let shop = published();
    shop.commit();
    shop
}

#[test]
fn an_export_joins_the_series_that_the_project_has() {
    let shop = committed();
    let day = shop.ok("discussion revisions")["revisions"][0]["at"].as_str().unwrap()[..10].to_string();
    for (format, existing, expected) in [
        ("madr", "docs/adr/0007-a.md", "docs/adr/0008-rate-limits.md"),
        ("madr", "doc/architecture/decisions/01-a.md", "doc/architecture/decisions/02-rate-limits.md"),
        ("madr", "Documentation/ADRs/ADR-012-a.md", "Documentation/ADRs/ADR-013-rate-limits.md"),
        (
            "madr",
            "docs/architecture-decisions/adr009-a.md",
            "docs/architecture-decisions/adr010-rate-limits.md",
        ),
        ("madr", "adr/2020-09-24-a.md", &format!("adr/{day}-rate-limits.md")),
        ("madr", "docs/adr/README.md", "docs/adr/0001-rate-limits.md"),
        (
            "madr",
            "docs/decisions/0001-a.md docs/adr/001-a.md docs/adr/002-b.md",
            "docs/adr/003-rate-limits.md",
        ),
        ("madr", "decisions/engine.py tests/data/adr/0001-a.md", "docs/decisions/0001-rate-limits.md"),
        ("speckit", "docs/specs/0041-a/spec.md specs/openapi.yaml", "docs/specs/0042-limits/spec.md"),
        ("madr", "docs/decisions/2023/a.md docs/decisions/2024/b.md", "docs/decisions/0001-rate-limits.md"),
        ("speckit", "specs/001-a/spec.md specs/002-upgrade-next.js/spec.md", "specs/003-limits/spec.md"),
        ("speckit", ".specify/specs/002-a/spec.md", ".specify/specs/003-limits/spec.md"),
        ("speckit", "spec/models/user_spec.rb specs/RFC-7807.txt", "specs/001-limits/spec.md"),
        ("openspec", "docs/openspec/config.yaml", "docs/openspec/changes/limits/proposal.md"),
        ("openspec", "docs/openspec/config.yaml openspec/config.yaml", "openspec/changes/limits/proposal.md"),
    ] {
        let files: Vec<_> = existing.split(' ').map(|path| (path, "Older\n")).collect();
        assert_eq!(place_among(&shop, format, &files), expected, "{existing}");
    }
}

#[test]
fn the_settings_of_a_decision_tool_name_the_folder() {
    let shop = committed();
    let log4brains = "project:\n  packages:\n    - name: web\n      adrFolder: ./web/adr\n  adrFolder: ./notes/log # Ours\n";
    for settings in [
        (".adr-dir", "\u{feff}./notes/log/\r\n"),
        (".log4brains.yml", log4brains),
        (".adr.json", r#"{"language": "en", "path": "notes/log/"}"#),
    ] {
        let files = [settings, ("docs/adr/0007-a.md", "Older"), ("notes/log/0002-a.md", "Older")];
        assert_eq!(place_among(&shop, "madr", &files), "notes/log/0003-rate-limits.md");
    }
}

#[test]
fn a_name_that_a_series_without_numbers_has_already_is_not_taken() {
    let place =
        place_among(&committed(), "madr", &[("adr/rate-limits.md", "Older"), ("adr/logs.md", "Older")]);
    assert!(place.starts_with("adr/rate-limits-"), "{place}");
}

#[test]
fn output_chooses_the_folder_and_later_exports_stay_there() {
    let expected =
        ["plans/next/limits/proposal.md", "plans/next/001-limits/spec.md", "plans/next/0001-rate-limits.md"];
    for (format, expected) in FORMATS.into_iter().zip(expected) {
        let shop = published();
        let first = export(&shop, &format!("--format {format}")).remove(0);
        let mut from_below =
            shop.command(&format!("discussion export --format {format} --output ../plans/next/ --json"));
        let moved =
            Ran::from(from_below.current_dir(shop.root.join("src")).output().unwrap()).exits(0).json();
        assert_eq!([&moved["paths"][0], &moved["leftBehind"]], [expected, &first]);

        let absolute = shop.root.join("plans/next");
        let again = shop.ok(&format!("discussion export --format {format} --output {}", absolute.display()));
        assert_eq!(again["created"], false);
        shop.lower_the_limit();
        shop.ok(&format!("discussion apply --format {format} --choice adopt"));
        assert_has(&shop.read(expected), &["Allow 60"]);
        assert_has(&shop.read(&first), &["Allow 100"]);
    }
}

#[test]
fn a_folder_that_is_not_of_the_projects_source_is_refused() {
    let shop = committed();
    for folder in ["../elsewhere", "new/../../elsewhere", ".git/hooks", ".okstra/briefs"] {
        assert_eq!(
            shop.refused(&format!("discussion export --format madr --output {folder}")),
            "invalid-output"
        );
        shop.write(".adr-dir", folder);
        assert_has(&shop.run("discussion export --format madr").exits(1).stderr, &[".adr-dir", "--output"]);
    }
    assert_eq!(shop.git("status --porcelain"), "?? .adr-dir\n");
    assert!(!shop.root.with_file_name("elsewhere").exists());
}

#[test]
fn exports_that_were_moved_anywhere_are_tracked_and_written_there() {
    let shop = published();
    FORMATS.iter().for_each(|format| drop(export(&shop, &format!("--format {format}"))));
    shop.commit();
    fs::create_dir_all(shop.root.join("handbook/2026/plans")).unwrap();
    shop.git("mv openspec handbook/openspec");
    shop.git("mv specs/001-limits handbook/2026/plans/limits");
    shop.git("mv docs/decisions/0001-rate-limits.md handbook/ADR-7.md");
    let moved = [
        "handbook/openspec/changes/limits/proposal.md",
        "handbook/2026/plans/limits/spec.md",
        "handbook/ADR-7.md",
    ];
    assert_eq!(states(&shop), json!(["current", "current", "current"]));
    shop.lower_the_limit();
    for (format, moved) in FORMATS.iter().zip(moved) {
        assert_has(&shop.run("discussion check").exits(1).stdout, &[moved]);
        assert_eq!(export(&shop, &format!("--format {format}"))[0], moved);
    }
    shop.ok("discussion check");
}

#[test]
fn a_copy_or_an_export_of_another_format_does_not_stand_in_for_a_deleted_one() {
    let shop = published();
    let paths = FORMATS.map(|format| export(&shop, &format!("--format {format}")).remove(0));
    shop.write("node_modules/shop/decision.md", shop.read(&paths[2]));
    paths[1..].iter().for_each(|path| fs::remove_file(shop.root.join(path)).unwrap());
    assert_eq!(states(&shop), json!(["current", "unknown", "unknown"]));
    openspec(&shop, "archive limits --yes").exits(0);
    assert_eq!(states(&shop), json!(["current", "unknown", "unknown"]));
}

fn with_labels(labels: &[&str]) -> Shop {
    let shop = Shop::drafted();
    for label in labels {
        shop.ok(&format!("discussion add-requirement --text 'Limit {label}' --applies-to {label}"));
    }
    shop.publish();
    shop
}

#[test]
fn a_label_with_accents_gives_a_readable_ascii_name() {
    let shop = with_labels(&["anhänge", "anhange", "Größe-đơn"]);
    let place = |format: &str, label: &str| {
        export(&shop, &format!("--format {format} --follow-up {label}")).remove(0)
    };
    assert_eq!(place("openspec", "anhänge"), "openspec/changes/limits-anhange/proposal.md");
    assert_eq!(place("speckit", "anha\u{308}nge"), "specs/001-limits-anhange/spec.md");
    assert_eq!(place("madr", "anhänge"), "docs/decisions/0001-rate-limits-anhange.md");
    assert_eq!(place("madr", "Größe-đơn"), "docs/decisions/0002-rate-limits-grosse-don.md");
    assert!(place("openspec", "anhange").starts_with("openspec/changes/limits-anhange-"));
    shop.ok("discussion check");
}

#[test]
fn an_export_keeps_the_name_with_accents_that_it_was_recorded_under() {
    let (shop, flags) = (with_labels(&["anhänge"]), "--format madr --follow-up anhänge");
    let old_name = "docs/decisions/0001-rate-limits-anhänge.md";
    fs::rename(shop.root.join(&export(&shop, flags)[0]), shop.root.join(old_name)).unwrap();
    assert_eq!(shop.ok(&format!("discussion export {flags}"))["created"], true);
    shop.lower_the_limit();
    assert_eq!(export(&shop, flags), [old_name]);
    assert_eq!(shop.files("docs").len(), 1);
}

#[test]
fn an_export_that_git_ignores_is_warned_of() {
    let shop = committed();
    shop.write(".gitignore", "gen/\n");
    assert_eq!(shop.run("discussion export --format madr").exits(0).stderr, "");
    let warning = shop.run("discussion export --format speckit --output docs/gen").exits(0).stderr;
    assert!(warning.contains("the rule gen/ at .gitignore:1"), "{warning}");
}
