//! The frozen store is whole, so the other tests meet everything that the release could write.

use std::collections::BTreeSet;

use regex_lite::Regex;

use crate::release::{Release, json_lines};

const DISCUSSION_KINDS: &str = "start subject question answer decision material cycle result failure recovery claim \
                                close requirement scope withdrawal confirmation publication reopen";
const LINK_KINDS: &str = "link intent apply amendment retirement export export-keep export-retirement";

/// A pattern for each kind of file, which one line of the listing must match.
const FILE_KINDS: &[&str] = &[
    r"^file shop/\.okstra/project\.json",
    r"^file shop/\.okstra/\.gitignore",
    r"^file shop/\.okstra/briefs/",
    r"^file gateway/\.okstra/briefs/",
    r"^read-only .*/revisions/revision-003\.json",
    r"/결제-한도/task-manifest\.json",
    r"/discussion/input\.md",
    r"/discussion/draft\.json",
    r"/discussion/bookmark\.json",
    r"/discussion/memory/",
    r"/discussion/report\.html",
    r"/discussion/replaced-briefs/",
    r"/discussion/replaced-exports/",
    r"\.torn-",
    r"\.before-repair-",
    r"/runs/discussion/manifests/",
    r"/runs/discussion/worker-results/",
    r"/runs/discussion/convergence/",
    r"/runs/discussion/prompts/",
    r"/runs/discussion/logs/",
    r"/runs/discussion/reports/.*\.data\.json",
    r"/runs/requirements-discovery/inputs/",
    r"/runs/implementation-planning/plans/",
    r"shop/openspec/changes/",
    r"shop/specs/",
    r"shop/docs/decisions/",
    r"home/memory-book/entries/",
    r"home/memory-book/index\.jsonl",
    r"home/managers/.*\.json",
    r"home/projects/.*/index\.jsonl",
];

#[test]
fn the_store_has_every_kind_of_record_of_both_logs() {
    for release in Release::all() {
        let shop = release.open();
        let files = shop.files(".okstra/tasks");
        for (log, kinds) in [("records.jsonl", DISCUSSION_KINDS), ("links.jsonl", LINK_KINDS)] {
            let logs = files.iter().filter(|(path, _)| path.ends_with(log));
            let records = logs.flat_map(|(_, bytes)| json_lines(str::from_utf8(bytes).unwrap()));
            let stored: BTreeSet<_> =
                records.map(|record| record["kind"].as_str().unwrap().to_string()).collect();
            for kind in kinds.split(' ') {
                assert!(stored.contains(kind), "no {log} has a record of the kind {kind}");
            }
        }
    }
}

#[test]
fn the_store_has_every_kind_of_file() {
    for release in Release::all() {
        let listing = release.read("listing.txt");
        for kind in FILE_KINDS {
            let pattern = Regex::new(kind).unwrap();
            assert!(listing.lines().any(|line| pattern.is_match(line)), "no file matches {kind}");
        }
    }
}
