//! Random operations from several memories on one database, against a plain model.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use scoped_recall::MemoryKind::{Fact, Part};
use scoped_recall::*;
use serde_json::json;

use crate::support::*;
use crate::tools::references;

in_both_versions!(memory_agrees_with_the_model);

async fn memory_agrees_with_the_model<V: Named>(db: Database) -> Outcome {
    run::<V>(&db, 1 + u64::from(V::named("a").identity_version()), 1000).await
}

#[tokio::test]
#[ignore = "takes minutes, and needs a server"]
async fn long_form_100_000_operations() -> Outcome {
    run::<V0>(&Database::in_memory(), 2, 100_000).await?;
    run::<V1>(&Database::sqlite(), 3, 100_000).await?;
    run::<V0>(&Database::postgres().await, 4, 100_000).await
}

const SCOPES: [&str; 9] = ["a", "a/u", "a/u/s", "a/u/t", "a/uu", "a/uu/s", "aa", "aa/u", "aa/u/s"];
const WORDS: [&str; 7] = ["tea", "coffee", "chess", "rain", "train", "green", "late"];

/// One memory. Scopes are plain paths here, whatever the version.
#[derive(Clone)]
struct Item {
    id: String,
    text: String,
    kind: MemoryKind,
    episode: Option<String>,
    /// Higher for a later item of the same episode.
    order: u64,
    role: Option<&'static str>,
    merges: bool,
    topic: Option<String>,
    recorded_at: u64,
    expires_at: Option<u64>,
    origin: Option<(String, String)>,
}

impl Item {
    fn fact(text: String, now: u64) -> Self {
        Self {
            id: String::new(),
            text,
            kind: Fact,
            episode: None,
            order: 0,
            role: None,
            merges: false,
            topic: None,
            recorded_at: now,
            expires_at: None,
            origin: None,
        }
    }

    fn is_live(&self, now: u64) -> bool {
        self.expires_at.is_none_or(|expiry| now < expiry)
    }

    fn is_in(&self, kind: MemoryKind, episode: &str) -> bool {
        self.kind == kind && self.episode.as_deref() == Some(episode)
    }

    fn is_from(&self, top: &str) -> bool {
        self.origin.as_ref().is_some_and(|(scope, _)| covers(top, scope))
    }

    fn record(&self) -> Record {
        let mut record = Record::new(&self.text).recorded_at(second(self.recorded_at));
        if !self.id.is_empty() {
            record = record.id(&self.id);
        }
        if let Some(episode) = &self.episode {
            record = record.episode(episode);
        }
        if let Some(expiry) = self.expires_at {
            record = record.expires_at(second(expiry));
        }
        record
    }

    fn line(&self, scope: &str) -> String {
        let time = |seconds| jiff::Timestamp::from_second(seconds as i64).unwrap();
        let line = json!({
            "scope": scope, "id": self.id, "text": self.text, "episode": self.episode,
            "order": self.episode.as_ref().map(|_| self.order), "role": self.role,
            "recorded_at": time(self.recorded_at), "expires_at": self.expires_at.map(time),
        });
        line.to_string() + "\n"
    }
}

fn covers(top: &str, scope: &str) -> bool {
    format!("{scope}/").starts_with(&format!("{top}/"))
}

fn root(scope: &str) -> &str {
    scope.split('/').next().unwrap()
}

/// Each scope's items in the order written, expired ones included.
#[derive(Default)]
struct Model {
    scopes: BTreeMap<String, Vec<Item>>,
    now: u64,
    last_order: u64,
}

impl Model {
    fn all(&self) -> impl Iterator<Item = (&str, &Item)> {
        self.scopes.iter().flat_map(|(scope, items)| items.iter().map(move |item| (&**scope, item)))
    }

    fn live(&self, scope: &str) -> impl Iterator<Item = &Item> {
        self.scopes.get(scope).into_iter().flatten().filter(|item| item.is_live(self.now))
    }

    fn find(&self, scope: &str, id: &str) -> Option<Item> {
        self.live(scope).find(|item| item.id == id).cloned()
    }

    fn episode(&self, scope: &str, kind: MemoryKind, name: &str) -> Vec<Item> {
        let mut items: Vec<_> = self.live(scope).filter(|item| item.is_in(kind, name)).collect();
        items.sort_by_key(|item| item.order);
        items.into_iter().cloned().collect()
    }

    fn next_order(&mut self) -> u64 {
        self.last_order += 1;
        self.last_order
    }

    fn put(&mut self, scope: &str, item: Item) {
        let items = self.scopes.entry(scope.to_owned()).or_default();
        items.retain(|old| old.id != item.id || old.is_live(self.now));
        match items.iter_mut().find(|old| old.id == item.id) {
            Some(old) => *old = item,
            None => items.push(item),
        }
    }

    fn remove(&mut self, doomed: impl Fn(&str, &Item) -> bool) -> u64 {
        let remove = |(scope, items): (&String, &mut Vec<_>)| {
            items.extract_if(.., |item| doomed(scope, item)).count()
        };
        self.scopes.iter_mut().map(remove).sum::<usize>() as u64
    }

    /// The fact that a repeat of `text` is, once those that have expired are gone.
    fn twin(&mut self, scope: &str, text: &str) -> Option<Item> {
        let (now, is_twin) = (self.now, |item: &Item| item.merges && item.text == text);
        self.remove(|at, item| at == scope && is_twin(item) && !item.is_live(now));
        self.live(scope).find(|item| is_twin(item)).cloned()
    }

    /// A new memory that has only ever held what `scope` can see now.
    async fn visible_from<V: Named>(&self, scope: &str) -> Outcome<Handle<V>> {
        let memory = Clock::default().drive(Memory::new(InMemory::new()));
        let visible = self.all().filter(|(at, item)| covers(at, scope) && item.is_live(self.now));
        let lines = visible.map(|(at, item)| item.line(V::named(at).path()));
        import(&memory, lines.collect::<String>()).await?;
        Ok(memory.at(&V::named(scope)))
    }
}

async fn run<V: Named>(db: &Database, seed: u64, operations: usize) -> Outcome {
    let (mut random, mut model, clock) = (Rng::with_seed(seed), Model::default(), Clock::default());
    // It keeps little more than the scope that it last used.
    let cramped = db.open::<V>().await?.with_cache_bytes(4096);
    let memories = [db.open().await?, db.open().await?, cramped].map(|memory| clock.drive(memory));

    for step in 0..operations {
        let memory = &memories[random.usize(..memories.len())];
        let scope = SCOPES[random.usize(..SCOPES.len())];
        let known = model.scopes.get(scope).and_then(|items| random.choice(items));
        let mut step = Step {
            id: known.map_or("missing".to_owned(), |item| item.id.clone()),
            name: format!("e{}", random.u8(..2)),
            context: format!("seed {seed}, step {step}, at {scope}"),
            here: memory.at(&V::named(scope)),
            memory,
            scope,
            model: &mut model,
            random: &mut random,
        };
        match step.random.u8(..100) {
            0..20 => step.remember().await?,
            20..27 => step.append().await?,
            27..33 => step.replace().await?,
            33..38 => step.remember_by_tool().await?,
            38..40 => step.forget_by_tool().await?,
            40..44 => step.edit().await?,
            44..48 => step.forget().await?,
            48..50 => step.forget_episode().await?,
            50..56 => step.promote().await?,
            56..59 => step.erase().await?,
            59..63 => step.rename().await?,
            63..65 => step.sweep().await?,
            65..67 => step.export_and_import().await?,
            67..72 => {
                model.now += random.u64(..4);
                clock.set(model.now);
            }
            72..82 => step.check_listings().await?,
            _ => step.check_recalls().await?,
        }
    }
    Ok(())
}

/// One operation, which is done to the memory and to the model.
struct Step<'a, V> {
    model: &'a mut Model,
    random: &'a mut Rng,
    memory: &'a Memory<V>,
    here: Handle<V>,
    scope: &'static str,
    /// Of some memory of the scope, if it has any.
    id: String,
    /// Of a conversation, a document or a topic.
    name: String,
    context: String,
}

impl<V: Named> Step<'_, V> {
    fn words(&mut self) -> String {
        let words = (0..self.random.usize(1..3)).map(|_| WORDS[self.random.usize(..WORDS.len())]);
        words.collect::<Vec<_>>().join(" ")
    }

    fn new_fact(&mut self) -> Item {
        Item::fact(self.words(), self.model.now)
    }

    fn new_record(&mut self) -> Item {
        let (fact, random) = (self.new_fact(), &mut *self.random);
        let episode = (random.u8(..3) == 0).then(|| format!("e{}", random.u8(..2)));
        Item {
            id: if random.bool() { format!("id{}", random.u8(..8)) } else { String::new() },
            kind: if episode.is_some() { Part } else { Fact },
            episode,
            recorded_at: fact.recorded_at.saturating_sub(random.u64(..3)),
            expires_at: (random.u8(..3) == 0).then(|| fact.recorded_at + random.u64(..20)),
            ..fact
        }
    }

    fn fresh(&self, id: &RecordId) -> String {
        assert!(self.model.find(self.scope, id).is_none(), "a live id again: {}", self.context);
        id.to_string()
    }

    async fn remember(&mut self) -> Outcome {
        let items: Vec<_> = (0..self.random.usize(1..5)).map(|_| self.new_record()).collect();
        let ids = self.here.remember_all(items.iter().map(Item::record)).await?;
        for (mut item, id) in items.into_iter().zip(ids) {
            item.merges = item.id.is_empty() && item.kind == Fact;
            let twin = item.merges.then(|| self.model.twin(self.scope, &item.text)).flatten();
            if let Some(old) = twin {
                let expires_at = old.expires_at.zip(item.expires_at).map(|(a, b)| a.max(b));
                let recorded_at = old.recorded_at.max(item.recorded_at);
                item = Item { recorded_at, expires_at, topic: None, ..old };
            } else if item.id.is_empty() {
                item.id = self.fresh(&id);
            }
            let old = self.model.find(self.scope, &item.id);
            let in_place = old.filter(|old| (old.kind, &old.episode) == (item.kind, &item.episode));
            item.order = in_place.map_or_else(|| self.model.next_order(), |old| old.order);
            assert_eq!(id.as_str(), item.id, "{}", self.context);
            self.model.put(self.scope, item);
        }
        Ok(())
    }

    async fn append(&mut self) -> Outcome {
        let messages = turn(&self.words(), &self.words());
        let ids = self.here.conversation(&self.name).append(messages.clone()).await?;
        for (message, id) in messages.iter().zip(ids) {
            let item = Item {
                id: self.fresh(&id),
                kind: MemoryKind::Message,
                episode: Some(self.name.clone()),
                order: self.model.next_order(),
                role: Some(message.role()),
                ..Item::fact(message.text().to_owned(), self.model.now)
            };
            self.model.put(self.scope, item);
        }
        Ok(())
    }

    async fn replace(&mut self) -> Outcome {
        let mut old = self.model.episode(self.scope, Part, &self.name);
        let mut texts: Vec<_> = (0..self.random.usize(..3)).map(|_| self.words()).collect();
        texts.extend(old.iter().filter(|_| self.random.bool()).map(|part| part.text.clone()));
        self.random.shuffle(&mut texts);
        let ids = self.here.document(&self.name).replace(&texts).await?;

        let is_gone =
            |item: &Item| item.is_in(Part, &self.name) && !ids.iter().any(|id| **id == item.id);
        self.model.remove(|at, item| at == self.scope && is_gone(item));
        for (text, id) in texts.into_iter().zip(&ids) {
            let part = match old.iter().position(|part| part.text == text) {
                Some(index) => Item { expires_at: None, ..old.remove(index) },
                None => Item { id: self.fresh(id), ..Item::fact(text, self.model.now) },
            };
            assert_eq!(id.as_str(), part.id, "{}", self.context);
            let (episode, order) = (Some(self.name.clone()), self.model.next_order());
            self.model.put(self.scope, Item { kind: Part, episode, order, ..part });
        }
        Ok(())
    }

    async fn remember_by_tool(&mut self) -> Outcome {
        let (new, topic) = (self.new_fact(), self.random.bool().then(|| self.name.clone()));
        let tools = self.here.tools().remember().lifetime(std::time::Duration::from_secs(30));
        tools.call("remember", &json!({ "text": new.text, "topic": topic }).to_string()).await?;

        let fact = match self.model.twin(self.scope, &new.text) {
            Some(old) => {
                let topic = old.topic.clone().map(|old| topic.clone().unwrap_or(old));
                Item { recorded_at: new.recorded_at, topic, ..old }
            }
            None => {
                let id = self.fresh(entries(&self.here).await?.last().unwrap().id());
                let (topic, expires_at) = (topic.clone(), Some(new.recorded_at + 30));
                Item { id, merges: true, topic, expires_at, ..new }
            }
        };
        let is_outdated =
            |item: &Item| topic.is_some() && item.topic == topic && item.id != fact.id;
        self.model.remove(|at, item| at == self.scope && is_outdated(item));
        self.model.put(self.scope, fact);
        Ok(())
    }

    async fn forget_by_tool(&mut self) -> Outcome {
        let (tools, query) = (self.here.tools().search().forget(), self.words());
        let recall = self.model.visible_from::<V>(self.scope).await?.recall(&query).await?;
        let is_own_fact = |found: &&Passage| found.kind() == Fact && found.distance() == Some(0);
        let shown: Vec<_> = recall.passages().iter().filter(is_own_fact).collect();
        let references = references(&tools, &query).await?;
        assert_eq!(references.len(), shown.len(), "{}", self.context);
        for (reference, passage) in references.iter().zip(shown) {
            tools.call("forget", &json!({ "reference": reference }).to_string()).await?;
            self.model.remove(|at, item| at == self.scope && passage.id() == Some(&item.id));
        }
        Ok(())
    }

    async fn edit(&mut self) -> Outcome {
        let (text, old) = (self.words(), self.model.find(self.scope, &self.id));
        assert_eq!(self.here.edit(&self.id, &text).await?, old.is_some(), "{}", self.context);
        if let Some(old) = old {
            self.model.put(self.scope, Item { text, topic: None, ..old });
        }
        Ok(())
    }

    async fn forget(&mut self) -> Outcome {
        let exists = self.model.find(self.scope, &self.id).is_some();
        assert_eq!(self.here.forget(&self.id).await?, exists, "{}", self.context);
        self.model.remove(|at, item| at == self.scope && item.id == self.id);
        Ok(())
    }

    async fn forget_episode(&mut self) -> Outcome {
        let (kind, forgotten) = match self.random.bool() {
            true => (Part, self.here.document(&self.name).forget().await?),
            false => (MemoryKind::Message, self.here.conversation(&self.name).forget().await?),
        };
        let live = self.model.episode(self.scope, kind, &self.name);
        assert_eq!(forgotten, live.len() as u64, "{}", self.context);
        self.model.remove(|at, item| at == self.scope && item.is_in(kind, &self.name));
        Ok(())
    }

    async fn promote(&mut self) -> Outcome {
        let depth = self.random.usize(1..=self.here.scope().depth());
        let to = self.scope.split('/').take(depth).collect::<Vec<_>>().join("/");
        let subtree = self.memory.subtree(&V::named(&to));
        let answer = subtree.promote(self.here.scope(), &self.id, subtree.scope()).await;
        let Some(item) = self.model.find(self.scope, &self.id).filter(|_| to != self.scope) else {
            let wanted =
                if to == self.scope { ErrorKind::Forbidden } else { ErrorKind::InvalidInput };
            assert_eq!(answer.unwrap_err().kind(), wanted, "{}", self.context);
            return Ok(());
        };
        let id = answer?.to_string();
        let origin = item.origin.or(Some((self.scope.to_owned(), item.id)));
        let earlier = self.model.all().filter(|(at, old)| *at == to && old.origin == origin);
        match earlier.map(|(_, old)| &old.id).min() {
            Some(earlier) => assert_eq!(id, *earlier, "{}", self.context),
            None => assert!(self.model.find(&to, &id).is_none(), "{}", self.context),
        }
        self.model.remove(|at, old| at == to && old.origin == origin && old.id != id);
        let fact = Item::fact(item.text, item.recorded_at);
        self.model.put(&to, Item { id, origin, expires_at: item.expires_at, ..fact });
        Ok(())
    }

    async fn erase(&mut self) -> Outcome {
        let (subtree, top) = (self.memory.subtree(self.here.scope()), self.scope);
        let with_copies = self.random.bool();
        let erased = if with_copies { subtree.erase() } else { subtree.erase_keeping_copies() };
        let wanted =
            self.model.remove(|at, item| covers(top, at) || (with_copies && item.is_from(top)));
        assert_eq!(erased.await?, wanted, "{}", self.context);
        Ok(())
    }

    async fn rename(&mut self) -> Outcome {
        let from = self.scope;
        let level = SCOPES.iter().filter(|to| to.matches('/').count() == from.matches('/').count());
        let to = *self.random.choice(level.collect::<Vec<_>>()).unwrap();
        if self.random.bool() {
            self.memory.subtree(&V::named(to)).erase_keeping_copies().await?;
            self.model.remove(|at, _| covers(to, at));
        }
        let is_parted = |(at, item): (&str, &Item)| {
            item.origin.is_some() && covers(from, at) != item.is_from(from)
        };
        let is_refused = from == to
            || self.model.all().any(|(at, _)| covers(to, at))
            || (root(from) != root(to) && self.model.all().any(is_parted));
        let answer = self.memory.rename(self.here.scope(), &V::named(to)).await;
        assert_eq!(matches!(answer, Err(MemoryError::Rename(_))), is_refused, "{}", self.context);
        if is_refused {
            return Ok(());
        }
        let moved = |scope: &str| match covers(from, scope) {
            true => format!("{to}{}", &scope[from.len()..]),
            false => scope.to_owned(),
        };
        let mut scopes = std::mem::take(&mut self.model.scopes);
        scopes.retain(|_, items| !items.is_empty());
        let count = scopes.keys().filter(|scope| covers(from, scope)).count();
        assert_eq!(answer?, count as u64, "{}", self.context);
        for (origin, _) in scopes.values_mut().flatten().filter_map(|item| item.origin.as_mut()) {
            *origin = moved(origin);
        }
        self.model.scopes =
            scopes.into_iter().map(|(scope, items)| (moved(&scope), items)).collect();
        Ok(())
    }

    async fn sweep(&mut self) -> Outcome {
        let now = self.model.now;
        let expired = self.model.remove(|_, item| !item.is_live(now));
        assert_eq!(self.memory.sweep().await?, expired, "{}", self.context);
        Ok(())
    }

    async fn export_and_import(&mut self) -> Outcome {
        let covered = |(at, item): &(&str, &Item)| {
            (covers(self.scope, at) || item.is_from(self.scope)) && item.is_live(self.model.now)
        };
        let wanted = self.model.all().filter(covered).count();
        let exported = lines(self.memory.export(self.here.scope())).await?;
        assert_eq!(exported.lines().count(), wanted, "{}", self.context);
        assert_eq!(import(self.memory, exported).await?, wanted as u64, "{}", self.context);
        Ok(())
    }

    async fn check_listings(&mut self) -> Outcome {
        let Self { model, here, scope, context, .. } = &*self;
        let wanted = model.visible_from::<V>(scope).await?;
        assert_eq!(entries(here).await?, entries(&wanted).await?, "{context}");
        assert_eq!(here.get(&self.id).await?, wanted.get(&self.id).await?, "{context}");
        let facts = here.list_kind(Fact, Page::new(1000)).await?.entries;
        let wanted = model.live(scope).filter(|item| item.kind == Fact).map(|item| &item.text);
        assert!(facts.iter().map(text).eq(wanted), "{context}");

        let history = whole(here, &self.name).await?;
        let messages = model.episode(scope, MemoryKind::Message, &self.name);
        let wanted = messages.iter().map(|item| (item.role.unwrap(), &*item.text));
        assert!(
            history.iter().map(|message| (message.role(), message.text())).eq(wanted),
            "{context}"
        );

        // An episode of which only expired memories are left may be listed until the next sweep.
        let page = Page::default();
        for (kind, listing) in [
            (MemoryKind::Message, here.conversations(page).await?),
            (Part, here.documents(page).await?),
        ] {
            let found = listing.entries.iter().find(|episode| episode.name() == self.name);
            let stored =
                model.all().filter(|(at, item)| at == scope && item.is_in(kind, &self.name));
            match found {
                Some(found) => assert_eq!(found.count(), stored.count() as u64, "{context}"),
                None => assert!(model.episode(scope, kind, &self.name).is_empty(), "{context}"),
            }
        }

        let subtree = self.memory.subtree(here.scope());
        let below: Vec<_> = model.all().filter(|(at, _)| covers(scope, at)).collect();
        let bytes: usize = below.iter().map(|(_, item)| item.text.len()).sum();
        let Usage { memories, bytes: counted, unembedded, .. } = subtree.usage().await?;
        let wanted = [below.len(), bytes, below.len()].map(|count| count as u64);
        assert_eq!([memories, counted, unembedded], wanted, "{context}");
        let scopes: BTreeSet<_> = below.iter().map(|(at, _)| V::named(at)).collect();
        assert_eq!(BTreeSet::from_iter(subtree.scopes(page).await?.entries), scopes, "{context}");
        Ok(())
    }

    async fn check_recalls(&mut self) -> Outcome {
        let (cold, query) = (self.model.visible_from::<V>(self.scope).await?, self.words());
        let answers = async |here: &Handle<V>| -> Outcome<_> {
            let history = whole(here, &self.name).await?;
            Ok([
                ranking(here, &*query).await?,
                ranking(here, Query::new(&query).excluding(&history)).await?,
                passages(&here.standing(5).await?),
            ])
        };
        assert_eq!(answers(&self.here).await?, answers(&cold).await?, "{}", self.context);
        Ok(())
    }
}
