//! The same document in other valid bytes.

use fastrand::Rng;
use rtype::cbor::Cbor;
use rtype::format::{Expected, Input, Scan, Token};
use rtype::msgpack::MessagePack;

/// The last `1 << size` bytes of `value`.
fn low_bytes(value: i128, size: u8) -> Vec<u8> {
    value.to_be_bytes()[16 - (1 << size)..].to_vec()
}

fn fits(value: i128, size: u8) -> bool {
    (0..1 << (8 << size)).contains(&value)
}

/// With wider integers, lengths and floats, and signed markers for any integer.
pub fn of_msgpack(bytes: &[u8], rng: &mut Rng) -> Vec<u8> {
    let (mut input, mut out) = (Input::new(bytes), Vec::new());
    while !input.rest().is_empty() {
        let before = input.rest();
        let token = MessagePack::token(&mut input, Expected::Any).unwrap();
        let mut forms = vec![before[..before.len() - input.rest().len()].to_vec()];
        // `last` is the marker of the widest form, which has a length of four bytes.
        let mut lengths = |last: u8, least: u8, len: usize, data: &[u8]| {
            for size in (least..3).filter(|&size| fits(len as i128, size)) {
                forms.push([&[last - 2 + size], &low_bytes(len as i128, size)[..], data].concat());
            }
        };
        match token {
            Token::Text(text) => lengths(0xdb, 0, text.len(), &text),
            Token::Bytes(data) => lengths(0xc6, 0, data.len(), &data),
            Token::Array(Some(len)) => lengths(0xdd, 1, len, &[]),
            Token::Map(Some(len)) => lengths(0xdf, 1, len, &[]),
            Token::F32(value) => {
                forms.push([&[0xcb], &f64::from(value).to_be_bytes()[..]].concat())
            }
            Token::Unsigned(value) => forms.extend(msgpack_integers(value.cast_signed())),
            Token::Signed(value) => forms.extend(msgpack_integers(value)),
            _ => {}
        }
        out.extend(rng.choice(forms).unwrap());
    }
    out
}

fn msgpack_integers(value: i128) -> impl Iterator<Item = Vec<u8>> {
    let unsigned = (0..4).filter(move |&size| fits(value, size)).map(|size| (0xcc, size));
    let signed = (0..4).filter(move |&size| fits(value.max(!value) << 1, size));
    let forms = unsigned.chain(signed.map(|size| (0xd0, size)));
    forms.map(move |(first, size)| [vec![first + size], low_bytes(value, size)].concat())
}

/// With wider heads and floats, indefinite lengths, big integers, and tags before values.
pub fn of_cbor(bytes: &[u8], rng: &mut Rng) -> Vec<u8> {
    let mut speller = CborSpeller { input: Input::new(bytes), out: Vec::new(), rng };
    speller.item();
    speller.out
}

struct CborSpeller<'a> {
    input: Input<'a>,
    out: Vec<u8>,
    rng: &'a mut Rng,
}

impl CborSpeller<'_> {
    fn item(&mut self) {
        while self.rng.u8(..8) == 0 {
            let tag = self.rng.choice([6, 1000, 55799]).unwrap();
            self.head(6, tag);
        }
        let first = self.input.rest()[0];
        match Cbor::token(&mut self.input, Expected::Any).unwrap() {
            Token::Unsigned(value) => self.integer(0, value),
            Token::Signed(value) => self.integer(1, !value.cast_unsigned()),
            Token::Bytes(bytes) => self.string(2, &bytes),
            Token::Text(text) => self.string(3, &text),
            Token::Array(len) => self.parts(4, len, 1),
            Token::Map(len) => self.parts(5, len, 2),
            Token::F64(value) if first < 0xfb && self.rng.bool() => {
                self.out.extend([0xfa].into_iter().chain((value as f32).to_be_bytes()));
            }
            Token::F64(value) => self.out.extend([0xfb].into_iter().chain(value.to_be_bytes())),
            Token::Null | Token::Bool(_) => self.out.push(first),
            token => panic!("no type under test writes {token:?}"),
        }
    }

    fn head(&mut self, major: u8, argument: usize) {
        let argument = argument as i128;
        match (self.rng.u8(..4)..4).find(|&size| fits(argument, size)).unwrap() {
            0 if argument < 24 && self.rng.bool() => self.out.push(major << 5 | argument as u8),
            size => self
                .out
                .extend([vec![major << 5 | (24 + size)], low_bytes(argument, size)].concat()),
        }
    }

    fn integer(&mut self, major: u8, argument: u128) {
        match argument.try_into() {
            Ok(argument) if self.rng.u8(..4) > 0 => self.head(major, argument),
            _ => {
                self.head(6, usize::from(2 + major));
                let zeros = argument.leading_zeros() as usize / 8;
                let digits = [&[0; 2], &argument.to_be_bytes()[..]].concat();
                let start = self.rng.usize(..=zeros + 2);
                self.string(2, &digits[start..]);
            }
        }
    }

    fn string(&mut self, major: u8, bytes: &[u8]) {
        if self.rng.u8(..3) > 0 {
            self.head(major, bytes.len());
            return self.out.extend(bytes);
        }
        self.out.push(major << 5 | 31);
        let cuts = (0..=bytes.len()).filter(|&at| !matches!(bytes.get(at), Some(0x80..0xc0)));
        let (first, second) = bytes.split_at(self.rng.choice(Vec::from_iter(cuts)).unwrap());
        for piece in [first, second] {
            self.head(major, piece.len());
            self.out.extend(piece);
        }
        self.out.push(0xff);
    }

    /// An array or map, each of whose parts is `items` items.
    fn parts(&mut self, major: u8, len: Option<usize>, items: usize) {
        let (before, mut count) = (std::mem::take(&mut self.out), 0);
        while len.map_or_else(|| self.input.rest()[0] != 0xff, |len| count < len) {
            (0..items).for_each(|_| self.item());
            count += 1;
        }
        self.input.take(len.is_none().into()).unwrap();
        let content = std::mem::replace(&mut self.out, before);
        if self.rng.bool() {
            self.head(major, count);
            self.out.extend(content);
        } else {
            self.out.extend([&[major << 5 | 31], &content[..], &[0xff]].concat());
        }
    }
}
