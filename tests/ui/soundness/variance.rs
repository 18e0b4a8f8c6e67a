use std::marker::PhantomData;

use rtype::{BorrowFrom, List, Reflect};

#[derive(Reflect)]
struct Label<'a>(&'a str);

fn lend<'de, T: BorrowFrom<'de>>(_input: &'de str) {}

fn lend_for_longer_than_the_input(input: &str) {
    lend::<Vec<Label<'static>>>(input);
}

type Forever = &'static str;

#[derive(Reflect)]
struct HiddenStatic<'a>((&'a str, Forever));

#[derive(Reflect, Default)]
#[reflect(list)]
struct Statics<'a>(Vec<Forever>, PhantomData<&'a ()>);

impl List for Statics<'_> {
    type Item = Forever;

    fn len(&self) -> usize {
        self.0.len()
    }
    fn get(&self, index: usize) -> Option<&Forever> {
        self.0.get(index)
    }
    fn get_mut(&mut self, index: usize) -> Option<&mut Forever> {
        self.0.get_mut(index)
    }
    fn iter_mut(&mut self) -> impl Iterator<Item = &mut Forever> {
        self.0.iter_mut()
    }
    fn insert(&mut self, index: usize, item: Forever) {
        self.0.insert(index, item);
    }
    fn remove(&mut self, index: usize) -> Option<Forever> {
        Some(self.0.remove(index))
    }
}

fn lend_to_the_items_of_a_collection<'a>(input: &'a str) {
    lend::<Statics<'a>>(input);
}

fn keep(_: &&'static str) -> Result<(), String> {
    Ok(())
}

#[derive(Reflect)]
struct ValidatorWantsStatic<'a>(#[reflect(validate = keep)] &'a str);

mod foreign {
    pub struct Holder<T>(pub T);
}

#[derive(Reflect)]
#[reflect(remote = foreign::Holder<&'static str>)]
struct Shortened<'a>(pub &'a str);

#[derive(Reflect)]
struct ShownOnlyIfStatic<'a>(&'a str);

impl std::fmt::Display for ShownOnlyIfStatic<'static> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.0)
    }
}

#[derive(Reflect)]
#[reflect(remote = ShownOnlyIfStatic<'_>, opaque)]
struct ElidedInRemote;

#[derive(Reflect)]
#[reflect(remote = foreign::Holder<&str>, opaque)]
struct ElidedReferenceInRemote;

fn main() {}
