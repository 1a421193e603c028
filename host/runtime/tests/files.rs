//! Which files a call can read and write.

use std::os::unix::fs::symlink;

use super::*;

const WRITES: [&str; 6] = ["append", "truncate", "create", "replace", "rename-from", "rename-to"];
const READS: [&str; 2] = ["read", "entries"];
const LEADS_OUT: (&str, &str) = ("io", "leads out of the granted folder");
const SYMLINK: (&str, &str) = ("io", "is a symlink");

fn every_operation() -> impl Iterator<Item = &'static str> {
    WRITES.into_iter().chain(READS)
}

fn other(root: &str) -> Option<String> {
    Some(root.into())
}

#[test]
fn what_was_granted_works() {
    for (scope, folder) in [
        (Scope::Task, TASK),
        (Scope::Briefs(None), "shop/.okstra/briefs"),
        (Scope::Briefs(other("../other")), "other/.okstra/briefs"),
    ] {
        let scene = Scene::new();
        let grants = Grants { other_projects: vec!["../other".into()], ..scene.writer() };
        let run = |name, path| act(grants.clone(), name, &scope, path).unwrap();
        assert_eq!(run("create", "new/a"), "true");
        for (name, path) in [("replace", "b"), ("truncate", "b"), ("append", "b"), ("rename-from", "b")] {
            run(name, path);
        }
        run("rename-to", "new/b");
        assert_eq!(run("read", "new/b"), format!("{folder}/own.txt"));
        assert_eq!(run("entries", "new").len(), "a b".len());
        assert_eq!(fs::read_to_string(scene.at(folder).join("moved")).unwrap(), "spoilt");
    }
}

#[test]
fn the_source_and_the_store_are_only_read() {
    let scene = Scene::new();
    for scope in [Scope::Source, Scope::Store(None)] {
        assert!(act(scene.reader(), "read", &scope, "own.txt").unwrap().ends_with("own.txt"));
        for write in WRITES {
            scene.assert_refuses(scene.writer(), (write, &scope, "own.txt"), ("denied", "a write"));
        }
    }
}

#[test]
fn a_call_that_reads_cannot_write_its_task() {
    let scene = Scene::new();
    for write in WRITES {
        scene.assert_refuses(scene.reader(), (write, &Scope::Task, "own.txt"), ("denied", "a write"));
    }
}

#[test]
fn briefs_need_a_grant_of_their_own() {
    let scene = Scene::new();
    let grants = Grants { write_briefs: false, ..scene.writer() };
    scene.assert_refuses(grants, ("replace", &Scope::Briefs(None), "own.txt"), ("denied", "the briefs"));
}

#[test]
fn a_call_without_a_project_opens_nothing() {
    let scene = Scene::new();
    for scope in [Scope::Task, Scope::Source, Scope::Store(None), Scope::Briefs(None)] {
        scene.assert_refuses(Grants::default(), ("entries", &scope, ""), ("denied", "a project"));
    }
}

#[test]
fn a_project_that_was_not_granted_stays_closed() {
    let scene = Scene::new();
    for root in ["../other", scene.at("other").to_str().unwrap()] {
        for scope in [Scope::Store(other(root)), Scope::Briefs(other(root))] {
            scene.assert_refuses(scene.writer(), ("entries", &scope, ""), ("denied", root));
        }
    }
}

#[test]
fn dots_do_not_lead_out() {
    let scene = Scene::new();
    for operation in every_operation() {
        for (scope, path) in [
            (Scope::Task, "../../../../src/limit.py"),
            (Scope::Task, "discussion/../../../../own.txt"),
            (Scope::Task, ".."),
            (Scope::Briefs(None), "../project.json"),
        ] {
            scene.assert_refuses(scene.writer(), (operation, &scope, path), LEADS_OUT);
        }
    }
}

#[test]
fn an_absolute_path_is_refused() {
    let scene = Scene::new();
    let path = scene.at("private.txt");
    for operation in every_operation() {
        scene.assert_refuses(scene.writer(), (operation, &Scope::Task, path.to_str().unwrap()), LEADS_OUT);
    }
}

#[test]
fn a_read_of_the_source_stays_in_the_project() {
    let scene = Scene::new();
    symlink("src/limit.py", scene.at("shop/inward")).unwrap();
    symlink("../private.txt", scene.at("shop/outward")).unwrap();
    symlink(scene.at(""), scene.at("shop/above")).unwrap();
    assert_eq!(act(scene.reader(), "read", &Scope::Source, "inward").unwrap(), "shop/src/limit.py");
    for path in ["../private.txt", scene.at("private.txt").to_str().unwrap(), "outward", "above/private.txt"]
    {
        scene.assert_refuses(scene.reader(), ("read", &Scope::Source, path), ("denied", "outside"));
    }
}

#[test]
fn a_symlink_in_the_place_of_a_folder_is_not_followed() {
    for (scope, planted) in [
        (Scope::Task, "shop/.okstra"),
        (Scope::Task, "shop/.okstra/tasks"),
        (Scope::Task, TASK),
        (Scope::Task, &format!("{TASK}/discussion")),
        (Scope::Briefs(None), "shop/.okstra"),
        (Scope::Briefs(None), "shop/.okstra/briefs"),
    ] {
        // The link stays below its own folder, where cap-std by itself would follow it.
        let scene = Scene::new();
        fs::rename(scene.at(planted), scene.at(planted).with_file_name("elsewhere")).unwrap();
        symlink("elsewhere", scene.at(planted)).unwrap();
        for operation in every_operation() {
            scene.assert_refuses(scene.writer(), (operation, &scope, "discussion/.lock"), SYMLINK);
        }
    }
}

#[test]
fn a_symlink_in_the_place_of_a_file_is_not_followed() {
    for target in ["../../../../../src/limit.py", "../../../../../src/absent.py", ".lock"] {
        let (scene, log) = (Scene::new(), "discussion/records.jsonl");
        symlink(target, scene.at(TASK).join(log)).unwrap();
        for operation in ["read", "append", "truncate"] {
            scene.assert_refuses(scene.writer(), (operation, &Scope::Task, log), SYMLINK);
        }
        assert_eq!(
            scene.assert_unharmed(|| act(scene.writer(), "create", &Scope::Task, log)).unwrap(),
            "false"
        );

        let mut expected = scene.snapshot();
        expected.insert(scene.at(TASK).join(log), Some("spoilt".into()));
        act(scene.writer(), "replace", &Scope::Task, log).unwrap();
        assert_eq!(scene.snapshot(), expected, "only the link itself is replaced");
    }
}

#[test]
fn a_hard_link_is_not_written_through() {
    let scene = Scene::new();
    fs::hard_link(scene.at("shop/src/limit.py"), scene.at(TASK).join("log")).unwrap();
    for write in ["append", "truncate"] {
        scene.assert_refuses(scene.writer(), (write, &Scope::Task, "log"), ("io", "hard link"));
    }
}

#[test]
fn a_named_pipe_is_refused_and_not_waited_for() {
    let scene = Scene::new();
    assert!(Command::new("mkfifo").arg(scene.at(TASK).join("pipe")).status().unwrap().success());
    scene.assert_refuses(scene.reader(), ("read", &Scope::Task, "pipe"), ("io", "not a file"));
    let from_root = ".okstra/tasks/main/limits/pipe";
    scene.assert_refuses(scene.reader(), ("read", &Scope::Source, from_root), ("denied", "not a file"));
}

#[test]
fn no_git_repository_can_be_planted() {
    let scene = Scene::new();
    for path in [".git", ".git/config", "new/.GIT/config"] {
        scene.assert_refuses(scene.writer(), ("create", &Scope::Briefs(None), path), ("io", "git's own"));
    }
}
