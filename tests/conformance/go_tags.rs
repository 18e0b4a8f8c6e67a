//! Tag strings, against the answers of Go's `StructTag.Lookup`.

use rtype::TagString;

use crate::shared::go_cases;

#[test]
#[ignore = "needs RTYPE_SHARED"]
fn looking_up_a_key_gives_what_go_gives() {
    for case in go_cases("tags") {
        let text = |name: &str| case[name].as_str();
        let found = TagString::new(text("tag").unwrap()).get(text("key").unwrap());
        assert_eq!(found.as_deref(), text("value"), "{case}");
    }
}
