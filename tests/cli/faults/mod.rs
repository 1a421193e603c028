//! The real binary on a disk that fails, fills up, or loses its power.
//!
//! A `Trial` fails each call that changes the disk, kills okstra at each, and fills the disk to each size. Every
//! time the files must be whole, what was acknowledged must be synced, and a resend must finish the work once.

mod files;
mod lifecycle;
mod power_cut;
mod races;
pub mod small_disk;
mod trace;
mod trial;

use serde_json::json;

use self::trial::Trial;
use crate::support::*;

fn published() -> Shop {
    let shop = Shop::drafted();
    shop.publish();
    shop
}

#[test]
fn the_first_run_of_a_project_survives_every_fault() {
    small_disk::with(|| {
        let line = "prepare limits --task-type discussion --discussion-start idea";
        Trial::of(&Shop::new(), line).read_by("discussion check").new_each_time().run();
    });
}

#[test]
fn a_record_survives_every_fault_also_after_a_torn_tail() {
    small_disk::with(|| {
        let shop = Shop::new();
        shop.frame(&["scout"]);
        // Longer than a block, so that a full disk takes a part of it.
        Trial::of(&shop, &format!("discussion decide --text {}", "x".repeat(9000))).run();
        shop.write(RECORDS, shop.read(RECORDS) + "{\"format\":1,\"id");
        Trial::of(&shop, "discussion decide --text More").run();
    });
}

#[test]
fn a_workers_result_survives_every_fault() {
    small_disk::with(|| {
        let shop = Shop::new();
        shop.write("reply.json", json!({"findings": [finding("One constant", "LIMIT = 100")]}).to_string());
        // A worker that ignores its input may be gone before okstra writes it, and then the calls differ by one.
        shop.configure("[workers.a]\ncommand = ['sh', '-c', 'cat >/dev/null; cat reply.json']");
        shop.frame(&["a"]);
        Trial::of(&shop, "discussion cycle-open").run();
        Trial::of(&shop, "worker dispatch").read_by("usage-report").run();
        Trial::of(&shop, "discussion research").run();
    });
}

#[test]
fn a_native_sessions_result_survives_every_fault() {
    small_disk::with(|| {
        let shop = Shop::new();
        shop.write("reply.json", r#"{"findings": []}"#);
        shop.ok("prepare limits --task-type discussion --discussion-start idea --lead claude-code --worker claude");
        shop.frame(&[]);
        shop.ok("discussion cycle-open");
        Trial::of(&shop, "worker record-dispatch --worker claude-analyser").read_by("usage-report").run();
        let line = "worker link-result --worker claude-analyser --file reply.json";
        Trial::of(&shop, line).read_by("usage-report").refused_once_done("no-open-attempt").run();
    });
}

#[test]
fn a_publication_and_its_report_survive_every_fault() {
    small_disk::with(|| {
        let shop = Shop::drafted();
        Trial::of(&shop, &shop.confirmation()).run();
        Trial::of(&shop, "report finalize limits").run();
        Trial::of(&shop, "validate-run limits").read_by("runs").run();
    });
}

#[test]
fn a_brief_and_its_adoption_survive_every_fault() {
    small_disk::with(|| {
        let shop = published();
        Trial::of(&shop, "discussion follow-up-brief --follow-up api").read_by("discussion links").run();
        shop.lower_the_limit();
        Trial::of(&shop, "discussion apply --follow-up api --choice adopt").read_by("discussion links").run();
    });
}

#[test]
fn a_plan_and_its_approval_survive_every_fault() {
    small_disk::with(|| {
        let shop = Shop::linked();
        shop.write("plan.md", "Count for N-0001");
        let reader = "discussion check";
        Trial::of(&shop, "plan add limits-api --file plan.md").read_by(reader).new_each_time().run();
        Trial::of(&shop, "plan approve limits-api").read_by(reader).run();
    });
}

#[test]
fn each_export_survives_every_fault() {
    small_disk::with(|| {
        let shop = published();
        for format in ["speckit", "madr", "openspec"] {
            Trial::of(&shop, &format!("discussion export --format {format}"))
                .read_by("discussion check")
                .run();
        }
        shop.lower_the_limit();
        Trial::of(&shop, "discussion export --format openspec").read_by("discussion links").run();
    });
}

#[test]
fn the_memory_book_survives_every_fault() {
    small_disk::with(|| {
        let shop = Shop::new();
        let reader = "memory search refunds";
        Trial::of(&shop, "memory add --text Refunds --source-key first").read_by(reader).run();
        let long = format!("memory add --source-key second --text '{}'", "refunds ".repeat(1000));
        Trial::of(&shop, &long).read_by(reader).run();
        Trial::of(&Shop::new(), "memory add --text Refunds").read_by(reader).new_each_time().run();
    });
}

#[test]
fn a_manager_task_survives_every_fault() {
    small_disk::with(|| {
        let (shop, reader) = (published(), "manager task status q3");
        Trial::of(&shop, "manager task create q3").read_by("manager task list").run();
        Trial::of(&shop, "manager task add q3 --child limits").read_by(reader).run();
        Trial::of(&shop, "manager task sync q3").read_by(reader).run();
        let line = "manager task remove q3 --child limits";
        Trial::of(&shop, line).read_by(reader).refused_once_done("unknown-child").run();
    });
}

#[test]
fn a_repair_survives_every_fault() {
    small_disk::with(|| {
        let shop = Shop::new();
        shop.frame(&["scout"]);
        shop.ok("discussion decide --text Ours");
        let log = shop.read(RECORDS);
        shop.write(RECORDS, format!("{log}{}\n", log.lines().last().unwrap().replace("Ours", "Theirs")));
        Trial::of(&shop, "discussion repair").read_by("discussion repair --dry-run").run();
    });
}
