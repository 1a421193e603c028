//! Hands scout the user's own words. It reads no instruction, because it does not reason.

use crate::base::error::{Error, Result};
use crate::client::task::Task;
use crate::model::{BegunAttempt, Content, Duty};
use crate::workers::scout::{self, Answer, Request};

pub fn request(draft: &Content) -> Request {
    let answers = draft
        .user_answers()
        .map(|(question, answer)| Answer { question: question.text.clone(), text: answer.text.clone() });
    Request {
        subject: draft.subject_text().into(),
        question: draft.question_text().into(),
        descriptions: draft
            .start_inputs
            .iter()
            .map(|it| it.content.as_ref().unwrap_or(&it.text).clone())
            .collect(),
        answers: answers.collect(),
        materials: draft.materials.iter().map(|it| it.text.clone()).collect(),
        asked: draft.questions.iter().map(|it| it.text.clone()).collect(),
    }
}

pub fn reply(task: &Task, begun: &BegunAttempt<Duty>) -> Result<String> {
    let (root, question) = (&task.project.root, begun.question.as_deref().unwrap_or_default());
    let request = request(&task.draft()?.draft.content);
    match begun.duty {
        Duty::Research => scout::research(root, &request),
        Duty::Verify => Ok(scout::verify(&begun.findings)),
        Duty::Question => scout::answer(root, question, &request),
        Duty::Merge | Duty::Draft => Err(Error::usage("Scout cannot be the editor.")),
        Duty::Report => Ok("Scout searches and does not reason, so it writes no narrative.".into()),
    }
}
