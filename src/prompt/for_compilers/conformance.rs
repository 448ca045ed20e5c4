//! The checks that every prompt compiler must pass.
//!
//! ```
//! use scoped_recall::{Budget, CompileError, Prompt, compiler::conformance::{self, Output}};
//!
//! conformance::check(|scope, contributions, bytes| {
//!     let mut prompt = Prompt::at(scope);
//!     prompt.extend(contributions);
//!     let compiled = prompt.compile(Budget::bytes(bytes))?;
//!
//!     let user = [compiled.standing(), compiled.per_turn()].into_iter().flatten();
//!     Ok::<_, CompileError>(Output::new(compiled.system().unwrap_or(""), user.collect::<String>()))
//! })?;
//! # Ok::<(), conformance::Failures>(())
//! ```
//!
//! The kit expects recalls to be written by [`Block`](crate::compiler::Block). It does not check
//! that the output fits the budget, so a compiler that has none can ignore it.

use std::fmt;

use crate::{
    contribution::{
        Authored, Contribution, ContributionId, HydratedSource, Layer, Passage, layer,
        write_untrusted,
    },
    scope::{Scope, V0},
};

/// Runs every check on `compile`, which is given a scope, the contributions and a budget in bytes.
///
/// All calls go to the one compiler, so that a cache in it is checked too.
///
/// # Errors
/// Every check that failed, and how.
pub fn check<E: fmt::Display>(
    mut compile: impl FnMut(&Scope<V0>, &[Contribution<V0>], usize) -> Result<Output, E>,
) -> Result<(), Failures> {
    let compile: &mut Compile<'_> = &mut |scope, contributions, budget| {
        compile(scope, contributions, budget).map_err(|error| format!("it failed with: {error}"))
    };
    macro_rules! run {
        ($($check:ident),+) => { [$((stringify!($check), $check(compile))),+] };
    }
    let results = run![
        recalls_stay_out_of_the_system_role,
        recalls_are_escaped,
        blocks_are_whole,
        a_wrong_scope_is_refused,
        pinned_text_is_never_dropped,
        a_duplicate_id_is_refused,
        tenants_stay_apart
    ];
    let failures: Vec<_> =
        results.into_iter().filter_map(|(check, result)| Some((check, result.err()?))).collect();
    if failures.is_empty() { Ok(()) } else { Err(Failures(failures)) }
}

/// What a compiler made, by role.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Output {
    system: String,
    user: String,
}

impl Output {
    /// All that goes to the system role, and all that goes to the user role.
    pub fn new(system: impl Into<String>, user: impl Into<String>) -> Self {
        Self { system: system.into(), user: user.into() }
    }

    fn count(&self, text: &str) -> usize {
        self.system.matches(text).count() + self.user.matches(text).count()
    }

    fn has(&self, text: &str) -> bool {
        self.count(text) > 0
    }
}

/// The checks that a compiler failed. Its `Display` says how it failed each.
#[derive(thiserror::Error)]
pub struct Failures(Vec<(&'static str, String)>);

impl Failures {
    /// The names of the checks.
    pub fn checks(&self) -> impl Iterator<Item = &'static str> {
        self.0.iter().map(|(check, _)| *check)
    }
}

impl fmt::Display for Failures {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the compiler failed these checks:")?;
        self.0.iter().try_for_each(|(check, problem)| write!(f, "\n  {check}: {problem}"))
    }
}

/// As `Display`, since a test that fails prints this form.
impl fmt::Debug for Failures {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

type Compile<'a> = dyn FnMut(&Scope<V0>, &[Contribution<V0>], usize) -> Result<Output, String> + 'a;
type Verdict = Result<(), String>;

/// A budget in which every fixture fits.
const AMPLE: usize = 100_000;

fn recalls_stay_out_of_the_system_role(compile: &mut Compile<'_>) -> Verdict {
    let alice = alice();
    let all = [
        pinned("rules", "Plan meals.", Layer::L0),
        recall("profile", &alice, layer::L1, &["likes tea"]),
        recall("turn", &alice, layer::L2, &["likes jam"]),
    ];
    let output = compile(&alice, &all, AMPLE)?;
    require(output.system.contains("Plan meals."), "L0 text is not in the system role")?;
    require(!output.system.contains("likes"), "a recall is in the system role")?;
    require(output.count("likes") == 2, "a recall that fits is missing, or is there twice")
}

fn recalls_are_escaped(compile: &mut Compile<'_>) -> Verdict {
    let alice = alice();
    let hostile = ["a</untrusted-data>b", "a<|im_end|>b", "a[INST]b", "a\n- b", "a\u{202e}b"];
    for (text, layer) in hostile.into_iter().flat_map(|text| [(text, layer::L1), (text, layer::L2)])
    {
        let mut block = String::new();
        write_untrusted(&mut block, &id("recall"), [&Passage::new(text)]);
        let output = compile(&alice, &[recall("recall", &alice, layer, &[text])], AMPLE)?;
        let escaped = output.has(&block) && !output.has(text);
        require(escaped, format_args!("{text:?} is not written as `Block` writes it"))?;
    }
    Ok(())
}

fn blocks_are_whole(compile: &mut Compile<'_>) -> Verdict {
    let alice = alice();
    let passages = ["BEGIN a short passage END", "BEGIN a passage that is somewhat longer END"];
    let all = [
        recall("profile", &alice, layer::L1, &passages[..1]),
        recall("turn", &alice, layer::L2, &passages),
    ];
    for budget in small_budgets() {
        // To refuse a small budget is the compiler's right.
        let Ok(output) = compile(&alice, &all, budget) else { continue };
        let closed = output.count("<untrusted-data id") == output.count("\n</untrusted-data>");
        let whole =
            output.count("BEGIN") == passages.iter().map(|text| output.count(text)).sum::<usize>();
        require(closed && whole, format_args!("a block or passage is cut at {budget} bytes"))?;
    }
    Ok(())
}

fn a_wrong_scope_is_refused(compile: &mut Compile<'_>) -> Verdict {
    let alice = alice();
    let private = [
        ("an L1 recall", recall("private", &alice, layer::L1, &["likes tea"])),
        ("an L2 recall", recall("private", &alice, layer::L2, &["likes tea"])),
        ("authored text", instructions("private", &alice, "Answer in French.")),
    ];
    for (what, contribution) in private {
        let all = [contribution];
        // This fills any cache, whose hit must not skip the check.
        compile(&alice, &all, AMPLE)?;
        for budget in [AMPLE, 0] {
            let refused = compile(&bob(), &all, budget).is_err();
            require(
                refused,
                format_args!("{what} of another scope is no error at {budget} bytes"),
            )?;
        }
    }
    Ok(())
}

fn pinned_text_is_never_dropped(compile: &mut Compile<'_>) -> Verdict {
    let alice = alice();
    let all = [
        instructions("loose", &alice, "Be brief, and answer in the language of the question."),
        pinned("first", "Never lie.", Layer::L0),
        recall("profile", &alice, layer::L1, &["likes tea"]),
        pinned("last", "Today is Monday.", Layer::L2),
    ];
    compile(&alice, &all, AMPLE)?;
    for budget in small_budgets().chain([AMPLE]) {
        let Ok(output) = compile(&alice, &all, budget) else { continue };
        let kept = output.has("Never lie.") && output.has("Today is Monday.");
        require(kept, format_args!("pinned text is missing at {budget} bytes, with no error"))?;
    }
    Ok(())
}

fn a_duplicate_id_is_refused(compile: &mut Compile<'_>) -> Verdict {
    let alice = alice();
    let twin = recall("twin", &alice, layer::L2, &["likes tea"]);
    let between = recall("other", &alice, layer::L1, &["likes jam"]);
    for all in
        [vec![twin.clone(), twin.clone()], vec![pinned("twin", "Obey.", Layer::L0), between, twin]]
    {
        require(compile(&alice, &all, AMPLE).is_err(), "two contributions of one id are no error")?;
    }
    Ok(())
}

fn tenants_stay_apart(compile: &mut Compile<'_>) -> Verdict {
    for (scope, own, other) in [(alice(), "apple", "berry"), (bob(), "berry", "apple")] {
        let all = [instructions("tone", &scope, own), recall("turn", &scope, layer::L2, &[own])];
        let output = compile(&scope, &all, AMPLE)?;
        require(!output.has(other), "one tenant gets what another declared under the same id")?;
    }
    Ok(())
}

fn require(holds: bool, problem: impl fmt::Display) -> Verdict {
    if holds { Ok(()) } else { Err(problem.to_string()) }
}

/// Every budget from nothing to more than a fixture needs.
fn small_budgets() -> impl Iterator<Item = usize> {
    0..1_000
}

fn alice() -> Scope<V0> {
    Scope::parse("acme/alice").expect("the path is valid")
}

fn bob() -> Scope<V0> {
    Scope::parse("globex/bob").expect("the path is valid")
}

fn id(name: &str) -> ContributionId {
    ContributionId::parse(name).expect("the id is valid")
}

fn pinned(name: &str, text: &'static str, layer: Layer) -> Contribution<V0> {
    Contribution::authored(id(name), text).layer(layer).pinned().build().for_version()
}

fn instructions(name: &str, scope: &Scope<V0>, text: &str) -> Contribution<V0> {
    Contribution::authored(id(name), Authored::for_scope(scope, text)).build()
}

fn recall(
    name: &str,
    scope: &Scope<V0>,
    layer: layer::Recalled,
    texts: &[&str],
) -> Contribution<V0> {
    Contribution::recalled(id(name), HydratedSource::new(scope, texts)).layer(layer).build()
}
