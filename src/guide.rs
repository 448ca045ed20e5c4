// The pages link to each other's files. The first definition of a link wins, so these lines point
// the same links at the modules.

//! [Visibility runs one way]: crate::guide::ch1_visibility
//! [Versions never mix]: crate::guide::ch2_versions
//! [A turn's scope]: crate::guide::ch3_turn_scope
//! [A recall is never L0, authored or pinned]: crate::guide::ch4_recalls
//! [Sharing and cache keys]: crate::guide::ch5_sharing
//! [Binding and untrusted text]: crate::guide::ch6_untrusted_text
//! [Data from outside]: crate::guide::ch7_outside_data
//! [Give each request only what it needs]: crate::guide::ch8_authority
//! [How these errors are built]: crate::guide::ch9_building_errors
//! [Errors in rustc's own words]: crate::guide::other_errors
//!
#![doc = include_str!("../docs/guide/README.md")]

macro_rules! chapters {
    ($(pub mod $name:ident = $file:literal $(then $next:ident)? $(, runs with $feature:literal)?;)+) => {$(
        $(#[doc = concat!("[next]: crate::guide::", stringify!($next), "\n")])?
        #[doc = include_str!(concat!("../docs/guide/", $file))]
        // The lines that teach are the longest, and must not scroll out of sight.
        #[doc = "<style>pre.language-text code { white-space: pre-wrap }</style>"]
        // Without its feature a chapter can be read, but its programs cannot be tested.
        $(#[cfg(any(feature = $feature, not(doctest)))])?
        pub mod $name {}
    )+};
}

chapters! {
    pub mod ch1_visibility = "1-visibility.md" then ch2_versions;
    pub mod ch2_versions = "2-versions.md" then ch3_turn_scope;
    pub mod ch3_turn_scope = "3-turn-scope.md" then ch4_recalls;
    pub mod ch4_recalls = "4-recalls.md" then ch5_sharing;
    pub mod ch5_sharing = "5-sharing.md" then ch6_untrusted_text;
    pub mod ch6_untrusted_text = "6-untrusted-text.md" then ch7_outside_data;
    pub mod ch7_outside_data = "7-outside-data.md" then ch8_authority;
    pub mod ch8_authority = "8-authority.md" then ch9_building_errors, runs with "memory";
    pub mod ch9_building_errors = "9-building-errors.md" then other_errors;
    pub mod other_errors = "other-errors.md";
}
