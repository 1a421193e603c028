//! A flag is honoured or refused, and never passed over.

use crate::support::{Shop, assert_has};

/// Refused with this exit status, and with nothing written.
#[track_caller]
fn assert_refused(shop: &Shop, line: &str, status: i32, cause: &str) {
    let before = shop.files("");
    assert_has(&shop.run(line).exits(status).stderr, &[cause]);
    assert!(shop.files("") == before, "{line} changed the project");
}

#[test]
fn an_export_takes_no_end_state_and_no_target() {
    let shop = Shop::drafted();
    shop.publish();
    shop.ok("discussion export limits --format madr --follow-up api");
    shop.lower_the_limit();

    for which in ["--format madr --follow-up api", "--follow-up api"] {
        for choice in ["adopt", "keep"] {
            let line = format!("discussion apply limits {which} --choice {choice} --end-state N-0004=PB");
            assert_refused(&shop, &line, 1, "An export has no end states");
        }
    }
    for verb in ["apply limits --choice keep", "retire limits --reason Done"] {
        assert_refused(
            &shop,
            &format!("discussion {verb} --follow-up api --target elsewhere"),
            1,
            "The follow-up api has no brief for that target.",
        );
    }
}

#[test]
fn keeping_a_revision_replaces_nothing() {
    let shop = Shop::linked();
    shop.ok("discussion export limits --format madr");
    shop.lower_the_limit();

    for which in ["--format madr", "--follow-up api"] {
        let line = format!("discussion apply limits {which} --choice keep --replace");
        assert_refused(&shop, &line, 2, "nothing to replace");
    }
}

#[test]
fn a_run_that_the_task_does_not_have_is_refused_also_by_a_command_that_only_reads() {
    let shop = Shop::linked();
    for verb in ["status", "draft", "links", "verify", "revisions", "retire --follow-up api --reason Done"] {
        assert_refused(
            &shop,
            &format!("discussion {verb} --run-manifest nowhere.json"),
            1,
            "is not the manifest",
        );
    }
    assert_refused(&shop, "usage-report --run-manifest nowhere.json", 1, "is not the manifest");
    assert_has(
        &shop.run("discussion check --run-manifest nowhere.json").exits(1).stdout,
        &["is not the manifest"],
    );
}

#[test]
fn a_command_that_works_under_no_run_refuses_a_manifest() {
    let shop = Shop::drafted();
    let run = shop.ok("worker dispatch limits --dry-run")["runManifest"].take();
    shop.ok(&format!("discussion status limits --run-manifest {run}"));
    for command in [
        "discuss",
        "prepare limits --task-type discussion --discussion-start limits",
        "discussion list",
        "discussion repair",
        "plan approve limits",
        "runs",
    ] {
        assert_refused(&shop, &format!("{command} --run-manifest {run}"), 2, "takes no --run-manifest");
    }
}

#[test]
fn a_discussion_takes_no_brief_and_a_follow_up_no_lead() {
    let shop = Shop::linked();
    let brief = ".okstra/briefs/main/limits-api.md";
    shop.ok("manager task create q3");
    assert_refused(
        &shop,
        &format!("manager task add q3 --child limits --brief {brief}"),
        2,
        "starts from no brief",
    );
    let wizard =
        format!("wizard step --task-type requirements-discovery --answer limits-api --answer {brief}");
    assert_refused(&shop, &format!("{wizard} --lead codex"), 2, "Only a discussion has a lead");
}
