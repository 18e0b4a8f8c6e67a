//! Files go both ways with Python's `msgpack` and `cbor2`. `peer.py` is the other side.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Command;

use rtype::cbor::Cbor;
use rtype::format::{Bytes, Decoder, Emit, Encoder, Scan};
use rtype::msgpack::{MessagePack, Timestamp};
use rtype::{Any, Reflect};

#[derive(Reflect, Debug, PartialEq)]
#[reflect(open)]
struct Record<T> {
    name: String,
    sizes: (u64, i64, f32, f64),
    seal: Bytes,
    by_number: BTreeMap<i16, Option<bool>>,
    #[serde(flatten)]
    shape: Shape,
    own: T,
}

#[derive(Reflect, Debug, PartialEq)]
#[serde(tag = "type")]
enum Shape {
    Circle { radius: f64 },
}

fn exchange<F: Scan + Emit, T: Reflect + std::fmt::Debug + PartialEq>(format: &str, own: T) {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format);
    _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(&folder).unwrap();
    let python = |step: &str| {
        let python = std::env::var_os("RTYPE_PYTHON").expect("RTYPE_PYTHON names an interpreter");
        let mut command = Command::new(python);
        command.args(["-c", include_str!("peer.py"), format, step]).current_dir(&folder);
        assert!(command.status().unwrap().success(), "{format}: {step}");
    };
    let open = |name| fs::File::open(folder.join(name)).unwrap();
    let create = |name| fs::File::create(folder.join(name)).unwrap();
    let record = Record {
        name: "é😀".into(),
        sizes: (u64::MAX, i64::MIN, 1.5, 0.1),
        seal: Bytes(vec![0, 255]),
        by_number: [(-300, None), (1, Some(true))].into(),
        shape: Shape::Circle { radius: 2.0 },
        own,
    };

    python("write");
    assert_eq!(Decoder::<F>::new().decode_reader::<Record<T>>(open("record")).unwrap(), record);
    Encoder::<F>::new().to_writer(create("record-back"), &record).unwrap();
    let mut copy = create("values-back");
    for value in Decoder::<F>::new().stream::<Any, _>(std::io::BufReader::new(open("values"))) {
        Encoder::<F>::new().to_writer(&mut copy, &value.unwrap()).unwrap();
    }
    python("check");
}

#[test]
#[ignore = "needs RTYPE_PYTHON"]
fn files_go_both_ways_with_msgpack() {
    let moments = [(1, 0), (1, 2), (-1, 3)];
    exchange::<MessagePack, _>("msgpack", moments.map(|(s, ns)| Timestamp::new(s, ns).unwrap()));
}

#[test]
#[ignore = "needs RTYPE_PYTHON"]
fn files_go_both_ways_with_cbor2() {
    exchange::<Cbor, _>("cbor2", (u128::MAX, i128::MIN));
}
