use rtype::Reflect;
use serde::{Deserialize, Deserializer, Serialize, Serialize as Write};

// The derive cannot name the bound that this impl needs.
#[derive(Reflect, Serialize)]
struct Checked<T>(T);

impl<'de, T: Deserialize<'de> + PartialOrd + Default> Deserialize<'de> for Checked<T> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        T::deserialize(input).map(Self)
    }
}

#[derive(Reflect, Serialize, Deserialize)]
#[reflect(by_serde, by_structure(serialize))]
struct Undecided(u8);

// If serde's code ran, it would write the field.
#[derive(Reflect, Write)]
struct Login {
    #[reflect(skip)]
    password: String,
}

fn main() {}
