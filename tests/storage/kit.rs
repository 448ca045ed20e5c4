//! The conformance kit passes our stores, and fails stores that are broken on purpose.

use scoped_recall::backend::*;
use scoped_recall::{InMemory, MemoryKind, Postgres, RecordId, Sqlite, Store, conformance};

use crate::support::{Database, Outcome};

#[tokio::test]
async fn in_memory_conforms() -> Outcome {
    Ok(conformance::check(async || InMemory::new()).await?)
}

#[tokio::test]
async fn sqlite_conforms() -> Outcome {
    let folder = tempfile::tempdir()?;
    let open =
        async || Sqlite::open(folder.path().join(fastrand::u64(..).to_string())).await.unwrap();
    Ok(conformance::check(open).await?)
}

#[tokio::test]
#[ignore = "needs a server: run .ci/postgres"]
async fn postgres_conforms() -> Outcome {
    let mut db = None;
    let open =
        async || Postgres::connect(db.insert(Database::postgres().await).url()).await.unwrap();
    Ok(conformance::check(open).await?)
}

#[tokio::test]
#[ignore = "needs a server: run .ci/postgres"]
async fn postgres_conforms_on_a_pool_with_hostile_defaults() -> Outcome {
    let mut db = None;
    let open = async || {
        let defaults =
            "&options[default_transaction_isolation]=serializable&options[search_path]=nowhere";
        let url = db.insert(Database::postgres().await).url().to_owned() + defaults;
        Postgres::from_pool(sqlx::PgPool::connect(&url).await.unwrap()).await.unwrap()
    };
    Ok(conformance::check(open).await?)
}

macro_rules! flaws {
    ($($flaw:ident is caught by $check:ident in $test:ident,)+) => {
        #[derive(Clone, Copy, PartialEq)]
        enum Flaw {
            $($flaw),+
        }

        $(
            #[tokio::test]
            async fn $test() {
                assert_caught(Flaw::$flaw, stringify!($check)).await;
            }
        )+
    };
}

flaws! {
    MatchesPrefixes is caught by subtrees_are_whole_levels in prefix_matching,
    ListsOnlyDescendants is caught by subtrees_are_whole_levels in a_subtree_without_its_top,
    FoldsCase is caught by scopes_match_exactly in case_folding,
    CountsRevisions is caught by revisions_never_repeat in a_revision_that_repeats,
    CommitsEachStep is caught by transactions_are_atomic in a_batch_that_is_not_atomic,
    SyncsLevelByLevel is caught by sync_reads_one_snapshot in a_sync_outside_a_snapshot,
    SkipsToTheHead is caught by large_changes_are_read_in_pages in a_log_page_that_skips_writes,
    IgnoresBytes is caught by pages_end_by_bytes in a_page_of_any_size,
    GuessesMore is caught by scans_page_in_order in a_full_page_taken_for_more,
    IgnoresKind is caught by scans_keep_to_their_range in a_scan_of_every_kind,
    RepeatsTheCursor is caught by episodes_are_read_from_their_end in a_cursor_that_is_inclusive,
    ListsExpiredEpisodes is caught by episodes_are_listed_latest_first in an_expired_episode,
    TakesDigestsAsUnique is caught by selections_find_rows_and_episodes in one_row_for_a_digest,
    DropsTools is caught by rows_come_back_exactly in lost_tool_calls,
    MiscountsVectors is caught by heads_come_back_exactly in a_head_with_a_wrong_count,
    FindsOneCopy is caught by copies_are_found_by_origin in a_missed_copy,
    KeepsItsToken is caught by rename_moves_everything in a_rename_without_the_new_token,
}

async fn assert_caught(flaw: Flaw, by: &str) {
    let open = async || Broken { store: InMemory::new(), flaw };
    let failures = conformance::check(open).await.unwrap_err();
    assert!(failures.checks().any(|check| check == by), "{failures}");
    assert!(failures.checks().all(|check| check != "ids_match_exactly"), "{failures}");
}

/// The in-memory store with one flaw.
#[derive(Clone)]
struct Broken {
    store: InMemory,
    flaw: Flaw,
}

impl Broken {
    fn name(&self, scope: &Address) -> Address {
        match self.flaw {
            Flaw::FoldsCase => Address::parse(&scope.path().to_lowercase()).unwrap(),
            _ => scope.clone(),
        }
    }
}

impl Store for Broken {
    fn sync<'a>(
        &'a self,
        scope: &'a Address,
        held: &'a [Option<Revision>],
    ) -> StoreFuture<'a, Vec<Synced>> {
        Box::pin(async move {
            let mut synced = self.store.sync(&self.name(scope), held).await?;
            if self.flaw == Flaw::SyncsLevelByLevel {
                tokio::task::yield_now().await;
                synced[0] = self.store.sync(scope, held).await?.swap_remove(0);
            }
            Ok(synced)
        })
    }

    fn changed<'a>(
        &'a self,
        scope: &'a Address,
        held: Revision,
    ) -> StoreFuture<'a, Option<Changed>> {
        Box::pin(async move {
            let mut changed = self.store.changed(scope, held).await?;
            if let (Flaw::SkipsToTheHead, Some(page)) = (self.flaw, &mut changed) {
                page.revision = self.store.heads(Some(scope), None, 1).await?[0].1.revision;
            }
            Ok(changed)
        })
    }

    fn get<'a>(&'a self, scope: &'a Address, id: &'a RecordId) -> StoreFuture<'a, Option<Row>> {
        Box::pin(async move { self.store.get(&self.name(scope), id).await })
    }

    fn scan<'a>(&'a self, scope: &'a Address, mut scan: Scan) -> StoreFuture<'a, Scanned> {
        match (self.flaw, &mut scan.range) {
            (Flaw::IgnoresBytes, _) => scan.bytes = u64::MAX,
            (Flaw::IgnoresKind, Range::Written { kind, .. }) => *kind = None,
            (Flaw::RepeatsTheCursor, Range::Latest { before: Some(order), .. }) => *order += 1,
            _ => {}
        }
        Box::pin(async move {
            let full = scan.rows as usize;
            let mut page = self.store.scan(&self.name(scope), scan).await?;
            page.more |= self.flaw == Flaw::GuessesMore && page.rows.len() == full;
            Ok(page)
        })
    }

    fn episodes<'a>(
        &'a self,
        scope: &'a Address,
        kind: MemoryKind,
        mut now: Timestamp,
        before: Option<(Timestamp, u64)>,
        limit: u32,
    ) -> StoreFuture<'a, Vec<EpisodeHead>> {
        if self.flaw == Flaw::ListsExpiredEpisodes {
            now = Timestamp::from_micros(i64::MIN);
        }
        self.store.episodes(scope, kind, now, before, limit)
    }

    fn heads<'a>(
        &'a self,
        within: Option<&'a Address>,
        after: Option<Key>,
        limit: u32,
    ) -> StoreFuture<'a, Vec<(Address, Head)>> {
        match (self.flaw, within) {
            (Flaw::MatchesPrefixes, Some(top)) => Box::pin(async move {
                let all = self.store.heads(None, after, u32::MAX).await?.into_iter();
                let prefix = top.path().trim_end_matches("]]");
                let matches = all.filter(|(scope, _)| scope.path().starts_with(prefix));
                Ok(matches.take(limit as usize).collect())
            }),
            _ => self.store.heads(within, after, limit),
        }
    }

    fn copies(&self, key: Key) -> StoreFuture<'_, Vec<(Address, RecordId)>> {
        Box::pin(async move {
            let mut copies = self.store.copies(key).await?;
            if self.flaw == Flaw::FindsOneCopy {
                copies.truncate(1);
            }
            Ok(copies)
        })
    }

    fn expired(&self, now: Timestamp, limit: u32) -> StoreFuture<'_, Vec<(Address, RecordId)>> {
        self.store.expired(now, limit)
    }

    fn connections(&self) -> usize {
        self.store.connections()
    }

    fn begin(&self) -> StoreFuture<'_, Box<dyn Transaction>> {
        Box::pin(async {
            let inner = Some(self.store.begin().await?);
            Ok(Box::new(BrokenTransaction { inner, broken: self.clone() }) as _)
        })
    }

    fn purge(&self) -> StoreFuture<'_, ()> {
        self.store.purge()
    }
}

struct BrokenTransaction {
    inner: Option<Box<dyn Transaction>>,
    broken: Broken,
}

impl BrokenTransaction {
    fn inner(&mut self) -> &mut dyn Transaction {
        self.inner.as_deref_mut().unwrap()
    }
}

impl Transaction for BrokenTransaction {
    fn lock<'a>(&'a mut self, scope: &'a Address, lock: Lock) -> StoreFuture<'a, ()> {
        self.inner().lock(scope, lock)
    }

    fn select<'a>(
        &'a mut self,
        scope: &'a Address,
        selection: Selection,
    ) -> StoreFuture<'a, Option<Selected>> {
        let (scope, digests) = (self.broken.name(scope), selection.digests.len());
        Box::pin(async move {
            let mut selected = self.inner().select(&scope, selection).await?;
            if self.broken.flaw == Flaw::TakesDigestsAsUnique && digests > 0 {
                selected.iter_mut().for_each(|selected| selected.rows.truncate(digests));
            }
            Ok(selected)
        })
    }

    fn scopes<'a>(&'a mut self, within: &'a Address) -> StoreFuture<'a, Vec<Address>> {
        Box::pin(async move {
            let mut scopes = self.inner().scopes(within).await?;
            if self.broken.flaw == Flaw::ListsOnlyDescendants {
                scopes.retain(|scope| scope != within);
            }
            Ok(scopes)
        })
    }

    fn rename<'a>(
        &'a mut self,
        from: &'a Address,
        to: &'a Address,
        mut token: [u8; 16],
    ) -> StoreFuture<'a, ()> {
        Box::pin(async move {
            if self.broken.flaw == Flaw::KeepsItsToken {
                let old = self.inner().select(from, Selection::default()).await?;
                token = old.unwrap().head.revision.token;
            }
            self.inner().rename(from, to, token).await
        })
    }

    fn copies(&mut self, key: Key) -> StoreFuture<'_, Vec<(Address, RecordId)>> {
        self.inner().copies(key)
    }

    fn apply(&mut self, mut update: Update) -> StoreFuture<'_, ()> {
        update.scope = self.broken.name(&update.scope);
        match self.broken.flaw {
            Flaw::CountsRevisions => update.head.revision.token = [0; 16],
            Flaw::MiscountsVectors => update.head.unembedded = update.head.rows,
            Flaw::DropsTools => {
                for row in &mut update.insert {
                    if let Detail::Message { tools, .. } = &mut row.detail {
                        *tools = None;
                    }
                }
            }
            _ => {}
        }
        Box::pin(async move {
            self.inner().apply(update).await?;
            if self.broken.flaw == Flaw::CommitsEachStep {
                self.inner.take().unwrap().commit().await?;
                self.inner = Some(self.broken.store.begin().await?);
            }
            Ok(())
        })
    }

    fn clear<'a>(&'a mut self, scope: &'a Address) -> StoreFuture<'a, ()> {
        self.inner().clear(scope)
    }

    fn erase<'a>(&'a mut self, scope: &'a Address) -> StoreFuture<'a, u64> {
        self.inner().erase(scope)
    }

    fn commit(self: Box<Self>) -> StoreFuture<'static, ()> {
        self.inner.unwrap().commit()
    }
}
