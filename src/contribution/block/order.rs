//! The order in which a block's passages are written.

use std::collections::HashMap;

use crate::{contribution::Passage, scope::Path};

/// Sorts passages oldest first, so that a correction follows what it corrects. Those with no date
/// come first. Stored passages of one instant stand in the order of writing, and others keep theirs.
///
/// Dates alone could shuffle a document, since only its changed parts get a new date. So a second
/// pass sorts the passages of each episode by their order in it, within the places that the first
/// pass gave them. No other passage moves.
pub(super) fn sort_by_time(passages: &mut [&Passage]) {
    passages.sort_by_key(|passage| (passage.recorded_at(), passage.position()));

    let mut places_by_episode = HashMap::<_, Vec<usize>>::new();
    for (place, passage) in passages.iter().enumerate() {
        if let Some(name) = passage.episode() {
            let episode = (passage.text().owner().map(Path::as_str), passage.kind(), name);
            places_by_episode.entry(episode).or_default().push(place);
        }
    }
    for places in places_by_episode.into_values() {
        let mut episode: Vec<_> = places.iter().map(|&place| passages[place]).collect();
        episode.sort_by_key(|passage| passage.order());
        for (place, passage) in places.into_iter().zip(episode) {
            passages[place] = passage;
        }
    }
}
