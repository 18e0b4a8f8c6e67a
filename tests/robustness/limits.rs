//! Limits lie exactly where the manual says. Those on depth are tested with what they bound.

use rtype::json::{self, Decoder, Raw};
use rtype::{Any, Error, ErrorKind, Path, Reflect, Type};

/// `attempt` succeeds at `limit`, and one past it fails with a message that names the limit.
#[track_caller]
fn ends_at<T>(limit: usize, attempt: impl Fn(usize) -> Result<T, Error>) {
    attempt(limit).unwrap();
    let error = attempt(limit + 1).map(drop).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::TooLarge, "{error}");
    assert!(error.message().contains(&limit.to_string()), "{error}");
}

#[test]
#[cfg_attr(miri, ignore = "it needs an input that is too large for Miri")]
fn a_number_has_up_to_65536_characters() {
    for ty in [Type::of::<f64>(), Type::of::<f32>(), Type::of::<Any>(), Type::of::<Raw>()] {
        for start in ["0.", "1e", "-1.5e-"] {
            ends_at(65_536, |len| {
                json::from_str_as(ty, &[start, &"0".repeat(len - start.len())].concat())
            });
        }
    }
    ends_at(65_536, |len| json::from_str::<Any>(&"9".repeat(len)));
}

#[test]
fn a_path_has_up_to_65536_bytes() {
    ends_at(65_536, |len| "a".repeat(len).parse::<Path>());
}

#[test]
#[cfg_attr(miri, ignore = "it needs an input that is too large for Miri")]
fn a_line_with_secrets_is_shown_for_faults_in_its_first_65536_bytes() {
    #[derive(Reflect, Debug)]
    struct Login(#[reflect(secret)] pub String, pub u8);

    for (offset, is_shown) in [(65_535, true), (65_536, false)] {
        let text = format!(r#"["{}",true]"#, ":".repeat(offset - 4));
        let shown = json::from_str::<Login>(&text).unwrap_err().annotate(&text);
        assert_eq!((shown.contains("[***,***]"), shown.contains("::")), (is_shown, false));
    }
}

#[test]
fn the_size_limit_holds_by_every_route() {
    let decoder = Decoder::new().max_size(100);
    let text = |len: usize| format!("[{}]", " ".repeat(len - 2));
    ends_at(100, |len| decoder.decode::<Any>(text(len)));
    ends_at(100, |len| decoder.decode_reader::<Any>(text(len).as_bytes()));
    ends_at(100, |len| decoder.stream::<Any, _>(text(len).as_bytes()).next().unwrap());
    ends_at(100, |len| decoder.lines::<Any, _>(text(len).as_bytes()).next().unwrap());
    ends_at(100, |len| decoder.merge(&mut vec![1], &text(len)));
    ends_at(100, |len| decoder.patch(&mut vec![1], &text(len)));
}
