//! Start inputs as people bring them: templates, wrong paths, and two at once.

use std::collections::BTreeSet;

use serde_json::json;
use unicode_normalization::UnicodeNormalization;

use crate::support::*;

/// Built like the proposals and specifications that projects make from a template.
fn from_a_template() -> String {
    let rows: String =
        (1..=25).map(|day| format!("- **FR-{day:03}**: Card {day} stops at {day}00\n")).collect();
    format!(
        "<!--\nYou must fill in every section.\n\n# How to use this\n\n- Authors should keep it short.\n-->\n\
         [![status](draft.svg)](status)\n\n# RFC-12: Daily card limits\n\n\
         ## Release Checklist\n\n### Tests\n\n- [ ] The tests must be listed\n\n\
         ## Requirements *(mandatory)*\n\n<!-- Each row must be testable. -->\n\n### Functional Requirements\n\n{rows}\
         \n#### Abroad\n\nThis adds:\n- **FR-026**: Limits hold {}\n- **FR-027**: System MUST [capability, e.g., \"log in\"]\n\n\
         ### Key Entities\n\n- A card\n\n### Non-Goals\n\nWe do not aim at:\n\n- Gift cards\n",
        "everywhere and ".repeat(40)
    )
}

#[test]
fn a_templates_title_names_the_task_and_every_requirement_but_no_note_is_proposed() {
    for saved in [from_a_template(), format!("\u{feff}{}", from_a_template().replace('\n', "\r\n"))] {
        let shop = Shop::new();
        shop.write("rfcs/0012/README.md", saved);
        let replies = format!("{}confirm\n", "\n".repeat(80));
        shop.run_with("discuss rfcs/0012/README.md --worker scout", replies).exits(0);
        let draft = shop.ok("discussion draft");
        assert_eq!(draft["taskKey"], "shop:main:daily-card-limits");
        assert_eq!(draft["subject"]["subject"], "RFC-12: Daily card limits");
        let texts = column(&draft["requirements"], "text");
        let numbers: Vec<_> =
            texts.as_array().unwrap().iter().map(|it| &it.as_str().unwrap()[..10]).collect();
        assert_eq!(numbers, (1..=26).map(|it| format!("**FR-{it:03}**")).collect::<Vec<_>>());
        assert_eq!(column(&draft["scope"], "text"), json!(["RFC-12: Daily card limits", "Gift cards"]));
    }
}

#[test]
fn a_file_without_a_title_is_named_by_its_folder_or_itself() {
    let shop = Shop::new();
    for (file, task) in [("specs/gift-cards/spec.md", "gift-cards"), ("docs/caps.md", "caps")] {
        shop.write(file, "<!-- A note -->\n# Summary\n\nCap the cards.\n");
        let ran = shop.run(&format!("discuss {file} --worker scout")).exits(0);
        assert_has(&ran.stdout, &[&format!("shop:main:{task}\n"), "Cap the cards."]);
    }
}

#[test]
fn a_path_that_names_no_file_is_warned_of_in_each_front() {
    let shop = Shop::new();
    for start in ["docs/idae.md", "'docs/my idea.md'", r"'docs\idea.md'"] {
        let prepare = format!("prepare a --task-type discussion --discussion-start {start} --worker scout");
        let wizard =
            format!("wizard step --task-type discussion --answer new --answer {start} --answer scout");
        for line in [&prepare, &wizard, &format!("discuss {start} --worker scout")] {
            assert_has(&shop.run(line).exits(0).stderr, &["is no file of the project"]);
        }
        for line in [&prepare, &wizard] {
            assert_has(&shop.ok(line)["warnings"].to_string(), &["is no file of the project"]);
        }
    }
    let read = shop.ok("prepare b --task-type discussion --discussion-start src/limit.py --worker scout");
    assert_eq!(read["warnings"], json!([]));
}

#[test]
fn a_typed_file_is_found_in_either_form_of_its_accents() {
    let forms = ["Entwürfe/한도.md".to_string(), "Entwürfe/한도.md".nfd().collect()];
    for (stored, typed) in [(&forms[0], &forms[1]), (&forms[1], &forms[0])] {
        let shop = Shop::new();
        shop.write(stored, "# Daily limit\n");
        assert_eq!(shop.ok(&format!("discuss {typed} --worker scout"))["taskKey"], "shop:main:daily-limit");
        assert_eq!(shop.ok("discussion draft")["startInputs"][0]["content"], "# Daily limit\n");
        assert_eq!(
            shop.ok(&format!("discussion decide --text-file {typed}"))["record"]["text"],
            "# Daily limit\n"
        );
    }
}

#[test]
fn discussions_that_start_at_once_with_like_subjects_are_as_many_tasks() {
    let shop = Shop::new();
    let lines =
        (0..8).map(|it| format!("discuss 'Limit API calls per client, plan {it}' --worker scout --json"));
    let keys: BTreeSet<_> =
        shop.run_together(lines).into_iter().map(|ran| ran.exits(0).json()["taskKey"].to_string()).collect();
    assert_eq!(keys.len(), 8);
    for key in keys {
        assert_eq!(shop.ok(&format!("discussion draft {key}"))["startInputs"].as_array().unwrap().len(), 1);
    }
}

#[test]
fn a_start_file_that_git_ignores_or_that_holds_a_secret_is_warned_of() {
    let shop = Shop::new();
    shop.write(".gitignore", "notes/\n");
    shop.write("notes/plan.md", "# Plan\n\nDB_PASSWORD=q8Zr4LmP0xV7tK2w\n");
    let warnings = shop.run("discuss notes/plan.md --worker scout").exits(0).stderr;
    assert_has(&warnings, &["git ignores notes/plan.md, but its text is now in", "seems to hold a secret"]);
    assert!(!warnings.contains("q8Zr4"), "{warnings}");
}
