//! The languages whose words can be stemmed.

use frostem::{Algorithm, Stemmer};

macro_rules! languages {
    ($($name:ident)*) => {
        /// The language whose word endings recall ignores, so that `hiking` finds `hiked`.
        ///
        /// Text in any language and script is found under every setting. The setting adds the
        /// Snowball stemmer of one language, and nothing that is stored depends on it.
        ///
        /// ```
        /// use scoped_recall::{InMemory, Language, Memory, V0, scope};
        ///
        /// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
        /// let memory = Memory::<V0>::new(InMemory::new()).with_language(Language::German);
        /// let anna = memory.at(&scope!("acme/anna"));
        /// anna.remember("Anna besitzt zwei Häuser").await?;
        /// assert_eq!(anna.recall("Haus").await?.passages().len(), 1);
        /// # Ok(()) }
        /// ```
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Language {
            /// English, with its irregular forms and its common words.
            #[default]
            English,
            $(#[doc = concat!(stringify!($name), ".")] $name,)*
            /// Any other language, or a mixture: no stemmer is used.
            Other,
        }

        impl Language {
            pub(super) fn stemmer(self) -> Option<Stemmer> {
                Some(Stemmer::new(match self {
                    Self::English => Algorithm::English,
                    $(Self::$name => Algorithm::$name,)*
                    Self::Other => return None,
                }))
            }
        }
    };
}

languages! {
    Arabic Armenian Azerbaijani Basque Catalan Czech Danish Dutch Esperanto Estonian Finnish French
    German Greek Hindi Hungarian Indonesian Irish Italian Lithuanian Nepali Norwegian Persian Polish
    Portuguese Romanian Russian Serbian Sesotho Spanish Swedish Tamil Turkish Ukrainian Yiddish
}
