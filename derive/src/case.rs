//! The styles of `rename_all`, which must agree with serde's to the letter.

use syn::LitStr;

#[derive(Clone, Copy)]
pub enum Case {
    Lower,
    Upper,
    Pascal,
    Camel,
    Snake,
    ScreamingSnake,
    Kebab,
    ScreamingKebab,
}

const NAMES: [(&str, Case); 8] = [
    ("lowercase", Case::Lower),
    ("UPPERCASE", Case::Upper),
    ("PascalCase", Case::Pascal),
    ("camelCase", Case::Camel),
    ("snake_case", Case::Snake),
    ("SCREAMING_SNAKE_CASE", Case::ScreamingSnake),
    ("kebab-case", Case::Kebab),
    ("SCREAMING-KEBAB-CASE", Case::ScreamingKebab),
];

impl Case {
    pub fn parse(name: &LitStr) -> syn::Result<Self> {
        let found = NAMES.iter().find(|(known, _)| *known == name.value());
        found.map(|&(_, case)| case).ok_or_else(|| {
            let known = NAMES.map(|(known, _)| known).join(", ");
            syn::Error::new(name.span(), format!("unknown case style; use one of {known}"))
        })
    }

    /// Restyles the name of a field, which is taken to be in snake case.
    pub fn field(self, name: &str) -> String {
        let pascal =
            || name.split('_').map(|word| map_first(word, char::to_ascii_uppercase)).collect();
        match self {
            Self::Lower | Self::Snake => name.to_owned(),
            Self::Upper | Self::ScreamingSnake => name.to_ascii_uppercase(),
            Self::Pascal => pascal(),
            Self::Camel => Self::Camel.variant(&pascal()),
            Self::Kebab => name.replace('_', "-"),
            Self::ScreamingKebab => name.to_ascii_uppercase().replace('_', "-"),
        }
    }

    /// Restyles the name of a variant, which is taken to be in Pascal case.
    pub fn variant(self, name: &str) -> String {
        match self {
            Self::Pascal => name.to_owned(),
            Self::Lower => name.to_ascii_lowercase(),
            Self::Upper => name.to_ascii_uppercase(),
            Self::Camel => map_first(name, char::to_ascii_lowercase),
            Self::Snake | Self::ScreamingSnake | Self::Kebab | Self::ScreamingKebab => {
                let words = name.char_indices().flat_map(|(at, letter)| {
                    let starts_word = at > 0 && letter.is_uppercase();
                    starts_word.then_some('_').into_iter().chain([letter.to_ascii_lowercase()])
                });
                self.field(&words.collect::<String>())
            }
        }
    }
}

fn map_first(word: &str, map: fn(&char) -> char) -> String {
    let mut letters = word.chars();
    letters.next().as_ref().map(map).into_iter().chain(letters).collect()
}
