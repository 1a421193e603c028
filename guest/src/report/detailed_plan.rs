//! Recognises a detailed implementation plan, which a discussion must not write.
//!
//! It goes by shape, so it can be wrong both ways. That is why its finding is only an advisory.

/// Steps start with one of these in English. A finding or a requirement may too, but those are not numbered.
const EDITS: [&str; 24] = [
    "add",
    "change",
    "commit",
    "create",
    "define",
    "delete",
    "deploy",
    "edit",
    "extend",
    "extract",
    "implement",
    "import",
    "insert",
    "migrate",
    "modify",
    "move",
    "open",
    "refactor",
    "remove",
    "rename",
    "replace",
    "run",
    "update",
    "write",
];
/// Korean puts the verb last, with an ending.
const KOREAN_EDITS: [&str; 8] = ["추가", "수정", "생성", "삭제", "구현", "작성", "변경", "교체"];
const TITLES: [&str; 4] = ["implementation plan", "implementation steps", "구현 계획", "구현 단계"];

/// Why the text reads as a plan, if it does.
pub fn recognise(text: &str) -> Option<String> {
    let text = text.to_lowercase();
    let starts_patch =
        |line: &str| ["diff --git ", "@@ -", "*** begin patch"].iter().any(|it| line.starts_with(it));
    if text.lines().any(starts_patch) {
        return Some("it holds a patch".into());
    }
    let is_titled = text.lines().any(is_title);
    let steps: Vec<_> = text.lines().flat_map(|line| steps_of(line, is_titled)).collect();
    let edits: Vec<_> = steps.iter().filter(|step| is_edit(step)).collect();
    if is_titled && steps.len() >= 2 && !edits.is_empty() {
        return Some(format!("it lists {} steps as an implementation plan", steps.len()));
    }
    let names_code = edits.iter().copied().flatten().any(|word| is_code(word));
    (edits.len() >= 3 && names_code)
        .then(|| format!("it lists {} ordered steps that change code", edits.len()))
}

fn bare(word: &str) -> &str {
    word.trim_matches(|character: char| !character.is_alphanumeric())
}

/// A heading or a lead-in. A sentence that only mentions a plan is neither.
fn is_title(line: &str) -> bool {
    TITLES.iter().any(|title| match line.split_once(title) {
        Some((before, after)) => {
            line.starts_with('#') || after.trim_start_matches('*').starts_with(':') || bare(before).is_empty()
        }
        None => false,
    })
}

/// The words of each step. One line may hold several, as a JSON string often does.
fn steps_of(line: &str, with_bullets: bool) -> Vec<Vec<&str>> {
    let (mut steps, mut previous): (Vec<Vec<&str>>, _) = (Vec::new(), "");
    for word in line.split_whitespace() {
        let number = bare(word).trim_end_matches("단계");
        let is_number = (1..=2).contains(&number.len()) && number.bytes().all(|byte| byte.is_ascii_digit());
        let is_ordinal = word.trim_end_matches('*').ends_with(['.', ')'])
            || word.contains("단계")
            || ["step", "phase"].contains(&bare(previous));
        let is_checkbox = (previous, word) == ("[", "]");
        let is_bullet = with_bullets && previous.is_empty() && ["-", "*"].contains(&word);
        match steps.last_mut() {
            _ if (is_number && is_ordinal) || is_checkbox || is_bullet => steps.push(Vec::new()),
            Some(step) if !bare(word).is_empty() => step.push(word),
            _ => {}
        }
        previous = word;
    }
    steps.retain(|step| !step.is_empty());
    steps
}

fn is_edit(step: &[&str]) -> bool {
    // "In src/limit.py, add …"
    let verb = if step.first() == Some(&"in") { step.get(2) } else { step.first() };
    let is_korean_edit = |word: &&str| {
        let endings = KOREAN_EDITS.iter().filter_map(|stem| bare(word).strip_prefix(stem));
        endings.into_iter().any(|ending| ["", "한다", "합니다", "하기", "하고"].contains(&ending))
    };
    verb.is_some_and(|verb| EDITS.contains(&bare(verb))) || step.iter().any(is_korean_edit)
}

/// A path, a file name, a call, or anything in backticks.
fn is_code(word: &str) -> bool {
    let is_name = |part: &str| part.len() >= 2 && part.starts_with(|first: char| first.is_ascii_alphabetic());
    word.contains('`')
        || word.contains("()")
        || bare(word).rsplit_once('.').is_some_and(|(stem, extension)| stem.len() >= 2 && is_name(extension))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ordered_edits_and_patches_are_plans() {
        for plan in [
            "1. Create src/bucket.py\n2. Edit `allow` to call it\n3. Add tests",
            "Step 1: create bucket.py. Step 2: in limit.py, replace the check. Step 3: run the tests.",
            "## Implementation Plan\n- Add a bucket\n- Wire it in",
            "Implementation plan: 1) add a bucket 2) ship it",
            "- [ ] **Add** bucket.rs\n- [ ] Update allow()\n- [ ] Write tests",
            "1단계: src/limit.py 를 수정한다\n2단계: 버킷을 추가한다\n3단계: 테스트 작성",
            "Apply this:\n```diff\n@@ -1 +1 @@\n-LIMIT = 100\n+LIMIT = 60\n```",
        ] {
            assert!(recognise(plan).is_some(), "{plan}");
        }
    }

    #[test]
    fn findings_options_and_requirements_are_not() {
        for text in [
            "Add a token bucket in src/limit.py",
            "Add a limit\nUpdate docs/api.md\nRemove the old flag",
            "1. limit.py holds the constant\n2. allow() reads it\n3. api.py calls allow()",
            "Three options: 1. Add a proxy 2. Change the plans, e.g. by tier 3. Remove the limit",
            "The implementation plan is left to the follow-up.\n- Add a limit\n- Keep billing",
            "1. limit.py 는 수정되지 않았다\n2. 한도가 변경된 적 없다\n3. 추가된 테스트가 없다",
            "The limit rose from 10. It is now 60. Tests expect 50.",
        ] {
            assert_eq!(recognise(text), None, "{text}");
        }
    }
}
