//! A prompt, a history and the current message, in an order that every provider accepts.

use std::{
    borrow::Cow,
    collections::{HashMap, HashSet, VecDeque},
};

use crate::{
    chat::{Message, Role, ToolCall},
    prompt::parts::{Parts, Placement},
};

/// Stands where a provider requires the user to speak and the user said nothing.
const NO_MESSAGE: &str = "(no message)";
/// Answers a tool call whose result is not in the history.
const NO_RESULT: &str = "(no result)";
/// The longest id of a tool call that Chat Completions takes.
const MAX_ID_BYTES: usize = 40;

/// The steps start and end with the user. No text in them is blank, each call has one result and an
/// id of its own, and two steps of one role are neighbours only if the first made tool calls.
pub(in crate::prompt) struct Transcript<'a> {
    pub(super) system: Option<&'a str>,
    pub(super) steps: Vec<Step<'a>>,
}

pub(super) enum Step<'a> {
    User(Vec<UserText<'a>>),
    Assistant { texts: Vec<&'a str>, calls: Vec<Call<'a>> },
}

pub(super) struct UserText<'a> {
    pub(super) text: &'a str,
    pub(super) origin: Origin,
}

/// Where a text of the user role is from, which decides whether a provider should cache it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    Standing,
    History,
    ThisTurn,
}

pub(super) struct Call<'a> {
    pub(super) id: Cow<'a, str>,
    pub(super) name: &'a str,
    pub(super) arguments: &'a str,
    result: Option<&'a str>,
}

impl<'a> Call<'a> {
    pub(super) fn result(&self) -> &'a str {
        self.result.unwrap_or(NO_RESULT)
    }
}

impl<'a> Transcript<'a> {
    pub(in crate::prompt) fn new(
        parts: &'a Parts,
        history: &'a [Message],
        current: &'a str,
    ) -> Self {
        let mut builder = Builder::default();
        builder.user(parts.get(Placement::Standing).unwrap_or_default(), Origin::Standing);
        for message in history {
            match message.speaker() {
                Role::User => builder.user(message.text(), Origin::History),
                Role::Assistant => builder.assistant(message.text(), message.tool_calls()),
                Role::Tool => {
                    builder.result(message.tool_call_id().unwrap_or_default(), message.text())
                }
            }
        }
        let user_has_spoken = !is_blank(current) || builder.ends_with_users_own_words();
        builder.user(parts.get(Placement::PerTurn).unwrap_or_default(), Origin::ThisTurn);
        builder.user(if user_has_spoken { current } else { NO_MESSAGE }, Origin::ThisTurn);
        Self { system: parts.get(Placement::System), steps: builder.steps }
    }
}

/// What it makes of a message depends only on earlier ones, so a history that grows keeps its prefix.
#[derive(Default)]
struct Builder<'a> {
    steps: Vec<Step<'a>>,
    /// By the id that the history gives them: the step and index of the calls with no result yet.
    unanswered: HashMap<&'a str, VecDeque<(usize, usize)>>,
    used_ids: HashSet<Cow<'a, str>>,
    made_ids: usize,
}

impl<'a> Builder<'a> {
    fn user(&mut self, text: &'a str, origin: Origin) {
        if is_blank(text) {
            return;
        }
        match self.steps.last_mut() {
            Some(Step::User(texts)) => texts.push(UserText { text, origin }),
            _ => self.steps.push(Step::User(vec![UserText { text, origin }])),
        }
    }

    fn assistant(&mut self, text: &'a str, calls: &'a [ToolCall]) {
        if !is_blank(text) {
            self.open_assistant_step().0.push(text);
        }
        if calls.is_empty() {
            return;
        }
        let sent = calls.iter().map(|call| self.call(call.id(), call.name(), call.arguments()));
        *self.open_assistant_step().1 = sent.collect();

        // Some servers reuse ids, so a result answers the latest message that has its id.
        let mut places = HashMap::<_, VecDeque<_>>::new();
        for (index, call) in calls.iter().enumerate() {
            places.entry(call.id()).or_default().push_back((self.steps.len() - 1, index));
        }
        self.unanswered.extend(places);
    }

    fn result(&mut self, id: &'a str, text: &'a str) {
        if let Some((step, index)) = self.unanswered.get_mut(id).and_then(VecDeque::pop_front)
            && let Step::Assistant { calls, .. } = &mut self.steps[step]
        {
            calls[index].result = Some(text);
            return;
        }
        // It gets a call made up for it, because as the user's text it would have more authority.
        let call = Call { result: Some(text), ..self.call(id, ToolCall::UNKNOWN_TOOL, "{}") };
        self.open_assistant_step().1.push(call);
    }

    /// The texts and calls of the last step, which is first made an assistant's step with no calls.
    fn open_assistant_step(&mut self) -> (&mut Vec<&'a str>, &mut Vec<Call<'a>>) {
        if self.steps.is_empty() {
            self.user(NO_MESSAGE, Origin::History);
        }
        if !matches!(self.steps.last(), Some(Step::Assistant { calls, .. }) if calls.is_empty()) {
            self.steps.push(Step::Assistant { texts: Vec::new(), calls: Vec::new() });
        }
        match self.steps.last_mut() {
            Some(Step::Assistant { texts, calls }) => (texts, calls),
            _ => unreachable!("the last step was just made the assistant's"),
        }
    }

    /// A call under the id that it was given, or a new one if a provider would refuse that.
    fn call(&mut self, given_id: &'a str, name: &'a str, arguments: &'a str) -> Call<'a> {
        let mut id = Cow::Borrowed(given_id);
        while !(ToolCall::is_identifier(&id, MAX_ID_BYTES) && self.used_ids.insert(id.clone())) {
            self.made_ids += 1;
            id = format!("call_{}", self.made_ids).into();
        }
        Call { id, name, arguments, result: None }
    }

    fn ends_with_users_own_words(&self) -> bool {
        let Some(Step::User(texts)) = self.steps.last() else { return false };
        texts.last().is_some_and(|text| text.origin == Origin::History)
    }
}

fn is_blank(text: &str) -> bool {
    text.trim_start().is_empty()
}
