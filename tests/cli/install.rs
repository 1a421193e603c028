//! `install`, and the skill that it writes.

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::support::{REVISION_1, Shop, assert_has, column, finding, prints};

const CLAUDE: &str = ".claude/skills/okstra-discussion/SKILL.md";
const OTHERS: &str = ".agents/skills/okstra-discussion/SKILL.md";

fn actions(shop: &Shop, flags: &str, status: i32) -> Value {
    column(&shop.run(&format!("install {flags} --json")).exits(status).json()["files"], "action")
}

#[test]
fn the_users_skill_is_written_once_and_removed_again() {
    let shop = Shop::new();
    let installed = || [CLAUDE, OTHERS].map(|file| shop.outside.path().join(file).exists());

    assert_eq!(actions(&shop, "--dry-run", 0), json!(["created", "created"]));
    assert!(!shop.outside.path().join(".claude").exists());
    let said = shop.run("install").exits(0).stdout;
    assert_has(
        &said,
        &["claude mcp add --scope user", "gemini mcp add --scope user", "[mcp_servers.okstra]"],
    );
    assert_eq!(actions(&shop, "", 0), json!(["unchanged", "unchanged"]));
    assert_eq!(actions(&shop, "--uninstall --dry-run", 0), json!(["removed", "removed"]));
    assert_eq!(installed(), [true, true]);
    assert_eq!(shop.git("status --porcelain"), "");

    shop.ok("install --uninstall");
    assert_eq!(installed(), [false, false]);
    assert!(!shop.outside.path().join(CLAUDE).parent().unwrap().exists());
    assert_eq!(actions(&shop, "--uninstall", 0), json!(["absent", "absent"]));
}

#[test]
fn a_projects_skill_goes_to_its_root_and_names_no_path_of_this_machine() {
    let shop = Shop::new();
    let output = shop.command("install --project").current_dir(shop.root.join("src")).output().unwrap();

    assert_has(
        &String::from_utf8_lossy(&output.stdout),
        &["claude mcp add --scope project okstra -- okstra mcp"],
    );
    assert!(shop.read(CLAUDE).starts_with("---\nname: okstra-discussion\ndescription: "));
    assert_eq!(shop.read(CLAUDE), shop.read(OTHERS));
    assert!(!shop.outside.path().join(".claude").exists());
}

#[test]
fn claude_codes_own_folder_setting_is_followed() {
    let shop = Shop::new();
    let moved = shop.outside.path().join("elsewhere");

    assert!(shop.command("install").env("CLAUDE_CONFIG_DIR", &moved).output().unwrap().status.success());
    assert!(moved.join("skills/okstra-discussion/SKILL.md").exists());
}

#[test]
fn geminis_extension_is_written_on_request_and_keeps_what_the_user_added() {
    let shop = Shop::new();
    let path = "../.gemini/extensions/okstra/gemini-extension.json";
    assert_eq!(actions(&shop, "--gemini-extension --dry-run", 0), json!(["created", "created", "created"]));
    assert_eq!(actions(&shop, "", 0), json!(["created", "created"]));
    assert!(!shop.root.join(path).exists());
    shop.ok("install --gemini-extension");
    shop.write(path, shop.read(path).replace("GEMINI_API_KEY", "MY_TOKEN"));

    assert_eq!(actions(&shop, "", 0), json!(["unchanged", "unchanged", "updated"]));
    assert_has(&shop.read(path), &[r#""MY_TOKEN": "${MY_TOKEN:-}""#, "${GEMINI_API_KEY:-}"]);
    assert_has(
        &shop.run("install --project --uninstall").exits(0).stdout,
        &["extension of Gemini CLI stays"],
    );
    assert_eq!(actions(&shop, "--uninstall", 0), json!(["removed", "removed", "removed"]));

    shop.write(path, r#"{"name": "okstra"}"#);
    assert_eq!(actions(&shop, "--gemini-extension", 1)[2], "kept");
    assert_eq!(actions(&shop, "--gemini-extension --uninstall", 1)[2], "kept");
    assert_eq!(shop.read(path), r#"{"name": "okstra"}"#);
}

#[test]
fn a_foreign_or_edited_file_is_neither_overwritten_nor_removed() {
    let shop = Shop::new();
    shop.write(CLAUDE, "My own skill.\n");
    assert_eq!(actions(&shop, "--project", 1), json!(["kept", "created"]));
    let edited = shop.read(OTHERS).replace("You facilitate.", "You facilitate, in Korean.");
    shop.write(OTHERS, &edited);

    for flags in ["--project", "--project --uninstall"] {
        assert_eq!(actions(&shop, flags, 1), json!(["kept", "kept"]));
        assert_eq!((shop.read(CLAUDE), shop.read(OTHERS)), ("My own skill.\n".into(), edited.clone()));
    }
}

#[test]
fn an_earlier_releases_file_is_updated_and_converted_line_ends_are_no_edit() {
    let shop = Shop::new();
    shop.ok("install --project");
    let (current, earlier) = (shop.read(CLAUDE), "An earlier text.\n");
    let (seal, _) = current.lines().last().unwrap().split_once("sha256:").unwrap();
    shop.write(CLAUDE, format!("{earlier}\n{seal}sha256:{:x} -->\n", Sha256::digest(earlier)));
    shop.write(OTHERS, current.replace('\n', "\r\n"));

    assert_eq!(actions(&shop, "--project", 0), json!(["updated", "unchanged"]));
    assert_eq!(shop.read(CLAUDE), current);
}

#[test]
fn a_projects_symlink_leads_no_write_out_of_it() {
    let shop = Shop::new();
    let outside = shop.outside.path().join("other");
    fs::create_dir(&outside).unwrap();
    symlink(&outside, shop.root.join(".claude")).unwrap();

    assert_eq!(actions(&shop, "--project", 1), json!(["kept", "created"]));
    assert_eq!(fs::read_dir(outside).unwrap().count(), 0);
}

#[test]
fn every_command_in_the_skill_runs_in_its_order() {
    let shop = Shop::new();
    let requirements = json!([{"text": "Send Retry-After"}, {"text": "Log each refusal"}]);
    let research =
        json!({"findings": [finding("One constant", "LIMIT = 100")], "requirements": requirements});
    shop.planner("a", &[("research", prints(&research))]);
    shop.ok("install --project");
    let skill = shop.read(CLAUDE);

    for command in skill.split('`').skip(1).step_by(2).filter_map(|code| code.strip_prefix("okstra ")) {
        let version = || shop.ok("discussion status limits")["draftVersion"].to_string();
        let command =
            if command.contains("VERSION") { command.replace("VERSION", &version()) } else { command.into() };
        shop.run(&command).exits(0);
    }
    assert_has(
        &shop.read(REVISION_1),
        &["One constant", "Send Retry-After", "Allow 100 calls a minute", r#""channel": "command""#],
    );
    assert_has(&shop.read(".okstra/briefs/main/limits-implementation.md"), &["revision-001"]);
    assert_eq!(shop.ok("task status limits-implementation")["waitsFor"], "checks");
}
