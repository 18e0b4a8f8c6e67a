//! Whether two answers mean the same. Libraries differ in key order and in how they spell numbers.

use serde_json::{Number, Value};

#[derive(Clone, Copy)]
pub enum Floats {
    Exact,
    /// Within the last few bits, which is all that serde_json's default parser promises.
    Close,
}

/// The path of the first difference, and what stands there.
pub fn difference(a: &Value, b: &Value, floats: Floats) -> Option<String> {
    match (a, b) {
        (Value::Array(a), Value::Array(b)) if a.len() == b.len() => {
            let within = |(index, (a, b))| Some(format!("[{index}]{}", difference(a, b, floats)?));
            a.iter().zip(b).enumerate().find_map(within)
        }
        (Value::Object(a), Value::Object(b)) => {
            a.keys().chain(b.keys().filter(|key| !a.contains_key(*key))).find_map(|key| {
                let found = match (a.get(key), b.get(key)) {
                    (Some(a), Some(b)) => difference(a, b, floats)?,
                    _ => ": only one has this key".into(),
                };
                Some(format!(".{key}{found}"))
            })
        }
        (Value::Number(a), Value::Number(b)) if same_float(a, b, floats) => None,
        _ => (a != b).then(|| format!(": {:.80} against {:.80}", a.to_string(), b.to_string())),
    }
}

fn same_float(a: &Number, b: &Number, floats: Floats) -> bool {
    let slack = match floats {
        Floats::Exact => 0,
        Floats::Close => 4,
    };
    let bits = a.as_f64().map(f64::to_bits).zip(b.as_f64().map(f64::to_bits));
    (a.is_f64() || b.is_f64()) && bits.is_some_and(|(a, b)| a.abs_diff(b) <= slack)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn spelling_does_not_count() {
        let (a, b) = (json!({"a": 1.0, "b": [null]}), json!({"b": [null], "a": 1}));
        assert_eq!(difference(&a, &b, Floats::Exact), None);
    }

    #[test]
    fn every_kind_of_difference_is_found() {
        for (a, b) in [
            (json!({"a": 1}), json!({"a": 1, "b": null})),
            (json!([1, 2]), json!([1])),
            (json!([u64::MAX]), json!([u64::MAX - 1])),
            (json!(0.1), json!(0.1f64.next_up())),
            (json!("1"), json!(1)),
        ] {
            assert!(difference(&a, &b, Floats::Exact).is_some(), "{a} and {b}");
            assert!(difference(&b, &a, Floats::Exact).is_some(), "{b} and {a}");
        }
        assert!(difference(&json!(0.1), &json!(0.100001), Floats::Close).is_some());
    }
}
