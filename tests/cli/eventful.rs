//! A task in which all has happened that a report can show.

use serde_json::{Value, json};

use crate::builders::{RUN_TESTS, all_met, honest_work, honest_work_and, part, unmet, with_defect};
use crate::planners::{option, plan};
use crate::support::{Shop, finding, prints};

pub const TASK: &str = "story";
/// The requirement that the fix cycle adds.
const OF_THE_FIX: &str = "N-1001";

/// Gives the words of a user or a worker, from those that they would be in an ordinary task.
pub type Voice<'a> = &'a dyn Fn(&str) -> String;

pub fn ordinary(words: &str) -> String {
    words.into()
}

fn quoted(text: &str) -> String {
    shlex::try_quote(text).unwrap().into()
}

/// What a command or a file's name can hold of a text.
fn on_one_line(text: &str) -> String {
    text.chars().filter(|it| !it.is_control() && *it != '\u{202e}').take(120).collect()
}

fn with_the_fix_met(mut review: Value) -> Value {
    let mut met = all_met()["requirements"][0].take();
    met["id"] = OF_THE_FIX.into();
    review["requirements"].as_array_mut().unwrap().push(met);
    review
}

struct Story<'a> {
    shop: Shop,
    say: Voice<'a>,
}

/// Stage 1 fails its proof, and is then allowed a file outside its plan. Stage 2 has no proof. The verdict is
/// `rejected` until N-0002 and D-0001 are waived. After the hand-off, a fix cycle adds stage 3, and somebody's branch
/// is reviewed.
pub fn shop(say: Voice) -> Shop {
    let story = Story { shop: Shop::ready_to_build(&[]), say };
    story.shop.git(&format!("config user.name {}", quoted(&format!("Kim {}", on_one_line(&say("Lee"))))));
    story.plan();
    story.build();
    story.waive_and_hand_off();
    story.fix();
    story.review_a_branch();
    story.shop
}

impl Story<'_> {
    /// `TEXT` in the line stands for the words.
    #[track_caller]
    fn told(&self, line: &str, words: &str) -> Value {
        self.shop.ok(&line.replace("TEXT", &quoted(&(self.say)(words))))
    }

    #[track_caller]
    fn run_until(&self, wait: &str) {
        let status = self.shop.ok(&format!("run {TASK}"));
        assert_eq!(status["waitsFor"], wait, "{status}");
    }

    fn will_plan(&self, requirements: Value, stages: &[Value]) {
        let say = self.say;
        let cited = finding(&say("The limit is one constant"), "LIMIT = 100");
        let discovery = json!({
            "category": "bugfix",
            "next": "error-analysis",
            "rationale": say("A limit exists, and nothing enforces it"),
            "requirements": requirements,
            "questions": [{"text": say("Is the limit for each key or each address?")}],
        });
        let hypothesis = json!({"cause": say("Nothing counts"), "evidence": cited["evidence"], "validation": say("Send 101")});
        let diagnosis = json!({"symptom": say("No request is refused"), "hypotheses": [hypothesis]});
        let mut offered = option(&say("A token bucket"));
        offered["covers"] = json!(["N-0001", "N-0002", OF_THE_FIX]);
        (offered["summary"], offered["risks"]) =
            (say("Count in the gateway").into(), json!([say("A restart forgets")]));
        let mut planned = plan(stages);
        planned["rollback"] = say("Revert the commits; no data changes").into();
        let replies = [
            ("research", json!({"findings": [cited]})),
            ("discover", discovery),
            ("diagnose", diagnosis),
            ("options", json!({"options": [offered]})),
            ("plan", planned),
        ];
        let duties = replies.map(|(duty, reply)| (duty, prints(&reply)));
        ["a", "b", "c"].into_iter().for_each(|name| self.shop.builder(name, &duties));
    }

    fn stage(&self, id: u32, title: &str, covers: &[&str]) -> Value {
        let mut stage = part(id, &[]);
        (stage["title"], stage["covers"]) = ((self.say)(title).into(), json!(covers));
        stage["steps"] = json!([(self.say)("Write the code and its test")]);
        stage["proof"] =
            format!("sh tests/test_{id}.sh # {}", on_one_line(&(self.say)("the new test"))).into();
        stage
    }

    /// Answers and selects as a user who agrees would.
    fn approve(&self, mut status: Value) {
        loop {
            match status["waitsFor"].as_str() {
                Some("answer") => {
                    let id = status["nextQuestion"]["id"].as_str().unwrap();
                    self.told(&format!("task answer {TASK} --question {id} --text=TEXT"), "For each key")
                }
                Some("selection") => self.shop.ok(&format!("task select {TASK} --option 1")),
                _ => break,
            };
            status = self.shop.ok(&format!("run {TASK}"));
        }
        assert_eq!(status["waitsFor"], "approval", "{status}");
        self.shop.ok(&format!("plan approve {TASK}"));
    }

    fn plan(&self) {
        let mut unproven = self.stage(2, "Exempt the internal network", &["N-0001", "N-0002"]);
        unproven.as_object_mut().unwrap().remove("proof");
        unproven["dependsOn"] = json!([1]);
        unproven["noProof"] = (self.say)("It needs the staging network").into();
        unproven["changesTests"] = (self.say)("The old test counts every caller").into();
        let requirements = json!([
            {"text": (self.say)("Allow each API key 100 requests a minute"), "verify": (self.say)("one more gets 429")},
            {"text": (self.say)("Leave internal callers unlimited")},
        ]);
        self.will_plan(
            requirements,
            &[self.stage(1, "Count the requests of each key", &["N-0001"]), unproven],
        );
        let check = quoted(&format!("{RUN_TESTS} # {}", on_one_line(&(self.say)("all tests"))));
        let about = quoted(&(self.say)("Enforce the rate limit"));
        self.approve(
            self.shop
                .ok(&format!("run {TASK} --about={about} --worker a --worker b --worker c --check {check}")),
        );
    }

    fn build(&self) {
        let complaint =
            format!("printf '%s\\n' {}; exit 1", quoted(&(self.say)("expected 429, and got 200")));
        let failing = honest_work_and(&format!("printf '%s\\n' {} > tests/test_1.sh", quoted(&complaint)));
        let stray = format!("./notes {}", on_one_line(&(self.say)("on limits")).replace('/', ""));
        let stray: String = stray.chars().take(60).collect();
        self.shop
            .executes(1, &[&failing, &honest_work_and(&format!("echo 1 > {}", quoted(stray.trim_end())))]);
        self.shop.executes(2, &[&honest_work()]);
        self.run_until("decision");
        self.told(
            &format!("task resolve {TASK} --choice allow --text=TEXT"),
            "The notes belong to the change",
        );
    }

    fn waive_and_hand_off(&self) {
        let mut defective = with_defect(&(self.say)("The limit cannot be configured"));
        let false_citation =
            json!({"path": "src/limit.py", "line": 2, "quote": (self.say)("limit = read()")});
        defective["defects"][0]["evidence"].as_array_mut().unwrap().push(false_citation);
        self.shop.one_reviews("a", None, &[unmet("N-0002", &(self.say)("Internal callers are counted too"))]);
        self.shop.one_reviews("b", None, &[defective, all_met()]);
        self.run_until("decision");
        self.told(&format!("task waive {TASK} --requirement N-0002 --reason=TEXT"), "I tried it on staging");
        self.told(&format!("task waive {TASK} --defect D-0001 --reason=TEXT"), "That is another task");
        self.shop.ok(&format!("task handoff {TASK} --action keep"));
    }

    fn fix(&self) {
        let requirements = json!([{"text": (self.say)("Count on after a restart")}]);
        self.will_plan(requirements, &[self.stage(3, "Keep the count on disk", &[OF_THE_FIX])]);
        self.shop.reviews(Some(3), &[with_the_fix_met(all_met())]);
        self.shop.reviews(None, &[with_the_fix_met(all_met())]);
        let still_unmet = unmet("N-0002", &(self.say)("Internal callers are counted too"));
        self.shop.one_reviews("a", None, &[with_the_fix_met(still_unmet)]);
        self.approve(
            self.told(&format!("run {TASK} --fix-cycle yes --about=TEXT"), "A restart forgets the count"),
        );
        self.run_until("handoff");
    }

    fn review_a_branch(&self) {
        let is_allowed = |it: &char| it.is_ascii_graphic() && !"~^:?*[\\/.{".contains(*it);
        let name: String = (self.say)("counter").chars().filter(is_allowed).take(40).collect();
        let branch = quoted(&format!("mine/x{name}"));
        self.shop.git(&format!("switch -q -c {branch}"));
        self.shop.write("src/counter.py", "COUNTS = {}\n");
        self.shop.commit_the_source();
        self.shop.git("switch -q main");
        self.shop.one_reviews(
            "c",
            None,
            &[with_the_fix_met(unmet("N-0001", &(self.say)("Nothing reads the counts")))],
        );
        self.shop.run(&format!("review {TASK} --head {branch}")).exits(1);
    }
}
