//! Requirements and scope entries.

use crate::world::*;

#[test]
fn a_requirement_is_a_resend_only_with_the_same_words_and_label() {
    let disk = framed(&["a"]);
    let add = |text, label| outcome(disk.add_requirement(text, None, label));
    assert_eq!(add("Allow 100", Some("api")), "new N-0001");
    assert_eq!(add("Allow 100", Some("API")), "resent N-0001");
    assert_eq!(add("Allow 100", None), "new N-0002");
    assert_eq!(add("Allow 100", Some("docs")), "new N-0003");
    assert_eq!(add("Allow 60", Some("API")), "new N-0004");
    assert_eq!(disk.draft()["requirements"][3]["appliesTo"], "api");
}

#[test]
fn a_way_to_verify_replaces_the_one_in_the_text() {
    let added = framed(&["a"]).add_requirement("Allow 100 — verify: ask", Some("count"), None).unwrap();
    assert_eq!(added["record"]["text"], "Allow 100 — verify: count");
}

#[test]
fn a_scope_entry_is_a_resend_only_with_the_same_kind_and_words() {
    let disk = framed(&["a"]);
    assert_eq!(outcome(disk.add_scope("in-scope", "Billing")), "new B-0001");
    assert_eq!(outcome(disk.add_scope("in-scope", "Billing")), "resent B-0001");
    assert_eq!(outcome(disk.add_scope("excluded", "Billing")), "new B-0002");
    assert_eq!(outcome(disk.add_scope("in-scope", "Search")), "new B-0003");
}

#[test]
fn an_item_is_withdrawn_once_and_its_words_can_come_back() {
    let disk = complete();
    assert_eq!(outcome(disk.withdraw("N-0003", "Costly")), "new U-0001");
    assert_eq!(outcome(disk.withdraw("N-0003", "Costly")), "resent U-0001");
    assert_eq!(outcome(disk.withdraw("N-0003", "Useless")), "already-withdrawn");
    assert_eq!(outcome(disk.withdraw("B-0002", "Costly")), "new U-0002");
    assert_eq!(outcome(disk.add_requirement("Keep the logs", None, None)), "new N-0004");
    assert_eq!(outcome(disk.add_scope("excluded", "Billing")), "new B-0003");

    disk.publish().unwrap();
    disk.reopen(None, "Too slow").unwrap();
    assert_eq!(outcome(disk.withdraw("N-0003", "Costly")), "already-withdrawn");
}

#[test]
fn only_a_requirement_or_a_scope_entry_can_be_withdrawn() {
    let disk = complete();
    for item in ["N-0009", "B-0009", "T-0001"] {
        assert_eq!(outcome(disk.withdraw(item, "Costly")), "unknown-record");
    }
}
