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

/// A turn that keeps the rules of every provider:
///
/// - the first and the last step are the user's;
/// - no message of the user or the model is blank;
/// - each tool call has one result, and an id that no other call has;
/// - two steps of one role are neighbours only if the first made tool calls.
pub(in crate::prompt) struct Transcript<'a> {
    pub(super) system: Option<&'a str>,
    pub(super) steps: Vec<Step<'a>>,
}

pub(super) enum Step<'a> {
    User(Vec<UserText<'a>>),
    Assistant { texts: Vec<&'a str>, calls: Vec<PairedCall<'a>> },
}

pub(super) struct UserText<'a> {
    pub(super) text: &'a str,
    pub(super) kind: TextKind,
}

/// Where a text of the user role is from, which decides whether a provider should cache it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum TextKind {
    Standing,
    History,
    ThisTurn,
}

/// A tool call together with its result, if the history has one.
pub(super) struct PairedCall<'a> {
    pub(super) id: Cow<'a, str>,
    pub(super) name: &'a str,
    pub(super) arguments: &'a str,
    result: Option<&'a str>,
}

impl<'a> PairedCall<'a> {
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
        let mut builder = TranscriptBuilder::default();
        builder.user(parts.get(Placement::Standing).unwrap_or_default(), TextKind::Standing);
        for message in history {
            match message.speaker() {
                Role::User => builder.user(message.text(), TextKind::History),
                Role::Assistant => builder.assistant(message.text(), message.tool_calls()),
                Role::Tool => {
                    builder.result(message.tool_call_id().unwrap_or_default(), message.text())
                }
            }
        }
        let user_has_spoken = !is_blank(current) || builder.ends_with_users_own_words();
        builder.user(parts.get(Placement::PerTurn).unwrap_or_default(), TextKind::ThisTurn);
        builder.user(if user_has_spoken { current } else { NO_MESSAGE }, TextKind::ThisTurn);
        Self { system: parts.get(Placement::System), steps: builder.steps }
    }
}

/// Builds the steps in one pass, and never looks ahead. So a history that grows by whole turns
/// keeps its earlier steps, and the provider's cache of them still matches.
#[derive(Default)]
struct TranscriptBuilder<'a> {
    steps: Vec<Step<'a>>,
    /// The calls that have no result yet, by their id in the history. Each is the index of a step,
    /// and the index of the call in that step.
    unanswered: HashMap<&'a str, VecDeque<(usize, usize)>>,
    used_ids: HashSet<Cow<'a, str>>,
    /// How many replacement ids have been tried.
    made_ids: usize,
}

impl<'a> TranscriptBuilder<'a> {
    fn user(&mut self, text: &'a str, kind: TextKind) {
        if is_blank(text) {
            return;
        }
        match self.steps.last_mut() {
            Some(Step::User(texts)) => texts.push(UserText { text, kind }),
            _ => self.steps.push(Step::User(vec![UserText { text, kind }])),
        }
    }

    fn assistant(&mut self, text: &'a str, calls: &'a [ToolCall]) {
        if !is_blank(text) {
            let (texts, _) = self.open_assistant_step();
            texts.push(text);
        }
        if calls.is_empty() {
            return;
        }
        let sent = calls.iter().map(|call| self.call(call.id(), call.name(), call.arguments()));
        let sent = sent.collect();
        let (_, step_calls) = self.open_assistant_step();
        *step_calls = sent;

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
        // No call awaits this result, so one is made up. Sending the result as the user's text
        // instead would give a tool's output the user's authority.
        let call = PairedCall { result: Some(text), ..self.call(id, ToolCall::UNKNOWN_TOOL, "{}") };
        let (_, calls) = self.open_assistant_step();
        calls.push(call);
    }

    /// The texts and calls of the assistant's step to add to. That is the last step if it is the
    /// assistant's and has no calls yet, and otherwise a new one.
    fn open_assistant_step(&mut self) -> (&mut Vec<&'a str>, &mut Vec<PairedCall<'a>>) {
        if self.steps.is_empty() {
            self.user(NO_MESSAGE, TextKind::History);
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
    fn call(&mut self, given_id: &'a str, name: &'a str, arguments: &'a str) -> PairedCall<'a> {
        let mut id = Cow::Borrowed(given_id);
        while !ToolCall::is_identifier(&id, MAX_ID_BYTES) || self.used_ids.contains(&id) {
            self.made_ids += 1;
            id = format!("call_{}", self.made_ids).into();
        }
        self.used_ids.insert(id.clone());
        PairedCall { id, name, arguments, result: None }
    }

    fn ends_with_users_own_words(&self) -> bool {
        let Some(Step::User(texts)) = self.steps.last() else { return false };
        texts.last().is_some_and(|text| text.kind == TextKind::History)
    }
}

fn is_blank(text: &str) -> bool {
    text.trim_start().is_empty()
}
