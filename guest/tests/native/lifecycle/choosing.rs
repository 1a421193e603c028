//! Which task a command means.

use okstra_discussion::lifecycle::choosing::choose;
use serde_json::{Value, json};

use super::driver::Driver;
use crate::disk::{Disk, Fault};
use crate::world::{brief_file, project};

/// The task's name, or the code of the refusal.
fn chosen(disk: &Disk, typed: Option<&str>, request: Value) -> String {
    let chosen = choose(disk, typed, "shop", &request.to_string());
    chosen.map_or_else(|refusal| refusal.code, |task| task.key.replace("shop:main:", ""))
}

#[test]
fn the_description_that_started_a_task_resumes_it_or_fails_with_the_disk() {
    let (disk, about) = (Driver::described(&["a"]).disk.restarted(), || json!({"about": "Limit requests"}));
    assert_eq!(chosen(&disk, None, about()), "limits");
    for call in 0..disk.calls() {
        let found = chosen(&disk.failing_at(call, Fault::Refuse), None, about());
        assert!(found == "limits" || found == "io", "a fault at call {call} gave {found}");
    }
    assert_ne!(chosen(&disk, None, json!({"about": "Add a page"})), "limits");
}

#[test]
fn a_follow_up_is_found_by_its_brief_or_as_the_only_task() {
    let discussion = Driver::pinned(&["a"]).discussion();
    let copy = json!({"brief": {"path": "copy.md", "text": discussion.text(&brief_file("api"))}});
    assert_eq!(chosen(&discussion, None, copy), "limits-api");
    assert_eq!(chosen(&discussion, None, json!({})), "limits-api");
    assert_eq!(chosen(&discussion, Some("limits"), json!({})), "invalid-start");
    discussion.write_brief("docs", &[]).unwrap();
    assert_eq!(chosen(&discussion, None, json!({})), "ambiguous-task");
    assert_eq!(chosen(&project(), Some("quota"), json!({})), "unknown-task");
}
