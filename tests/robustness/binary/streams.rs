//! Values that follow one another, however they arrive.

use std::io::{self, BufReader, Read};

use rtype::format::{Decoder, Encoder};
use rtype::{ErrorKind, Type, cbor};

use super::{Binary, Order, offset, order};
use crate::allocator::measure;

in_both_formats! {
    values_come_one_after_another_in_pieces_of_any_size,
    a_stream_goes_on_after_a_timeout,
    a_stream_takes_nothing_beyond_its_value,
    a_stream_goes_on_after_a_value_of_the_wrong_type,
    a_value_that_is_cut_short_ends_the_stream,
    an_endless_value_is_too_large,
    a_long_stream_keeps_one_value_in_memory,
    a_document_goes_through_a_writer_and_a_reader,
}

/// Gives one byte at a time, and fails with `error` before each.
struct Halting<'a> {
    bytes: &'a [u8],
    error: io::ErrorKind,
    is_ready: bool,
}

impl Read for Halting<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.is_ready = !self.is_ready;
        if self.is_ready { Err(self.error.into()) } else { self.bytes.read(&mut buffer[..1]) }
    }
}

fn values_come_one_after_another_in_pieces_of_any_size<F: Binary>() {
    let bytes = F::write(&order()).repeat(3);
    for size in [1, 2, 3, 7, 64, 4096] {
        let reader = || BufReader::with_capacity(size, &bytes[..]);
        let typed = Decoder::<F>::new().stream::<Order, _>(reader()).map(Result::unwrap);
        assert_eq!(Vec::from_iter(typed), [order(), order(), order()]);
        let by_type = Decoder::<F>::new().stream_as(Type::of::<Order>(), reader());
        assert_eq!(Vec::from_iter(by_type.flat_map(|it| F::write(&it.unwrap()))), bytes);
    }
    assert!(Decoder::<F>::new().stream::<Order, _>(io::empty()).next().is_none());
}

fn a_stream_goes_on_after_a_timeout<F: Binary>() {
    let bytes = F::write(&order()).repeat(2);
    for (error, reported) in [
        (io::ErrorKind::TimedOut, bytes.len() + 1),
        (io::ErrorKind::WouldBlock, bytes.len() + 1),
        (io::ErrorKind::Interrupted, 0),
    ] {
        let reader = BufReader::new(Halting { bytes: &bytes, error, is_ready: false });
        let (values, errors): (Vec<_>, Vec<_>) =
            Decoder::<F>::new().stream::<Order, _>(reader).partition(Result::is_ok);
        assert_eq!(Vec::from_iter(values.into_iter().flatten()), [order(), order()]);
        assert_eq!(errors.len(), reported, "{error}");
        assert!(errors.into_iter().all(|it| it.unwrap_err().kind() == ErrorKind::Io));
    }
}

fn a_stream_takes_nothing_beyond_its_value<F: Binary>() {
    let bytes = [&F::write(&order())[..], b"rest"].concat();
    let mut reader = &bytes[..];
    let first = Decoder::<F>::new().stream::<Order, _>(&mut reader).next();
    assert_eq!((first.unwrap().unwrap(), reader), (order(), &b"rest"[..]));
}

fn a_stream_goes_on_after_a_value_of_the_wrong_type<F: Binary>() {
    let bytes = ["[1,2]", "[3,[true]]", "[4]"].map(F::from_json).concat();
    let values = Decoder::<F>::new().stream::<Vec<u8>, _>(&bytes[..]);
    let seen = Vec::from_iter(values.map(|it| it.map_err(|it| (it.kind(), offset(&it)))));
    assert_eq!(seen, [Ok(vec![1, 2]), Err((ErrorKind::TypeMismatch, 5)), Ok(vec![4])]);
}

fn a_value_that_is_cut_short_ends_the_stream<F: Binary>() {
    let whole = F::write(&order());
    for len in 1..whole.len() {
        let bytes = [&whole, &whole[..len]].concat();
        let values = Decoder::<F>::new().stream::<Order, _>(&bytes[..]);
        let seen = Vec::from_iter(values.map(|it| it.map_err(|it| it.kind())));
        assert_eq!(seen, [Ok(order()), Err(ErrorKind::Syntax)], "{len} bytes");
    }
}

fn an_endless_value_is_too_large<F: Binary>() {
    let decoder = Decoder::<F>::new().max_size(1000);
    for start in [F::write(&vec![1; 60_000]), F::write(&"a".repeat(60_000))] {
        let endless = || start[..3].chain(io::repeat(1));
        let mut values = decoder.stream::<Vec<u8>, _>(BufReader::new(endless()));
        assert_eq!(values.next().unwrap().unwrap_err().kind(), ErrorKind::TooLarge);
        assert!(values.next().is_none());
        let error = decoder.decode_reader::<Vec<u8>>(endless()).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::TooLarge);
    }
}

fn a_long_stream_keeps_one_value_in_memory<F: Binary>() {
    let bytes = F::write(&order()).repeat(500);
    let count = || Decoder::<F>::new().stream::<Order, _>(&bytes[..]).map(Result::unwrap).count();
    count();
    let (count, usage) = measure(count);
    assert!(count == 500 && usage.peak < 16 << 10, "{count} values, {usage:?}");
}

fn a_document_goes_through_a_writer_and_a_reader<F: Binary>() {
    let (orders, mut file) = (Vec::from_iter((0..500).map(|_| order())), Vec::new());
    Encoder::<F>::new().to_writer(&mut file, &orders).unwrap();
    assert!(file == F::write(&orders));
    assert!(Decoder::<F>::new().decode_reader::<Vec<Order>>(&file[..]).unwrap() == orders);

    let error = Encoder::<F>::new().to_writer(&mut [0; 10][..], &orders).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Io);
}

#[test]
fn text_in_many_pieces_is_not_joined_anew_for_each() {
    let bytes = [&b"\x7f"[..], &b"\x61a".repeat(20_000), b"\xff"].concat();
    let reader = BufReader::with_capacity(1, &bytes[..]);
    let (text, usage) = measure(|| cbor::Decoder::new().stream::<String, _>(reader).next());
    assert!(text.unwrap().unwrap() == "a".repeat(20_000));
    assert!(usage.total < 20 * bytes.len(), "{usage:?}");
}
