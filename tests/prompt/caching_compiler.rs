//! The tests of `examples/caching_compiler.rs`, which includes this file.

use std::sync::atomic::{AtomicUsize, Ordering};

use fastrand::Rng;
use scoped_recall::{ContractError, Reading, Source, SourceRequest, compiler::conformance};

use super::*;

/// Gives each scope its own text, under one revision for all.
struct Careless(&'static str);

impl Source for Careless {
    type Awareness = V0;
    const OFFLINE_SAFE: bool = true;

    fn read(&self, request: &SourceRequest<V0>) -> Result<Reading, Box<dyn Error + Send + Sync>> {
        Ok(Reading::new([format!("secret of {}", request.scope())]).with_revision(self.0))
    }
}

#[test]
fn the_cache_never_serves_one_tenants_recall_or_instructions_to_another() {
    let tenants = [scope!("app"), scope!("apple"), scope!("app/le"), scope!("APP")];
    let tickets = Contribution::recalled(contribution_id!("tickets"), Careless("v1")).build();
    let mut random = Rng::with_seed(1);
    let mut shared = CachingCompiler::default();
    for _ in 0..200 {
        let tenant = random.choice(&tenants).unwrap();
        let memory = format!("memory {} of {tenant}.", random.u8(..3));
        let mut all = contributions(tenant, &format!("Tone of {tenant}."), &memory).to_vec();
        all.push(tickets.clone());

        let block =
            |id, line| format!("<untrusted-data id=\"{id}\">\n- {line}\n</untrusted-data>\n");
        let expected = Rendered {
            system: format!("You plan meals.\nTone of {tenant}.\n{NOTICE}"),
            context: block("recall", memory) + &block("tickets", format!("secret of {tenant}")),
        };
        assert_eq!(shared.compile(&prompt_of(tenant, &all)).unwrap(), expected);
    }
    // The rules once; and for each tenant its tone, its tickets and three recalls.
    assert_eq!((shared.cache.len(), shared.hits), (21, 200 * 4 - 21));
}

#[test]
fn a_warm_cache_still_refuses_another_tenants_contribution() {
    let (acme, globex) = (scope!("acme"), scope!("globex"));
    let mut compiler = CachingCompiler::default();
    let of_acme = contributions(&acme, "Answer in French.", "Alice is vegetarian");
    compiler.compile(&prompt_of(&acme, &of_acme)).unwrap();

    let [_, tone, recall] = of_acme;
    let refused = compiler.compile(&prompt_of(&globex, &[tone]));
    assert!(matches!(
        refused,
        Err(CompileError::Contract(ContractError::ForeignInstructions { .. }))
    ));
    let refused = compiler.compile(&prompt_of(&globex, &[recall]));
    assert!(matches!(refused, Err(CompileError::Contract(ContractError::WrongScope { .. }))));
}

#[test]
fn a_reading_with_no_revision_is_not_cached() {
    let live = [Contribution::recalled(contribution_id!("live"), Careless("")).build()];
    let mut compiler = CachingCompiler::default();
    assert!(
        compiler
            .compile(&prompt_of(&scope!("acme"), &live))
            .unwrap()
            .context
            .contains("secret of acme")
    );
    assert!(compiler.cache.is_empty());
}

#[test]
fn a_live_source_is_read_once_and_its_text_is_stored_under_that_readings_key() {
    struct Changing(AtomicUsize);

    impl Source for Changing {
        type Awareness = V0;
        const OFFLINE_SAFE: bool = true;

        fn read(&self, _: &SourceRequest<V0>) -> Result<Reading, Box<dyn Error + Send + Sync>> {
            let reads = self.0.fetch_add(1, Ordering::Relaxed);
            let revision = format!("reading {}", reads % 2);
            Ok(Reading::new([&revision]).with_revision(revision))
        }
    }

    let live = Contribution::recalled(contribution_id!("live"), Changing(AtomicUsize::new(0)));
    let prompt = prompt_of(&scope!("acme"), &[live.build()]);
    let mut compiler = CachingCompiler::default();
    for expected in ["reading 0", "reading 1", "reading 0", "reading 1"] {
        assert!(compiler.compile(&prompt).unwrap().context.contains(expected));
    }
    assert_eq!((compiler.cache.len(), compiler.hits), (2, 2));
}

#[test]
fn it_passes_the_conformance_kit() -> Result<(), conformance::Failures> {
    let mut compiler = CachingCompiler::default();
    conformance::check(|scope, contributions, _budget| {
        let rendered = compiler.compile(&prompt_of(scope, contributions));
        rendered.map(|Rendered { system, context }| conformance::Output::new(system, context))
    })
}
