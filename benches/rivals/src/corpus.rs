//! Conversations with questions about them, repeated to any size.

use std::collections::BTreeMap;
use std::time::{Duration, SystemTime};

use fastrand::Rng;
use scoped_recall::Record;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::Result;

pub(crate) struct Corpus(Vec<Conversation>);

#[derive(Default)]
struct Conversation {
    turns: Vec<Turn>,
    questions: Vec<String>,
}

#[derive(Clone, Default, Deserialize)]
pub(crate) struct Turn {
    #[serde(default)]
    scope: String,
    pub(crate) id: String,
    pub(crate) text: String,
    pub(crate) episode: Option<String>,
    /// Seconds since 1970.
    #[serde(skip)]
    pub(crate) recorded_at: u64,
}

#[derive(Deserialize)]
struct Question {
    scope: String,
    query: String,
}

impl Turn {
    pub(crate) fn record(&self) -> Record {
        let time = SystemTime::UNIX_EPOCH + Duration::from_secs(self.recorded_at);
        let record = Record::new(&self.text).id(&self.id).recorded_at(time);
        self.episode.iter().fold(record, Record::episode)
    }
}

impl Corpus {
    /// Each scope of the memories is a conversation. Its questions are asked in it or just below.
    pub(crate) fn read(memories: &str, questions: &str) -> Result<Self> {
        let mut conversations = BTreeMap::<_, Conversation>::new();
        for turn in lines::<Turn>(memories)? {
            conversations.entry(turn.scope.clone()).or_default().turns.push(turn);
        }
        for Question { scope, query } in lines(questions)? {
            let parent = scope.rsplit_once('/').map(|(parent, _)| parent);
            let owner = parent.filter(|_| !conversations.contains_key(&scope)).unwrap_or(&scope);
            conversations.entry(owner.to_owned()).or_default().questions.push(query);
        }
        let complete = |conversation: &Conversation| {
            !conversation.turns.is_empty() && !conversation.questions.is_empty()
        };
        let conversations: Vec<_> = conversations.into_values().filter(complete).collect();
        if conversations.is_empty() {
            return Err("no scope has both memories and questions".into());
        }
        Ok(Self(conversations))
    }

    /// 200 conversations of 600 turns, none repeated, in words whose frequencies follow Zipf's law.
    pub(crate) fn made_up() -> Self {
        let mut rng = Rng::with_seed(1);
        let mut conversation = |_| {
            let turns: Vec<_> = (0..600)
                .map(|number| Turn {
                    id: format!("turn-{number}"),
                    text: (0..rng.usize(5..45))
                        .map(|_| word(&mut rng))
                        .collect::<Vec<_>>()
                        .join(" "),
                    episode: Some(format!("chat-{}", number / 20)),
                    ..Turn::default()
                })
                .collect();
            // Some words of one turn, and two that it may lack.
            let question = |_| {
                let words: Vec<_> = turns[rng.usize(..turns.len())].text.split(' ').collect();
                let recalled = rng.usize(2..8);
                format!(
                    "{} {} {}",
                    word(&mut rng),
                    rng.choose_multiple(words, recalled).join(" "),
                    word(&mut rng)
                )
            };
            Conversation { questions: (0..10).map(question).collect(), turns }
        };
        Self((0..200).map(&mut conversation).collect())
    }

    /// The turns of one tenant: one conversation.
    pub(crate) fn tenant(&self, tenant: usize) -> Vec<Turn> {
        self.turns(tenant).take(self.0[tenant % self.0.len()].turns.len()).collect()
    }

    /// Endless turns with distinct ids, a quarter of an hour apart, from conversation `first` on.
    pub(crate) fn turns(&self, first: usize) -> impl Iterator<Item = Turn> {
        let turns = (first..).flat_map(|copy| {
            self.0[copy % self.0.len()].turns.iter().map(move |turn| (copy, turn))
        });
        turns.zip(0..).map(move |((copy, turn), number)| Turn {
            id: format!("{copy}-{}", turn.id),
            episode: turn.episode.as_ref().map(|episode| format!("{copy}-{episode}")),
            // A recall would fold exact repeats into one.
            text: match (copy - first) / self.0.len() {
                0 => turn.text.clone(),
                repeat => format!("{} c{repeat}", turn.text),
            },
            recorded_at: 1_650_000_000 + 900 * number,
            ..turn.clone()
        })
    }

    /// Questions for tenants picked at random, each with its tenant.
    pub(crate) fn questions(&self, tenants: usize, count: usize) -> Vec<(usize, &str)> {
        let mut rng = Rng::with_seed(2);
        let pick = |_| {
            let tenant = rng.usize(..tenants);
            let questions = &self.0[tenant % self.0.len()].questions;
            (tenant, questions[rng.usize(..questions.len())].as_str())
        };
        (0..count).map(pick).collect()
    }

    /// Questions about the first conversations, all for tenant 0.
    pub(crate) fn mixed_questions(&self, count: usize) -> Vec<(usize, &str)> {
        self.questions(100, count).into_iter().map(|(_, question)| (0, question)).collect()
    }
}

fn lines<T: DeserializeOwned>(path: &str) -> Result<Vec<T>> {
    let text = std::fs::read_to_string(path).map_err(|error| format!("{path}: {error}"))?;
    let rows = serde_json::Deserializer::from_str(text.trim_start_matches('\u{feff}')).into_iter();
    rows.map(|row| Ok(row.map_err(|error| format!("{path}: {error}"))?)).collect()
}

/// One of 50,000 words. The most frequent are English ones that every engine knows as common.
fn word(rng: &mut Rng) -> String {
    const COMMON: [&str; 16] = [
        "the", "to", "and", "a", "of", "in", "it", "is", "that", "for", "was", "on", "with", "but",
        "this", "at",
    ];
    const SYLLABLES: [&str; 20] = [
        "ba", "co", "du", "fi", "ga", "ho", "ju", "ka", "lo", "mi", "na", "po", "ru", "sa", "ti",
        "vo", "wa", "zu", "bri", "sto",
    ];
    let rank = 50_000_f64.powf(rng.f64()) as usize - 1;
    let digits = std::iter::successors(Some(rank + SYLLABLES.len()), |rest| {
        Some(rest / SYLLABLES.len()).filter(|&rest| rest > 0)
    });
    COMMON.get(rank).map_or_else(
        || digits.map(|digit| SYLLABLES[digit % SYLLABLES.len()]).collect(),
        ToString::to_string,
    )
}
