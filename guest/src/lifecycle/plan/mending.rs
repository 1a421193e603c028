//! After a rejection, the plan gains a stage that mends what was found. It costs no call, and the user approves it.

use std::collections::BTreeSet;

use super::validity;
use crate::lifecycle::state::Lifecycle;
use crate::model::lifecycle::{Plan, Stage};

/// None where no mending is due, or where that stage would be invalid. The planner is then asked.
pub fn plan(state: &Lifecycle) -> Option<Plan> {
    let (rejected, last) = (state.verification(state.mending.as_ref()?)?, &state.plans.last()?.plan);
    let stages = &last.map.stages;
    let tests: BTreeSet<_> = stages.iter().flat_map(|stage| stage.tests.clone()).collect();
    // It may touch what the plan has touched, and each file in which a defect was found.
    let cited = rejected
        .open_defects(state)
        .flat_map(|defect| &defect.evidence)
        .filter(|citation| citation.grounds());
    let planned = stages.iter().flat_map(|stage| stage.files.clone());
    let mut files: BTreeSet<_> = planned.chain(cited.filter_map(|citation| citation.path.clone())).collect();
    files.retain(|file| {
        !tests.iter().any(|test| file == test || (test.ends_with('/') && file.starts_with(test)))
    });
    let mending = Stage {
        id: stages.iter().map(|stage| stage.id).max()?.checked_add(1)?,
        title: "Mend what final verification found".into(),
        depends_on: stages.iter().map(|stage| stage.id).collect(),
        files: files.into_iter().collect(),
        tests: tests.into_iter().collect(),
        steps: rejected.findings(state).iter().map(|finding| format!("Mend this: {finding}")).collect(),
        covers: rejected.open_requirements(state).map(|requirement| requirement.id.clone()).collect(),
        proof: None,
        no_proof: Some("Final verification judges the whole task again.".into()),
        changes_tests: None,
    };
    let mut plan = Plan {
        is_mending: true,
        is_amended: false,
        note: None,
        verdicts: Vec::new(),
        verifiers: Vec::new(),
        ..last.clone()
    };
    plan.map.stages.push(mending);
    let is_valid = plan.requirements == state.requirements()
        && validity::fault(&plan.map, &state.requirements_to_plan()).is_none();
    is_valid.then_some(plan)
}
