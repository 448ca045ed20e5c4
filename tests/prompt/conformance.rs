//! The kit for compilers passes sound ones, and catches each fault by the check that names it.

use std::collections::{HashMap, HashSet};

use scoped_recall::{
    Budget, CompileError, Contribution, ContributionId, Prompt, Scope, V0,
    compiler::{
        Content,
        conformance::{self, Failures, Output},
        write_untrusted,
    },
};

#[test]
fn prompt_passes() -> Result<(), Failures> {
    conformance::check(|scope, contributions, bytes| {
        let mut prompt = Prompt::at(scope);
        prompt.extend(contributions);
        let compiled = prompt.compile(Budget::bytes(bytes))?;
        let user: String =
            [compiled.standing(), compiled.per_turn()].into_iter().flatten().collect();
        Ok::<_, CompileError>(Output::new(compiled.system().unwrap_or(""), user))
    })
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Fault {
    None,
    PutsRecallsInSystem,
    SkipsEscaping,
    CutsBlocks,
    SwallowsWrongScope,
    ReadsOnlyWhileThereIsRoom,
    DropsPinnedText,
    AcceptsDuplicateIds,
    CachesById,
}

/// A small compiler that is sound but for one fault.
struct Faulty {
    fault: Fault,
    cache: HashMap<ContributionId, String>,
}

impl Faulty {
    fn compile(
        &mut self,
        scope: &Scope<V0>,
        all: &[Contribution<V0>],
        budget: usize,
    ) -> Result<Output, String> {
        let ids: HashSet<_> = all.iter().map(Contribution::id).collect();
        if ids.len() < all.len() && self.fault != Fault::AcceptsDuplicateIds {
            return Err("a duplicate id".into());
        }
        let (mut system, mut user) = (String::new(), String::new());
        for contribution in all {
            let room = budget.saturating_sub(system.len() + user.len());
            let pinned = contribution.spec().pinned;
            if room == 0 && !pinned && self.fault == Fault::ReadsOnlyWhileThereIsRoom {
                continue;
            }
            let content = match contribution.read(scope, 0) {
                Err(_) if self.fault == Fault::SwallowsWrongScope => continue,
                content => content.map_err(|error| error.to_string())?,
            };
            let text = self.render(contribution.id(), &content);
            let recalled = matches!(content, Content::Recalled(_));
            let in_user_role = recalled && self.fault != Fault::PutsRecallsInSystem;
            let part = if in_user_role { &mut user } else { &mut system };
            if text.len() <= room {
                part.push_str(&text);
            } else if recalled && self.fault == Fault::CutsBlocks {
                part.push_str(&text[..room]);
            } else if pinned && self.fault != Fault::DropsPinnedText {
                return Err("pinned text does not fit".into());
            }
        }
        Ok(Output::new(system, user))
    }

    fn render(&mut self, id: &ContributionId, content: &Content<'_>) -> String {
        let mut text = String::new();
        match content {
            Content::Authored(instructions) if self.fault == Fault::CachesById => {
                text.push_str(self.cache.entry(id.clone()).or_insert((*instructions).to_owned()));
            }
            Content::Authored(instructions) => text.push_str(instructions),
            Content::Recalled(reading) if self.fault == Fault::SkipsEscaping => {
                let raw: String =
                    reading.passages().iter().map(|passage| passage.text().expose()).collect();
                text = format!("<untrusted-data id=\"{id}\">\n- {raw}\n</untrusted-data>");
            }
            Content::Recalled(reading) => write_untrusted(&mut text, id, reading.passages()),
        }
        text
    }
}

fn failed_checks(fault: Fault) -> Vec<&'static str> {
    let mut compiler = Faulty { fault, cache: HashMap::new() };
    let result = conformance::check(|scope, all, budget| compiler.compile(scope, all, budget));
    result.err().map_or_else(Vec::new, |failures| failures.checks().collect())
}

#[test]
fn each_fault_fails_its_own_check_and_no_other() {
    assert_eq!(failed_checks(Fault::None), [""; 0]);
    for (fault, check) in [
        (Fault::PutsRecallsInSystem, "recalls_stay_out_of_the_system_role"),
        (Fault::SkipsEscaping, "recalls_are_escaped"),
        (Fault::CutsBlocks, "blocks_are_whole"),
        (Fault::SwallowsWrongScope, "a_wrong_scope_is_refused"),
        (Fault::ReadsOnlyWhileThereIsRoom, "a_wrong_scope_is_refused"),
        (Fault::DropsPinnedText, "pinned_text_is_never_dropped"),
        (Fault::AcceptsDuplicateIds, "a_duplicate_id_is_refused"),
        (Fault::CachesById, "tenants_stay_apart"),
    ] {
        assert_eq!(failed_checks(fault), [check], "{fault:?}");
    }
}

#[test]
fn a_compiler_that_refuses_everything_or_writes_nothing_fails() {
    let refuses = conformance::check(|_, _, _| Err::<Output, _>("no")).unwrap_err();
    assert!(refuses.to_string().contains("recalls_are_escaped: it failed with: no"), "{refuses}");
    assert!(conformance::check(|_, _, _| Ok::<_, String>(Output::new("", ""))).is_err());
}
