"""Each rule of check_layout.py, on made-up trees."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import check_layout


class LayoutTest(unittest.TestCase):
    def tree(self, files: dict[str, str]) -> Path:
        root = Path(self.enterContext(tempfile.TemporaryDirectory()))
        for name, source in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(source, encoding="utf-8")
        return root

    def assert_problems(self, files: dict[str, str], *starts: str) -> None:
        problems, _ = check_layout.check(self.tree(files))
        self.assertEqual(len(problems), len(starts), problems)
        for problem, start in zip(problems, starts, strict=True):
            self.assertEqual(problem[: len(start)], start)

    def test_a_crate_has_at_most_twelve_entries(self) -> None:
        for folder in ("host", "guest/src"):
            twelve = {f"{folder}/file{number}.rs": "" for number in range(12)}
            self.assert_problems(twelve)
            self.assert_problems({**twelve, f"{folder}/base/mod.rs": ""}, f"{folder}: has 13 entries")

    def test_a_folder_is_a_layer_of_its_own_crate(self) -> None:
        files = {"host/engine/mod.rs": "", "guest/src/app/mod.rs": ""}
        self.assert_problems(files, "host/engine: is not one", "guest/src/app: is not one")

    def test_a_later_layer_is_found_however_it_is_spelled(self) -> None:
        layers = {"host/lib.rs": "pub use app::run::Run;", "host/app/mod.rs": "", "host/app/run.rs": ""}
        for source in (
            "\nuse crate::app::run;",
            "\nuse crate::app::{self as other};",
            "\nuse crate::app::*;",
            "use crate::{base::{one, two},\n app::{run::Run}};",
            "\nuse super::super::app;",
            "\nuse self::super::super::app;",
            "\nuse crate::Run;",
            "\nfn f() { crate::app::run::start::<u8>() }",
            "\nmacro_rules! m { () => { $crate::app::run::start() } }",
            "mod inner { fn f() {}\n use super::super::super::app; }",
            "mod inner { fn f() {} }\n use super::super::app;",
            "use crate::*;\nfn f() { app::run::start() }",
            "fn f<'a>(_: &'a u8) { ['\"', '\\'', '{'];\n crate::app::f(\"\") }",
        ):
            with self.subTest(source):
                files = {**layers, "host/base/disk.rs": source}
                self.assert_problems(files, "host/base/disk.rs:2: base uses app")

    def test_an_earlier_layer_may_be_used(self) -> None:
        self.assert_problems({"host/base/mod.rs": "", "host/app/mod.rs": "use crate::base;"})

    def test_the_guest_has_an_order_of_its_own(self) -> None:
        files = {"guest/src/store/mod.rs": "use crate::report;", "guest/src/report/mod.rs": ""}
        self.assert_problems(files, "guest/src/store/mod.rs:1: store uses report")

    def test_comments_and_strings_are_not_code(self) -> None:
        source = r"""// crate::app::f
            /* /* nested */ crate::app::f */
            const TEXTS: [&str; 2] = ["\" crate::app::f
                ", r#"" crate::app::f"#];
            use crate::app;"""
        self.assert_problems({"host/app/mod.rs": "", "host/base/mod.rs": source}, "host/base/mod.rs:5:")

    def test_the_model_uses_only_itself(self) -> None:
        files = {"model/ids.rs": "", "model/mod.rs": "", "host/base/mod.rs": "use crate::model::ids;"}
        self.assert_problems({**files, "model/run.rs": "use {crate::model::ids, super::ids::Id, serde::de};"})
        for source in ("use crate::Error;", "use super::super::Error;"):
            self.assert_problems({**files, "model/run.rs": source}, "model/run.rs:1: model uses")

    def test_the_schemas_stand_outside_the_order(self) -> None:
        self.assert_problems(
            {"guest/src/schema.rs": "use crate::store;", "guest/src/store/mod.rs": "use crate::schema;"}
        )

    def test_siblings_form_no_cycle_at_any_depth(self) -> None:
        files = {
            "host/app/mod.rs": "",
            "host/app/run/mod.rs": "",
            "host/app/run/a.rs": "use super::b::inner::B;",
            "host/app/run/b/mod.rs": "",
            "host/app/run/b/inner.rs": "use crate::app::run::c;",
            "host/app/run/c.rs": "",
        }
        self.assert_problems(files)
        self.assert_problems(
            {**files, "host/app/run/c.rs": "\nfn f() { super::a::f() }"},
            "host/app/run/a.rs:1: import cycle app::run::a -> app::run::b -> app::run::c -> app::run::a, "
            "closed by host/app/run/b/inner.rs:1, host/app/run/c.rs:2",
        )

    def test_a_parent_and_its_child_may_use_each_other(self) -> None:
        parent = "pub use self::a::A; pub struct Shared;"
        self.assert_problems({"host/app/mod.rs": parent, "host/app/a.rs": "use super::Shared;"})

    def test_a_re_export_hides_no_cycle(self) -> None:
        files = {
            "host/app/mod.rs": "pub use self::{a::A, b::B};",
            "host/app/a.rs": "use super::B;",
            "host/app/b.rs": "use crate::app::A;",
        }
        self.assert_problems(files, "host/app/a.rs:1: import cycle")

    def test_the_engine_never_names_a_discussion(self) -> None:
        files = {"guest/src/engine/votes.rs": "struct Vote;\n// As in a DISCUSSION."}
        self.assert_problems(files, "guest/src/engine/votes.rs:2: the engine")

    def test_only_the_fronts_print_and_handle_signals(self) -> None:
        for source in (
            'fn f() { print!("") }',
            'fn f() { std::eprintln!("") }',
            "fn f() { io::stdout() }",
            "use std::io::{self, stderr};",
            "use console::style;",
            "fn f() { indicatif::ProgressBar::new(1) }",
            "use crate::base::{disk, signals};",
            "use signal_hook::flag;",
        ):
            with self.subTest(source):
                self.assert_problems({"host/app/run.rs": source}, "host/app/run.rs:1: app must")
                self.assert_problems({"host/fronts/cli.rs": source})
        self.assert_problems({"host/app/run.rs": 'fn f() { command.stdout(output.stderr); "println!()" }'})

    def test_look_ups_are_counted_outside_tests(self) -> None:
        one = 'fn f() { value["key"] }'
        files = {
            "host/app/mod.rs": """
                #[cfg(test)] mod fixtures;
                #[cfg(test)] pub mod checks { fn f() { value["key"] } }
                fn six() { a["b"]["c"]; f()?["d"]; a.0["e"]; a.get("f"); a.pointer("/g"); }
                fn none() { vec!["a"]; f(["a"], &["a"]); for _ in ["a"] {} a[0]; a.get(key); get("a"); }
                // value["key"]""",
            "host/app/fixtures.rs": one,
            "host/app/tests.rs": one,
            "host/base/tests/disk.rs": one,
            "guest/src/base/mod.rs": one,
        }
        self.assertEqual(check_layout.check(self.tree(files)), ([], 6))

    def test_the_command_allows_sixty_look_ups(self) -> None:
        def run(count: int) -> subprocess.CompletedProcess[str]:
            root = self.tree({"host/app/mod.rs": 'fn f() { value["key"] }\n' * count})
            return subprocess.run(
                [sys.executable, check_layout.__file__, root], capture_output=True, text=True
            )

        allowed, refused = run(60), run(61)
        self.assertEqual((allowed.returncode, refused.returncode), (0, 1))
        self.assertIn("has 60 look-ups", allowed.stdout)
        self.assertIn("host/app/mod.rs:61: look-up by name\nhost: has 61 look-ups", refused.stderr)


if __name__ == "__main__":
    unittest.main()
