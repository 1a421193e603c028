//! Work goes on in a store that a release left.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use serde_json::json;

use crate::answers::{assert_none, differences};
use crate::release::Release;
use crate::support::{Shop, assert_has, column};

fn publish(shop: &Shop, task: &str) -> String {
    let version = &shop.ok(&format!("discussion status {task}"))["draftVersion"];
    let published = shop.ok(&format!(
        "discussion confirm-completion {task} --draft-version {version} --direction Onward --risk-confirmation Accepted"
    ));
    published["revisionId"].as_str().unwrap().into()
}

/// Revisions keep their bytes, and the logs only grow.
#[track_caller]
fn assert_history_is_kept(shop: &Shop, before: &BTreeMap<PathBuf, Vec<u8>>) {
    let after = shop.files(".okstra");
    let revisions: Vec<_> =
        before.keys().filter(|path| path.parent().unwrap().ends_with("revisions")).collect();
    assert!(!revisions.is_empty());
    for path in revisions {
        assert!(after[path] == before[path], "{} has changed", path.display());
    }
    for path in before.keys().filter(|path| path.ends_with("records.jsonl") || path.ends_with("links.jsonl"))
    {
        assert!(after[path].starts_with(&before[path]), "{} was rewritten", path.display());
    }
}

#[test]
fn the_unfinished_cycle_is_finished_and_a_further_revision_published() {
    for release in Release::all() {
        let shop = release.open();
        let before = shop.files(".okstra");
        assert_eq!(shop.ok("discussion status quotas")["phase"], "researching");

        shop.ok("discussion research quotas");
        shop.ok("discussion answer quotas --question Q-0001 --accept-recommendation");
        shop.ok("discussion add-requirement quotas --text 'Allow paid plans 5000' --applies-to api");
        assert_eq!(publish(&shop, "quotas"), "shop:main:quotas/revision-002");

        let draft = shop.ok("discussion draft quotas");
        assert_eq!(column(&draft["cycles"], "id"), json!(["R-0001", "R-0002"]));
        // The last objection quotes one word from another line. The release let that refute the claim.
        assert_eq!(
            column(&draft["claims"], "classification"),
            json!(["agreed", "contested", "unverified", "contested"])
        );
        let verified = shop.ok("discussion verify quotas");
        assert_eq!((&verified["ok"], &verified["revisions"]), (&json!(true), &json!(2)));
        assert_eq!(shop.ok("discussion links quotas")["links"][0]["state"], "needs-impact-review");
        assert_history_is_kept(&shop, &before);
    }
}

#[test]
fn the_pending_amendment_is_completed_and_the_discussion_reopened() {
    for release in Release::all() {
        let shop = release.open();
        let before = shop.files(".okstra");

        shop.write("plan.md", "Add jitter (N-0008).");
        shop.ok("plan add limits-sdk --file plan.md");
        shop.ok("plan approve limits-sdk");
        shop.ok("discussion complete-amendment limits --follow-up sdk");
        let brief = shop.read(".okstra/briefs/main/limits-sdk.md");
        assert_has(&brief, &["shop:main:limits/revision-003", "Add jitter to the wait"]);

        shop.ok("discussion reopen limits --reason 'Billing asked'");
        shop.ok("discussion decide limits --text 'Tell billing'");
        assert_eq!(publish(&shop, "limits"), "shop:main:limits/revision-004");
        assert_eq!(shop.ok("discussion verify limits")["revisions"], 4);
        assert_history_is_kept(&shop, &before);
    }
}

/// The brief or export is rendered again, so this also shows that it has the bytes that the release gave it.
#[test]
fn a_resent_brief_or_export_changes_nothing() {
    for release in Release::all() {
        let shop = release.open();
        let files = || [".", "../gateway", "../home"].map(|folder| shop.files(folder));
        // Any write brings the store's ignore rules up to date, also one that has nothing else to do.
        shop.ok("discussion repair limits");
        let before = files();
        for resend in [
            "follow-up-brief limits --follow-up api",
            "follow-up-brief limits --follow-up edge --target-project-root ../gateway --revision 1",
            "follow-up-brief 결제-한도 --follow-up api",
            "export limits --format openspec --follow-up api",
            "export limits --format madr --revision 1",
            "export 결제-한도 --format speckit",
        ] {
            shop.ok(&format!("discussion {resend}"));
            for (before, after) in before.iter().zip(&files()) {
                let paths = before.keys().chain(after.keys());
                let changed: BTreeSet<_> =
                    paths.filter(|path| before.get(*path) != after.get(*path)).collect();
                assert!(changed.is_empty(), "`{resend}` changed {changed:#?}");
            }
        }
    }
}

#[test]
fn discuss_resumes_at_the_bookmarked_prompt() {
    for release in Release::all() {
        let shop = release.open();

        // This reply fits only the last prompt of the third proposal, which asks for one of the bookmarked labels.
        let shown = shop.run_with("discuss --task bursts", "guide\n/leave\n").exits(0).stdout;

        assert_has(&shown, &["Explain the limit", "For which follow-up: api, guide or all?"]);
        assert!(!shown.contains("Queue what is over the limit"), "a dropped proposal is back:\n{shown}");
        let requirements = &shop.ok("discussion draft bursts")["requirements"];
        assert_eq!(column(requirements, "appliesTo"), json!(["api", "guide"]));
        assert_eq!(requirements[1]["text"], "Explain the limit");

        shop.run_with("discuss --task bursts", "\n".repeat(20)).exits(0);
        shop.run_with("discuss --task bursts", "confirm\n").exits(0);
        // Only the bookmark knew that the first requirement is behaviour to preserve.
        assert_has(&shop.read(".okstra/briefs/main/bursts-api.md"), &["PB-"]);
    }
}

#[test]
fn a_new_sync_sees_the_managers_children_as_the_release_did() {
    for release in Release::all() {
        let shop = release.open();
        let released = release.answer(&shop, "manager task status launch");
        for bucket in ["discussion", "notStarted", "inProgress", "planned", "done", "unknown"] {
            assert!(released["summary"][bucket].as_u64().unwrap() > 0, "no child counts as {bucket}");
        }
        let children = released["children"].as_array().unwrap();
        assert!(children.iter().any(|child| child["lastLaunch"].is_object()), "no child was launched");

        let synced = shop.ok("manager task sync launch");

        for key in ["children", "summary"] {
            assert_none(&differences(key, &released[key], &synced[key]));
        }
    }
}
