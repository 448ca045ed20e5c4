//! How much memory the cache really holds: what dropping it gives back to the allocator.

use scoped_recall::{Memory, V0};

use crate::corpus::Corpus;
use crate::ours::{self, Ours, wait};
use crate::{Result, heap};

fn held_after_recalls(memory: Memory<V0>, tenants: usize) -> Result<usize> {
    (0..tenants).try_for_each(|tenant| ours::recall(&memory, tenant, "cached").map(drop))?;
    // The task of the last load holds its index until it has run once more.
    wait(async { tokio::time::sleep(std::time::Duration::from_millis(50)).await });
    Ok(heap::measure(|| drop(memory)).1.change.unsigned_abs())
}

pub(crate) fn per_scope(corpus: &Corpus) -> Result {
    println!("Cache memory, against 4x the text, 2 KiB a scope and 128 bytes a memory");
    for (size, tenants) in [(1, 200), (20, 200), (600, 50), (100_000, 1)] {
        let (ours, mut text) = (Ours::empty()?, 0);
        for tenant in 0..tenants {
            let turns: Vec<_> = corpus.turns(tenant).take(size).collect();
            text += turns.iter().map(|turn| turn.text.len()).sum::<usize>();
            ours::load(&ours.memory, tenant, &turns)?;
        }
        let held = held_after_recalls(ours.cold(), tenants)?;
        let allowed = 4 * text + tenants * (2048 + 128 * size);
        println!(
            "  {size} memories: {} bytes a scope, {:.2} of that",
            held / tenants,
            held as f64 / allowed as f64
        );
    }
    Ok(())
}

pub(crate) fn against_the_budget(corpus: &Corpus) -> Result {
    const BUDGET: usize = 16 << 20;
    let ours = Ours::with_tenants(corpus, 300)?;
    let held = held_after_recalls(ours.cold().with_cache_bytes(BUDGET), 300)?;
    println!("A full cache holds {:.2} of its budget of 16 MiB", held as f64 / BUDGET as f64);
    Ok(())
}
