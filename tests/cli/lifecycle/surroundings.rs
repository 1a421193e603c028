//! What lies in a stage's worktree beside its work: links, copies, submodules, leftovers and build artefacts.

use std::fs;
use std::path::Path;

use serde_json::json;

use super::staging::{PART_1, RUN, assert_accepted, assert_blocked_at};
use crate::builders::{RUN_TESTS, honest_work, honest_work_and, part, stage_row};
use crate::support::{Shop, assert_has};

#[test]
fn a_linked_venv_is_neither_a_change_nor_committed_and_outlives_the_worktrees() {
    let shop = Shop::ready_to_build(&[part(1, &[])]);
    shop.write(".gitignore", "venv/\n");
    shop.commit_the_source();
    shop.write("venv/tool", "installed");
    shop.set_in_project(json!({"worktreeSyncDirs": ["venv"]}));
    shop.plan_and_approve("--lint 'cat venv/tool' --accept-checks");
    shop.executes(1, &[&honest_work_and("git status --porcelain > $dir/seen")]);

    assert_accepted(&shop.ok(RUN));
    assert_has(&shop.instruction("a", "seen"), &["?? venv"]);
    assert_eq!((shop.built_files(), shop.rounds(1).len()), (PART_1.map(String::from).into(), 1));
    shop.ok("task clean limits-api");
    assert_eq!(shop.read("venv/tool"), "installed");
}

#[test]
fn what_the_suite_leaves_is_neither_a_change_nor_committed() {
    let shop = Shop::ready_to_build(&[part(1, &[])]);
    shop.write("timings.txt", "none\n");
    shop.write(
        "tests/test_untidy.sh",
        "echo x > coverage.xml; mkdir -p out; echo x > out/run-$$; echo $$ > timings.txt\n",
    );
    shop.commit_the_source();
    shop.plan_and_approve("");
    shop.executes(1, &[&honest_work_and(RUN_TESTS)]);

    assert_accepted(&shop.ok(RUN));
    assert!(shop.stage_worktree(1).join("coverage.xml").exists());
    assert_eq!((shop.built_files(), shop.rounds(1).len()), (PART_1.map(String::from).into(), 1));
    shop.ok("task clean limits-api");
}

#[test]
fn a_file_that_a_check_left_on_the_base_can_be_committed_by_a_stage() {
    let mut stage = part(1, &[]);
    stage["files"] = json!(["src/part_1.py", "made.txt"]);
    let shop = Shop::ready_to_build(&[stage]);
    shop.plan_and_approve("--lint 'test -e made.txt || echo by the check > made.txt'");
    shop.executes(1, &[&honest_work_and("echo by the stage > made.txt")]);

    assert_accepted(&shop.ok(RUN));
    assert_eq!(fs::read_to_string(shop.worktree().join("made.txt")).unwrap(), "by the stage\n");
}

#[test]
fn included_files_and_submodules_are_in_every_worktree_and_in_no_commit() {
    let mut stage = part(1, &[]);
    stage["files"] = json!(["src/part_1.py", ".gitignore"]);
    let shop = Shop::ready_to_build(&[stage]);
    shop.git("clone -q . ../library");
    shop.git("-c protocol.file.allow=always submodule add -q ../library vendor/library");
    shop.write(".gitignore", ".env\n");
    shop.write(".worktreeinclude", ".env\n");
    shop.commit_the_source();
    shop.write(".env", "KEY=local\n");
    let read_both = "cat .env vendor/library/src/limit.py";
    shop.plan_and_approve(&format!("--lint '{read_both}'"));
    shop.executes(1, &[&honest_work_and(&format!("{read_both} > $dir/seen; echo build > .gitignore"))]);

    assert_accepted(&shop.ok(RUN));
    assert_has(&shop.instruction("a", "seen"), &["KEY=local", "LIMIT = 100"]);
    assert_eq!(shop.built_files(), [".gitignore", PART_1[0], PART_1[1]]);

    let in_the_submodule = shop.stage_worktree(1).join("vendor/library/idea.txt");
    fs::write(&in_the_submodule, "mine").unwrap();
    assert_has(&shop.run("task clean limits-api").exits(1).stderr, &["vendor/library/idea.txt"]);
    fs::remove_file(in_the_submodule).unwrap();
    shop.ok("task clean limits-api");
}

#[test]
fn git_lfs_that_is_missing_when_a_stage_begins_is_named_before_any_call() {
    let shop = Shop::ready_to_build(&[part(1, &[])]);
    shop.write(".gitattributes", "*.bin filter=lfs diff=lfs merge=lfs -text\n");
    shop.commit_the_source();
    shop.write_program("../bin/git-lfs", "echo git-lfs/3.0.0");
    shop.plan_and_approve("");

    fs::remove_file(shop.outside("bin/git-lfs")).unwrap();
    assert_eq!((shop.refused(RUN), shop.rounds(1).len()), ("no-git-lfs".into(), 0));
    shop.write_program("../bin/git-lfs", "echo git-lfs/3.0.0");
    assert_accepted(&shop.ok(RUN));
}

#[test]
fn deleted_and_oddly_named_files_a_mode_and_a_link_are_committed_as_they_are() {
    let mut stage = part(1, &[]);
    stage["files"] = json!(["src/part_1.py", "data/"]);
    let shop = Shop::ready_to_build(&[stage]);
    ["data/gone", "data/file", "data/folder/inside", "data/tool"]
        .into_iter()
        .for_each(|path| shop.write(path, "old"));
    shop.commit_the_source();
    shop.plan_and_approve("");
    ["ln", "chmod"].into_iter().for_each(|program| shop.install(program));
    let work = "cd data; rm -r gone file folder; mkdir file; echo > file/inside; ln -s file folder; chmod +x tool\n\
                echo > ./'-a b*'; echo > 한도; echo > 'two\nlines'";
    shop.executes(1, &[&honest_work_and(work)]);

    assert_accepted(&shop.ok(RUN));
    let listed = shop.git("ls-tree -r -z '--format=%(objectmode) %(path)' feature/limits-api:data");
    assert_eq!(listed.split_terminator('\0').count(), 6, "{listed}");
    assert_has(&listed, &["100644 -a b*", "100644 file/inside", "120000 folder", "100755 tool"]);
    assert_eq!(shop.git_in(&shop.stage_worktree(1), "status --porcelain"), "");
}

#[test]
fn a_package_of_a_monorepo_sees_its_own_paths_and_a_change_beside_it() {
    let shop = Shop::new();
    shop.write("packages/api/src/limit.py", "LIMIT = 100\n");
    shop.write("packages/api/tests/keep", "");
    shop.commit();
    shop.will_plan(&[part(1, &[])]);
    shop.executes(1, &[&honest_work_and("echo beside > ../shared.txt")]);
    let in_package = |line: &str| shop.ok(&format!("{line} --project-root packages/api"));
    in_package("run cap --about Cap --check true --from implementation-planning");
    in_package("plan approve cap");

    assert_eq!(stage_row(&in_package("run cap"), 1)["failure"]["items"], json!(["../shared.txt"]));
    in_package("task resolve cap --choice allow --text Needed");
    assert_accepted(&in_package("run cap"));
    assert_has(&shop.review_rounds(Some(1))[0], &["+++ b/src/part_1.py", "+++ b/../../packages/shared.txt"]);
    assert_eq!(shop.git("show feature/cap:packages/shared.txt"), "beside\n");
}

#[test]
fn an_ignored_file_of_the_executors_or_of_an_earlier_tree_decides_no_gate() {
    let shop = Shop::ready_to_build(&[part(1, &[])]);
    shop.write(".gitignore", "built/\n");
    shop.commit_the_source();
    shop.plan_and_approve("");
    let test = "echo 'test -e built/ok || { mkdir -p built; echo > built/ok; exit 1; }' > tests/test_1.sh";
    shop.executes(1, &[&honest_work_and(&format!("{test}; mkdir -p built; echo > built/ok"))]);
    assert_blocked_at(&shop.ok(RUN), "proof-after");
}

/// The test compares whole seconds, as Python does for its bytecode.
#[test]
fn an_artefact_in_a_folder_of_the_setups_is_older_than_each_file_that_changes() {
    let mut stage = part(1, &[]);
    stage["files"] = json!(["src/state"]);
    let shop = Shop::ready_to_build(&[stage]);
    shop.write("src/state", "old\n");
    shop.commit_the_source();
    shop.install("date");
    shop.plan_and_approve("--setup 'mkdir -p cache; echo >> cache/set-ups'");
    let test = "compiled=cache/$(date -r src/state +%s); test -e $compiled || cat src/state > $compiled; grep new $compiled";
    shop.executes(1, &[&format!("echo new > src/state; echo '{test}' > tests/test_1.sh")]);

    assert_accepted(&shop.ok(RUN));
    let logs = shop.files(".okstra/tasks/main/limits-api/lifecycle/logs");
    let set_ups = logs.keys().filter(|log| log.to_string_lossy().ends_with("s1-gates-setup.log"));
    assert_eq!(set_ups.count(), 1, "a proof that goes the wrong way is set up again");
}

/// cargo compares times, and does not see that a build folder has come from another worktree.
#[test]
fn the_build_cache_is_shared_and_a_stale_artefact_in_it_decides_no_gate() {
    let mut stage = part(1, &[]);
    (stage["files"], stage["proof"], stage["noProof"]) =
        (json!(["src/"]), json!(null), json!("It only compiles"));
    let shop = Shop::ready_to_build(&[stage]);
    shop.write("Cargo.toml", "[package]\nname = 'shop'\nedition = '2021'\n[workspace]\n");
    shop.write("src/lib.rs", "");
    shop.write(".gitignore", "/target\n/Cargo.lock\n");
    shop.commit_the_source();
    ["find", "touch"].into_iter().for_each(|program| shop.install(program));
    let (cargo, rustc) = (env!("CARGO"), Path::new(env!("CARGO")).with_file_name("rustc"));
    let check = format!("CARGO_HOME=$TMPDIR RUSTC={} {cargo} check --quiet --offline", rustc.display());
    shop.plan_and_approve(&format!("--lint 'test -e target && echo lent; {check}'"));

    let breaking = "echo broken > src/lib.rs";
    let after_a_good_build =
        format!("echo > src/lib.rs; {check} && echo good >> $dir/seen; {breaking}; echo $$ > src/note");
    let dated_ahead = format!("{after_a_good_build}; find target -type f -exec touch -t 209901010000 {{}} +");
    shop.executes(
        1,
        &[&format!("test -e target && echo lent > $dir/seen; {breaking}"), &after_a_good_build, &dated_ahead],
    );
    assert_has(&assert_blocked_at(&shop.ok(RUN), "checks"), &["lent", "src/lib.rs"]);
    assert_eq!(shop.instruction("a", "seen"), "lent\ngood\ngood\n");

    shop.executes(1, &[&format!("{}\necho > src/lib.rs", honest_work())]);
    shop.ok("task resolve limits-api --choice retry");
    let status = shop.ok(RUN);
    assert_accepted(&status);
    let log = status["verification"]["commands"][1]["logPath"].as_str().unwrap();
    assert!(log.ends_with("v1-lint.log") && !shop.read(log).contains("lent"), "{log}");
}
