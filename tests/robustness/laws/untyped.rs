//! JSON of no particular type, against serde_json.

use rtype::json::{self, Decoder, Raw};
use rtype::{Any, Error, ErrorKind};
use serde_json::Value;

use super::dice::Dice;
use super::document::Document;

/// As deep as serde_json reads.
const DECODER: Decoder<'_> = Decoder::new().max_depth(127);

const SAMPLE: &str = r#"{"a":[1,-2.5e3,"text\n",true,null],"b":{"c":{},"d":[[]]}}"#;

/// rtype accepts what serde_json accepts, finds the same data, and can write it back.
pub fn untyped_json(bytes: &[u8]) {
    let input = Document::near(&mut Dice(bytes), SAMPLE);
    let shown = String::from_utf8_lossy(&input);
    let unmarked = input.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&input);
    match (DECODER.decode::<Any>(&input), serde_json::from_slice::<Value>(unmarked)) {
        (Ok(ours), Ok(theirs)) => {
            let text = json::to_string(&ours).unwrap();
            assert_eq!(serde_json::from_str::<Value>(&text).unwrap(), theirs, "{shown}");
            let pretty = json::to_string_pretty(&ours).unwrap();
            assert!(rtype::deep_eq(&json::from_str(&pretty).unwrap(), &ours).unwrap(), "{shown}");
            let raw = DECODER.decode::<Raw>(&input).unwrap();
            assert_eq!(raw.as_str().as_bytes(), unmarked.trim_ascii());
        }
        // An integer of any length is kept exactly.
        (Ok(_), Err(error)) => assert!(error.to_string().contains("out of range"), "{shown}"),
        (Err(error), Ok(_)) => panic!("{shown}: {error}"),
        (Err(error), Err(_)) => {
            points_into(&error, &input);
            let is_well_formed = DECODER.decode::<Raw>(&input).is_ok();
            let has_no_value =
                error.kind() == ErrorKind::Overflow || error.message().contains("surrogate");
            assert!(!is_well_formed || has_no_value, "{shown}: {error}");
        }
    }
    streams_alike_in_any_pieces(&input);
}

/// Every error has a place in the input, and can be shown there.
pub fn points_into(error: &Error, input: &[u8]) {
    assert!(error.related().len() < 100);
    for error in error.related().iter().chain([error]) {
        let position = error.position().unwrap();
        let breaks = input[..position.offset()].iter().filter(|&&byte| byte == b'\n').count();
        assert_eq!(position.line(), breaks + 1);
    }
    assert!(error.annotate(input).ends_with('^'));
}

fn streams_alike_in_any_pieces(input: &[u8]) {
    struct Trickle<'a>(&'a [u8]);
    impl std::io::Read for Trickle<'_> {
        fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
            self.0.read(&mut buffer[..1])
        }
    }
    fn seen(values: impl Iterator<Item = Result<Raw, Error>>) -> Vec<Result<Raw, String>> {
        values.map(|value| value.map_err(|error| error.to_string())).collect()
    }

    let values = seen(DECODER.stream(input));
    assert_eq!(values, seen(DECODER.stream(std::io::BufReader::new(Trickle(input)))));
    assert_eq!(
        seen(DECODER.lines(input)),
        seen(DECODER.lines(std::io::BufReader::new(Trickle(input))))
    );
    if let Ok(only) = DECODER.decode::<Raw>(input) {
        assert_eq!(values, [Ok(only)]);
    }
}
