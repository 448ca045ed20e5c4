//! What one tenant's trouble costs another tenant, and its own other users.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::{Duration, Instant};

use scoped_recall::{Memory, Query, Record, V0};
use tokio::task::JoinSet;
use tokio::time::sleep;

use crate::corpus::{Corpus, Turn};
use crate::database::{Database, at, on_both};
use crate::ours::LARGE;
use crate::timing::{Times, median_round};
use crate::{Result, heap};

const HERD: usize = 30;
const ROUNDS: usize = 5;
const WINDOW: Duration = Duration::from_millis(700);

/// Tasks that go on until they are stopped.
#[derive(Default)]
struct Trouble {
    tasks: JoinSet<Result>,
    is_over: Arc<AtomicBool>,
}

impl Trouble {
    fn repeat<F>(&mut self, mut step: impl FnMut(u64) -> F + Send + 'static)
    where
        F: Future<Output = Result> + Send,
    {
        let is_over = self.is_over.clone();
        self.tasks.spawn(async move {
            for number in (0..).take_while(|_| !is_over.load(Ordering::Relaxed)) {
                step(number).await?;
                tokio::task::yield_now().await;
            }
            Ok(())
        });
    }

    /// Writes single facts to the tenant's own scope, which all its users see.
    fn writer(&mut self, memory: &Memory<V0>, tenant: &str, pause: Duration) -> Result {
        let here = at(memory, tenant)?;
        self.repeat(move |number| {
            let news = Record::new(format!("news item {number}")).id(format!("n{}", number % 100));
            let write = here.remember(news);
            async move {
                write.await?;
                if !pause.is_zero() {
                    sleep(pause).await;
                }
                Ok(())
            }
        });
        Ok(())
    }

    /// Recalls with a filter that blocks for 20 ms on each memory that it is shown.
    fn slow_filter(&mut self, memory: &Memory<V0>, tenant: &str, question: &str) -> Result {
        let here = at(memory, &format!("{tenant}/slow"))?;
        let query = Query::new(question).limit(3).filter(|_| {
            std::thread::sleep(Duration::from_millis(20));
            true
        });
        self.repeat(move |_| {
            let recall = here.recall(query.clone());
            async { Ok(recall.await.map(drop)?) }
        });
        Ok(())
    }

    async fn stop(self) -> Result {
        self.is_over.store(true, Ordering::Relaxed);
        self.tasks.join_all().await.into_iter().collect()
    }
}

/// First recalls in the large tenant, all at once.
async fn herd(memory: Memory<V0>, size: usize, question: String) -> Result {
    let mut recalls = JoinSet::new();
    for user in 0..size {
        recalls.spawn(at(&memory, &format!("stress-large/{user}"))?.recall(&question));
    }
    recalls.join_all().await.into_iter().try_for_each(|recall| Ok(recall.map(drop)?))
}

fn fill(db: &Database<'_>, tenant: &str, turns: impl Iterator<Item = Turn>) -> Result {
    let write = at(&(db.cold)(), tenant)?.remember_all(turns.map(|turn| turn.record()));
    Ok(db.runtime.block_on(write).map(drop)?)
}

pub(crate) fn beside_a_troubled_tenant(corpus: &Corpus) -> Result {
    println!("A tenant's recalls, beside another's cold herd, busy writer and slow filter");
    let questions = corpus.questions(1, 100);
    let question = questions[0].1;
    on_both(|db| {
        fill(db, "stress-large", corpus.turns(0).take(LARGE))?;
        fill(db, "stress-quiet", corpus.tenant(0).into_iter())?;
        let (mut quiet, mut stressed, mut loads) = (Times::default(), Times::default(), 0);
        let _context = db.runtime.enter();
        for _ in 0..ROUNDS {
            let memory = (db.cold)();
            let here = at(&memory, "stress-quiet/user")?;
            db.runtime.block_on(here.recall(question))?;
            // A recall arrives from outside the runtime, so its wait for a worker counts.
            let probe = |times: &mut Times, goes_on: &dyn Fn() -> bool| -> Result {
                for &(_, question) in questions.iter().cycle().take_while(|_| goes_on()) {
                    times.time(|| {
                        Ok(db.runtime.block_on(tokio::spawn(here.recall(question)))??)
                    })?;
                    std::thread::sleep(Duration::from_millis(1));
                }
                Ok(())
            };
            let start = Instant::now();
            probe(&mut quiet, &|| start.elapsed() < WINDOW)?;

            let mut trouble = Trouble::default();
            trouble.writer(&memory, "stress-large", Duration::ZERO)?;
            trouble.slow_filter(&memory, "stress-large", question)?;
            let herd = tokio::spawn(herd(memory.clone(), HERD, question.to_owned()));
            probe(&mut stressed, &|| !herd.is_finished())?;
            db.runtime.block_on(herd)??;
            db.runtime.block_on(trouble.stop())?;
            loads += memory.cache_stats().loads - 1;
        }
        println!("  {}: quiet {quiet}; stressed {stressed}", db.name);
        println!("    of {} recalls; {loads} loads for {ROUNDS} herds", stressed.count());

        let peak = |size| {
            let (ended, heap) =
                heap::measure(|| db.runtime.block_on(herd((db.cold)(), size, question.to_owned())));
            ended.map(|()| heap.peak as f64 / 1e6)
        };
        let (one, all) = (peak(1)?, peak(HERD)?);
        println!("    peak heap: {all:.0} MB for {HERD}, {one:.0} MB for one, {:.2}x", all / one);
        Ok(())
    })
}

pub(crate) fn within_a_busy_tenant(corpus: &Corpus) -> Result {
    println!(
        "Recalls a second by 8 users, beside 50 writes a second to their tenant and a slow filter"
    );
    let questions: Arc<[String]> =
        corpus.questions(1, 100).into_iter().map(|(_, question)| question.to_owned()).collect();
    on_both(|db| {
        fill(db, "busy", corpus.turns(0).take(2_000))?;
        let memory = (db.cold)();
        let rate = async |is_busy: bool| -> Result<f64> {
            let (mut users, mut trouble) = (Trouble::default(), Trouble::default());
            if is_busy {
                trouble.writer(&memory, "busy", Duration::from_millis(20))?;
                trouble.slow_filter(&memory, "busy", &questions[0])?;
            }
            let (start, count) = (Instant::now(), Arc::new(AtomicU64::new(0)));
            for user in 0..8 {
                let here = at(&memory, &format!("busy/{user}"))?;
                let (questions, count) = (questions.clone(), count.clone());
                users.repeat(move |_| {
                    let number = count.fetch_add(1, Ordering::Relaxed) as usize;
                    let recall = here.recall(&questions[number % questions.len()]);
                    async { Ok(recall.await.map(drop)?) }
                });
            }
            sleep(WINDOW).await;
            users.stop().await?;
            let rate = count.load(Ordering::Relaxed) as f64 / start.elapsed().as_secs_f64();
            trouble.stop().await.map(|()| rate)
        };
        let round = |_| db.runtime.block_on(async { Ok((rate(true).await?, rate(false).await?)) });
        let (busy, quiet) = median_round(ROUNDS, round)?;
        println!("  {}: {busy:.0} against {quiet:.0} when quiet, {:.2}x", db.name, busy / quiet);
        Ok(())
    })
}
