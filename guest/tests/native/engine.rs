//! The engine, with duties that no discussion has and in another kind of run.

use okstra_discussion::base::wit::AttemptEnd;
use okstra_discussion::engine::citation::Source;
use okstra_discussion::engine::ledger::{Duties, LedgerOf, RunFolder};
use okstra_discussion::engine::refutation::Refutation;
use okstra_discussion::engine::reply::{self, RawFinding, Unusable};
use okstra_discussion::engine::{attempts, merging, roster};
use okstra_discussion::model::{AttemptStatus, Ballot, Classification, Finding, Manifest, TaskType};
use okstra_discussion::store::io::Host;
use okstra_discussion::store::tasks::task_folder;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::verbs::{ending, worker};
use crate::world::{TASK_FOLDER, project};

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
enum Diagnosis {
    Suspect,
    Doubt,
}

#[derive(Serialize, Deserialize)]
enum Said {
    Causes(Vec<Finding>),
    Doubts(Vec<Ballot>),
}

impl std::fmt::Display for Diagnosis {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{self:?}")
    }
}

impl Duties for Diagnosis {
    type Reply = Said;

    fn read_reply(self, printed: &str, source: &mut Source) -> Result<Said, Unusable> {
        #[derive(Deserialize)]
        struct Causes {
            causes: Vec<RawFinding>,
        }
        match self {
            Self::Suspect => {
                reply::findings(reply::the_object::<Causes>(printed, &["causes"], "{}")?.causes, source)
                    .map(Said::Causes)
            }
            Self::Doubt => reply::ballots(printed, source).map(Said::Doubts),
        }
    }

    fn ballots(reply: &Said) -> Option<&[Ballot]> {
        if let Said::Doubts(ballots) = reply { Some(ballots) } else { None }
    }

    fn reply_of(ballots: Vec<Ballot>) -> Said {
        Said::Doubts(ballots)
    }

    fn count(_: &Said) -> Option<usize> {
        None
    }
}

#[test]
fn other_duties_are_attempted_checked_merged_and_refuted_without_a_discussion() {
    let disk = project();
    let (task, folder) = task_folder(&disk, &disk.as_call()).unwrap();
    let runs = RunFolder::of(&folder, TaskType::Discovery);
    let run = Manifest::next(&folder, &task, TaskType::Discovery, "now").unwrap();
    let members = roster::analysers(vec![worker("a"), worker("b")], &[], &[]).unwrap();
    let attempt = |ledger: LedgerOf<Diagnosis>, printed: String| {
        let lock = disk.lock().unwrap();
        let begun = attempts::begin::<Diagnosis>(&runs, &run, "now", ledger, false, "Look.".into()).unwrap();
        drop(lock);
        let end = AttemptEnd { serial: Some(begun.serial), ..ending(Some(printed)) };
        let ended =
            attempts::finish::<Diagnosis>(&disk, &runs, "now", &begun.invocation, end, &|_| Ok(())).unwrap();
        (begun.instruction, ended.status.unwrap())
    };
    let suspicions = || runs.ledger("bug", Diagnosis::Suspect, &members[0]).unwrap();

    assert_eq!(attempt(suspicions(), "No idea.".into()), ("Look.".into(), AttemptStatus::Failed));
    let cause =
        |quote| json!({"summary": quote, "evidence": [{"path": "limit.py", "line": 1, "quote": quote}]});
    let (retry, status) =
        attempt(suspicions(), json!({"causes": [cause("LIMIT = 100"), cause("LIMIT = 7")]}).to_string());
    assert!(retry.contains("no JSON object with \"causes\""), "{retry}");
    assert_eq!(status, AttemptStatus::Completed);

    let Some(Said::Causes(causes)) = suspicions().reply else { panic!("the reply was not stored") };
    let refutation = || {
        let merged = merging::merge(&[("a-analyser", &causes)], &Vec::new()).unwrap();
        Refutation::of(&runs, "bug", Diagnosis::Doubt, &[&members[0], &members[1]], 1, merged).unwrap()
    };
    let [assignment] = <[_; 1]>::try_from(refutation().open_round).ok().unwrap();
    assert_eq!(assignment.ledger.worker.id, "b-analyser");
    let agreed = ["F-001", "F-002"].map(|finding| json!({"finding": finding, "verdict": "agree"}));
    attempt(assignment.ledger, json!({ "verdicts": agreed }).to_string());

    let classes: Vec<_> = refutation().findings.iter().map(|it| it.classification).collect();
    assert_eq!(classes, [Classification::Agreed, Classification::Unverified]);
    let own_folder = format!("{TASK_FOLDER}runs/requirements-discovery/");
    assert!(disk.files().keys().all(|path| path == "limit.py" || path.starts_with(&own_folder)));
}
