//! A hash of a type's name and shape. Users store it, so what goes in must never change.

use alloc::collections::BTreeMap;
use alloc::string::ToString;
use alloc::vec::Vec;
use core::any::TypeId;

use super::cache::TypeCache;
use super::field::Fields;
use super::{Type, TypeKey};
use crate::Kind;
use crate::descriptor::Role;
use crate::descriptor::attr::find_attr;

impl Type {
    /// A hash of the full name, kind, variants, and names and types of the fields, of this type
    /// and all that it reaches.
    ///
    /// It is equal across builds, compilers and targets: layout, privacy, tags and docs play no
    /// part. It detects change, and is no defence against someone who seeks a collision.
    ///
    /// ```
    /// use rtype::Type;
    ///
    /// let row = |id| Type::struct_of("Row", [("id", id)]);
    /// assert_ne!(row(Type::of::<u32>())?.fingerprint(), row(Type::of::<u64>())?.fingerprint());
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub fn fingerprint(self) -> u64 {
        static FINGERPRINTS: TypeCache<u64> = TypeCache::new();
        *FINGERPRINTS.get_or_insert(self, || Digest::of(self))
    }
}

/// FNV-1a over each reachable type in turn. A type stands for another by its turn's number.
struct Digest {
    state: u64,
    queue: Vec<(Type, Option<&'static str>)>,
    turns: BTreeMap<TypeKey, usize>,
}

impl Digest {
    fn of(root: Type) -> u64 {
        let mut digest =
            Self { state: 0xCBF2_9CE4_8422_2325, queue: Vec::new(), turns: BTreeMap::new() };
        digest.link(root);
        let mut turn = 0;
        while let Some(&(ty, spelling)) = digest.queue.get(turn) {
            turn += 1;
            if let Some(spelling) = spelling {
                digest.opaque(spelling);
                continue;
            }
            digest.text(ty.full_name());
            digest.text(&ty.kind().to_string());
            digest.fields(ty.fields());
            digest.number(ty.variants().len());
            for variant in ty.variants() {
                digest.text(variant.name());
                digest.fields(variant.fields());
            }
            for part in ty.key().into_iter().chain(ty.held()).chain(ty.arguments()) {
                digest.link(part);
            }
        }
        digest.state
    }

    /// What any opaque type of this name adds.
    fn opaque(&mut self, name: &str) {
        self.text(name);
        self.text(&Kind::Opaque.to_string());
        [0, 0].into_iter().for_each(|count| self.number(count));
    }

    fn fields(&mut self, fields: Fields) {
        self.number(fields.len());
        for field in fields {
            self.text(field.name());
            // Such a field stays as it was when its type could not be reflected.
            match find_attr!(field.declared(), Spelling(_)).filter(|_| is_added(field.ty())) {
                Some(spelling) => self.link_as(field.ty(), Some(spelling)),
                None => self.link(field.ty()),
            }
        }
    }

    fn link(&mut self, ty: Type) {
        self.link_as(ty, None);
    }

    fn link_as(&mut self, ty: Type, spelling: Option<&'static str>) {
        let key = match (ty.into(), spelling) {
            (TypeKey::Rust(id, _), Some(_)) => TypeKey::Rust(id, Some(TypeId::of::<()>())),
            (key, _) => key,
        };
        let turn = *self.turns.entry(key).or_insert_with(|| {
            self.queue.push((ty, spelling));
            self.queue.len() - 1
        });
        self.number(turn);
    }

    fn text(&mut self, text: &str) {
        self.number(text.len());
        self.bytes(text.as_bytes());
    }

    fn number(&mut self, number: usize) {
        self.bytes(&(number as u64).to_le_bytes());
    }

    fn bytes(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            self.state = (self.state ^ u64::from(byte)).wrapping_mul(0x0100_0000_01B3);
        }
    }
}

fn is_added(ty: Type) -> bool {
    ty.0.role == Role::Added || ty.arguments().any(is_added)
}
