//! The limit: an encoder for the small message that appends its fields with no reflection at all.

use std::hint::black_box;

use rtype_bench::{Case, document};

macro_rules! documents {
    ($item:item) => {
        #[derive(serde::Deserialize)]
        $item
    };
}

#[path = "../cases/message.rs"]
mod message;

use message::Message;

fn append(out: &mut Vec<u8>, message: &Message) {
    out.extend_from_slice(b"{\"id\":");
    append_integer(out, message.id);
    out.extend_from_slice(b",\"user\":");
    append_text(out, &message.user);
    out.extend_from_slice(b",\"action\":");
    append_text(out, &message.action);
    out.extend_from_slice(b",\"amount\":");
    assert!(message.amount.is_finite());
    out.extend_from_slice(zmij::Buffer::new().format_finite(message.amount).as_bytes());
    out.extend_from_slice(b",\"quantity\":");
    append_integer(out, message.quantity);
    match message.urgent {
        true => out.extend_from_slice(b",\"urgent\":true,\"tags\":["),
        false => out.extend_from_slice(b",\"urgent\":false,\"tags\":["),
    }
    for (index, tag) in message.tags.iter().enumerate() {
        if index > 0 {
            out.push(b',');
        }
        append_text(out, tag);
    }
    out.extend_from_slice(b"],\"note\":");
    match &message.note {
        Some(note) => append_text(out, note),
        None => out.extend_from_slice(b"null"),
    }
    out.push(b'}');
}

fn append_integer(out: &mut Vec<u8>, number: impl itoa::Integer) {
    out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
}

fn append_text(out: &mut Vec<u8>, text: &str) {
    if text.bytes().any(|byte| NEEDS_ESCAPE[usize::from(byte)]) {
        return serde_json::to_writer(out, text).unwrap();
    }
    out.push(b'"');
    out.extend_from_slice(text.as_bytes());
    out.push(b'"');
}

static NEEDS_ESCAPE: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0);
    while byte < table.len() {
        table[byte] = matches!(byte as u8, 0..0x20 | b'"' | b'\\');
        byte += 1;
    }
    table
};

fn main() {
    rtype_bench::serve(|name| {
        let message: Message = serde_json::from_str(&document("message")).unwrap();
        let append = move |out: &mut Vec<u8>| append(out, black_box(&message));
        (name == "append/message").then(|| Case::reusing_buffer(append))
    });
}
