//! Shell scripts as workers, under each protection that this machine has.

use std::fs::{self, File};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};

use super::*;

struct Bench {
    root: tempfile::TempDir,
    workers: Workers,
}

/// One bench for each working sandbox, and a last one with only the audit.
fn benches(script: &str, settings: &str) -> Vec<Bench> {
    let mut benches = Vec::new();
    loop {
        let root = tempfile::tempdir().unwrap();
        let [home, project] = ["home", "my project"].map(|name| root.path().join(name));
        [&home, &project].into_iter().try_for_each(fs::create_dir).unwrap();
        fs::write(project.join("source"), "kept").unwrap();
        fs::write(root.path().join("worker.sh"), script).unwrap();
        let settings = settings.replace("ROOT", root.path().to_str().unwrap());
        let config = format!("[workers.w]\ncommand = ['sh', '../worker.sh']\n{settings}");
        fs::write(home.join("config.toml"), config).unwrap();

        let workers = Workers::load(&home, &project).unwrap();
        let mut working = Sandbox::candidates(&workers.places);
        working.retain(|sandbox| sandbox.check(&workers.places).is_ok());
        let sandbox = working.into_iter().nth(benches.len()).unwrap_or(Sandbox::Absent);
        let is_last = workers.sandbox.0.get_or_init(|| sandbox).protection() == Protection::Audit;
        benches.push(Bench { root, workers });
        if is_last {
            return benches;
        }
    }
}

impl Bench {
    fn path(&self, relative: &str) -> PathBuf {
        self.root.path().join(relative)
    }

    fn run(&self, instruction: &str) -> Attempt {
        self.run_as(None, instruction)
    }

    /// Runs the worker as the executor, in the project's folder of a worktree that lies in okstra's home.
    fn build(self, confined: bool) -> (Self, Attempt) {
        let (worktree, folder) = (self.path("home/worktree"), self.path("home/worktree/project"));
        fs::create_dir_all(&folder).unwrap();
        fs::copy(self.path("worker.sh"), worktree.join("worker.sh")).unwrap();
        let bench = Self { workers: self.workers.working_in(&folder).unwrap(), root: self.root };
        let attempt = bench.run_as(Some(Building { worktree: &worktree, confined }), "");
        (bench, attempt)
    }

    /// The worker cancels its own attempt by saying so on stderr.
    fn run_as(&self, building: Option<Building>, instruction: &str) -> Attempt {
        let spec = self.workers.spec("w:large").unwrap();
        let (duty, stage) = if building.is_some() { ("implement", Some(3)) } else { ("verify", None) };
        let job =
            Job { spec: &spec, worker_id: "w-analyser", duty, attempt: 2, instruction, stage, building };
        let cancelled = AtomicBool::new(false);
        let on_event = |event: &Event| {
            cancelled.fetch_or(*event == Event::Notice("cancel".into()), Ordering::Relaxed);
        };
        self.workers.run(&job, &on_event, &cancelled)
    }
}

#[test]
fn a_worker_gets_its_job_and_a_temporary_folder_of_its_own() {
    let script = r#"cat >"$TMPDIR/in"; echo working >/dev/stderr; echo "$TMPDIR"
        echo "$OKSTRA_WORKER_ID $OKSTRA_WORKER_DUTY $OKSTRA_WORKER_ATTEMPT $OKSTRA_WORKER_MODEL $OWN $(cat source)"
        cat "$TMPDIR/in""#;
    let instruction = "\n한 line\n".repeat(100_000);
    for bench in benches(script, "env.OWN = 'set'") {
        let attempt = bench.run(&instruction);
        let reply = attempt.reply.unwrap();
        let (scratch, rest) = reply.split_once('\n').unwrap();
        assert!(rest == format!("w-analyser verify 2 large set kept\n{instruction}"), "{rest:.80}");
        assert!(!Path::new(scratch).exists());
        assert!(attempt.log.ends_with("s working\n"), "{}", attempt.log);
        assert_eq!(attempt.usage, Usage::default());
    }
}

#[test]
fn a_worker_need_not_read_a_long_instruction() {
    for bench in benches("echo reply", "") {
        assert_eq!(bench.run(&"x".repeat(1 << 20)).reply.unwrap(), "reply\n");
    }
}

#[test]
fn each_way_to_fail_has_its_cause() {
    for (script, cause, reason) in [
        ("echo", Cause::EmptyReply, "empty reply"),
        ("echo {}; printf broken >&2; exit 3", Cause::Exit, "status 3: broken"),
        ("yes", Cause::TooLarge, "16 MiB"),
    ] {
        for bench in benches(script, "") {
            let failure = bench.run("").reply.unwrap_err();
            assert!(failure.cause == cause && failure.reason.contains(reason), "{failure:?}");
        }
    }
}

#[test]
fn a_sandbox_refuses_the_write_that_the_audit_reports() {
    let script = "echo x >>source; touch new ../home/new ../granted/new; ln source $TMPDIR/l && echo x >$TMPDIR/l; echo done";
    for bench in benches(script, "writable = ['ROOT/granted']") {
        let attempt = bench.run("");
        let audited = attempt.protection == Protection::Audit;
        assert!(bench.path("granted/new").exists());
        assert_eq!(bench.path("home/new").exists(), audited);
        assert_eq!(fs::read_to_string(bench.path("my project/source")).unwrap() == "kept", !audited);
        match attempt.reply {
            Ok(reply) => assert!(reply == "done\n" && !audited),
            Err(failure) => assert_eq!(failure.reason, "Files changed during the attempt: new, source."),
        }
    }
}

const EXECUTOR: &str =
    "touch new ../beside ../../new '../../../my project/new'; echo \"stage $OKSTRA_STAGE\"";

#[test]
fn an_executor_writes_its_whole_worktree_and_does_not_start_without_a_sandbox() {
    for bench in benches(EXECUTOR, "sandbox = 'off'") {
        let (bench, attempt) = bench.build(true);
        let written = ["home/worktree/project/new", "home/worktree/beside", "home/new", "my project/new"]
            .map(|file| bench.path(file).exists());
        if bench.workers.has_sandbox() {
            assert_eq!((attempt.reply.unwrap().as_str(), written), ("stage 3\n", [true, true, false, false]));
        } else {
            assert_eq!((attempt.reply.unwrap_err().cause, written), (Cause::CannotStart, [false; 4]));
        }
    }
}

#[test]
fn an_unconfined_executor_is_not_audited() {
    for bench in benches(EXECUTOR, "") {
        let (bench, attempt) = bench.build(false);
        assert_eq!((attempt.reply.unwrap().as_str(), attempt.protection.name()), ("stage 3\n", "none"));
        assert!(bench.path("my project/new").exists());
    }
}

#[test]
fn an_executor_has_a_deadline_of_its_own() {
    let bench = benches("sleep 600", "implement-timeout-seconds = 1").remove(0);
    let failure = bench.build(false).1.reply.unwrap_err();
    assert_eq!(failure.reason, "The worker timed out after 1 s.");
    assert!(failure.remedy.contains("`implement-timeout-seconds`"), "{failure:?}");
}

#[test]
fn the_probe_does_not_trust_a_sandbox_that_lets_a_write_through() {
    let places = &benches("", "")[0].workers.places;
    assert_eq!(Sandbox::Absent.check(places).unwrap_err().to_string(), "it let a write through");
    assert!(Sandbox::Bubblewrap("true".into()).check(places).is_err());
}

/// The stray process is as hard to find as can be: it leaves its group, session, parent and environment. It holds
/// stdout, and a lock by which the test sees whether it still lives.
#[cfg(target_os = "linux")]
#[test]
fn no_process_outlives_its_attempt() {
    let stray = r#"exec 9<source; flock 9; trap '' TERM
        (setsid env -i "$(command -v sleep)" 600 &)"#;
    for (ending, settings, outcome) in [
        ("echo reply", "", Ok("reply\n".to_owned())),
        ("sleep 600", "timeout-seconds = 1", Err(Cause::Timeout)),
        ("echo cancel >&2; sleep 600", "", Err(Cause::Cancelled)),
    ] {
        for bench in benches(&format!("{stray}\n{ending}"), settings) {
            assert_eq!(bench.run("").reply.map_err(|failure| failure.cause), outcome);
            let source = File::open(bench.path("my project/source")).unwrap();
            assert!(crate::base::disk::wait_for_lock(source, "it").is_ok(), "a process still holds the lock");
        }
    }
}
