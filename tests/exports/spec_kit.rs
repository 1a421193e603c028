//! Which feature Spec Kit's own script plans after an export.

use serde_json::json;

use crate::support::*;
use crate::{installed, published};

const POINTER: &str = ".specify/feature.json";

/// Runs the first step of `/speckit.plan` in a folder of the project. Gives the specification that it would plan.
fn planned(shop: &Shop, folder: &str) -> String {
    let script = installed("spec-kit/specify_cli/core_pack/scripts/bash/setup-plan.sh");
    shop.write(&format!("{folder}/.specify/templates/plan-template.md"), "# Plan\n");
    let mut bash = shop.program(which::which("bash").unwrap());
    bash.arg(script).arg("--json").current_dir(shop.root.join(folder)).env("PATH", "/usr/bin:/bin");
    let answer = Ran::from(bash.output().unwrap()).exits(0).json();
    answer["FEATURE_SPEC"].as_str().unwrap().replace(&format!("{}/", shop.root.display()), "")
}

#[test]
fn spec_kit_plans_the_exported_feature_and_the_user_is_told_which_was_active() {
    let shop = published();
    shop.write("specs/007-older/spec.md", "# Older\n");
    let export = |flags: &str| shop.run(&format!("discussion export --format speckit {flags}")).exits(0);
    export("");
    assert!(!shop.root.join(".specify").exists());

    let older = "\u{feff}{\"feature_directory\": \"specs/007-older\",\r\n\"mine\": 1}\r\n";
    shop.write(POINTER, older);
    export("--keep-active-feature");
    assert_eq!((shop.read(POINTER), planned(&shop, ".")), (older.into(), "specs/007-older/spec.md".into()));

    assert_has(&export("").stdout, &["active feature", "Until now that was specs/007-older."]);
    assert_eq!(planned(&shop, "."), "specs/008-limits/spec.md");
    assert_has(&shop.read(POINTER), &[r#""mine": 1"#]);
    assert_eq!(
        export("--json").json()["activeFeature"],
        json!({"file": POINTER, "directory": "specs/008-limits", "previous": null})
    );
    let mut overridden = shop.command("discussion export --format speckit");
    let overridden = overridden.env("SPECIFY_FEATURE_DIRECTORY", "specs/007-older").output().unwrap();
    assert_has(&Ran::from(overridden).exits(0).stderr, &["SPECIFY_FEATURE_DIRECTORY names another feature"]);

    // Bringing an export up to date is no choice of what to work on.
    shop.write(POINTER, older);
    shop.lower_the_limit();
    shop.ok("discussion apply --format speckit --choice adopt");
    assert_eq!(shop.read(POINTER), older);

    shop.write(POINTER, "<<<<<<< HEAD\n");
    assert_has(&export("").stdout, &["was left as it is", POINTER]);
    assert_eq!(shop.read(POINTER), "<<<<<<< HEAD\n");

    shop.write("apps/web/.specify/memory/constitution.md", "# Rules\n");
    export("--output apps/web/specs");
    assert_eq!(planned(&shop, "apps/web"), "apps/web/specs/001-limits/spec.md");
}
