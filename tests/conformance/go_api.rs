//! The page for Go's users has all of Go's API, and none that rtype lacks.

use crate::shared;

/// The cells of each row of the page's three-column tables: Go's name, rtype's form and a note.
fn rows() -> impl Iterator<Item = [&'static str; 3]> {
    let lines = include_str!("../../docs/from-go.md").lines();
    lines.filter(|line| line.starts_with("| `")).filter_map(|line| {
        let (go, rest) = line.trim_matches('|').split_once(" | ")?;
        let (form, note) = rest.rsplit_once(" |")?;
        Some([go.trim().trim_matches('`'), form, note.trim()])
    })
}

/// `Type.Align` for `func (Type) Align() int`.
fn short_name(declaration: &str) -> String {
    let name = declaration.trim_start_matches("func ").trim_start_matches(['(', '*']);
    name.replacen(") ", ".", 1).split(['(', '[']).next().unwrap().into()
}

#[test]
#[ignore = "needs RTYPE_SHARED"]
fn the_page_has_a_form_or_a_reason_for_each_entry() {
    let api = shared::text("conformance/go/reflect-api.txt");
    let mut entries: Vec<_> = api.lines().map(short_name).collect();
    let answered = rows().filter(|[_, form, note]| form.starts_with('`') || !note.is_empty());
    let mut on_page: Vec<_> = answered.map(|[go, ..]| go).collect();
    entries.sort();
    on_page.sort();
    assert!(!entries.is_empty());
    assert_eq!(on_page, entries);
}

#[cfg(feature = "crossbeam-channel")]
mod forms {
    use std::fmt::Display;

    use rtype::*;

    /// Has the compiler check each form, with these variables in scope, and keeps its text.
    macro_rules! forms {
        ($variables:tt $($form:expr;)*) => {
            const COMPILED: &[&str] = &[$(stringify!($form)),*];

            #[allow(dead_code, clippy::too_many_arguments, reason = "it only has to compile")]
            fn compile<T: Reflect + 'static> $variables -> Result<(), Error> {
                $(if std::hint::black_box(false) {
                    let _result = $form;
                    return Ok(());
                })*
                Ok(())
            }
        };
    }

    #[test]
    fn each_form_on_the_page_compiles() {
        let bare = |code: &str| code.replace([' ', '\n', '\\'], "");
        let compiled: Vec<_> = COMPILED.iter().copied().map(bare).collect();
        let on_page = super::rows().flat_map(|[_, forms, _]| forms.split('`').skip(1).step_by(2));
        let on_page: std::collections::BTreeSet<_> = on_page.map(bare).collect();
        assert_eq!(on_page, compiled.into_iter().collect());
    }

    forms! {
        (
            t: Type, u: Type, v: Value, w: Value, mut m: ValueMut, f: Field, any: Any, mut x: i64,
            i: usize, j: usize, n: usize, name: &str, wanted: fn(&str) -> bool, error: Error
        )
        m.push(x);
        m.extend_from(v);
        Type::array_of(t, n);
        Type::channel_of(t, Direction::Send);
        m.copy_from(v);
        rtype::deep_eq(&x, &x);
        Type::func_of(&[t], u);
        v.deref();
        v.deref().unwrap_or(v);
        Type::make_channel(t, Some(n));
        Func::dynamic(t, |_args| Ok(Any::empty().into()));
        t.default_value();
        Type::map_of(t, u);
        Type::pointer_to(t);
        Select::new().wait();
        Type::list_of(t);
        Type::struct_of(name, [FieldSpec::new(name, t)]);
        m.swap_elements(i, j);
        v.downcast::<T>();
        v.cast::<dyn Display>();
        Type::of::<T>();
        Value::of(&x).ty();
        any.ty();
        Value::of(&x);
        ValueMut::of(&mut x);
        t.visible_fields();
        t.align();
        t.is_assignable_to(u);
        t.size() * 8;
        matches!(t.kind(), Kind::Array | Kind::Slice | Kind::List | Kind::Set);
        t.kind() == Kind::Map;
        t.direction();
        t.has(Native::PartialEq);
        t.is_convertible_to(u);
        t.element();
        t.field(i);
        t.field([i, j]);
        t.field(name);
        t.visible_fields().find(|f| wanted(f.name()));
        t.fields();
        t.implements(Type::of::<dyn Display>());
        t.signature()?.inputs()[i].ty();
        t.signature()?.inputs();
        t.key();
        t.kind();
        t.array_len();
        t.methods().nth(i);
        t.method(name);
        t.methods();
        t.name();
        t.fields().len();
        t.signature()?.inputs().len();
        t.methods().count();
        t.signature()?.output();
        t.signature()?.output().fields();
        !t.fits(v);
        !t.fits(&x);
        t.module();
        t.size();
        t.full_name();
        m.downcast::<T>();
        v.to_bool();
        v.as_bytes();
        v.invoke((x,));
        v.call(name, (x,));
        v.flags().is_addressable();
        t.fits(v);
        v.kind().is_float();
        v.kind().is_signed();
        v.flags().can_downcast();
        m.flags().can_set();
        v.kind().is_unsigned();
        v.capacity();
        m.clear();
        drop(any);
        v.deep_eq(v).is_ok();
        v.field("re")?.to_f64();
        v.convert(t);
        v.cast_as(t);
        v.option();
        v.deep_eq(w);
        v.native_eq(w);
        v.field(i);
        v.field([i, j]);
        v.field(name);
        v.field(f);
        v.fields();
        v.to_f64();
        m.reserve(n);
        v.index(i);
        v.to_i64();
        v.deep_clone();
        v.option()?.is_none();
        v.is_zero();
        v.kind();
        v.len();
        v.get(w);
        v.entries()?.map(|(key, _)| key);
        v.entries();
        v.methods().nth(i);
        v.method(name);
        v.methods();
        v.fields()?.len();
        v.methods().count();
        !v.ty().fits(w);
        !v.ty().fits(&x);
        v.deref()?.address();
        v.data_address();
        v.recv();
        v.send(x);
        v.elements();
        v.elements()?.enumerate();
        m.set(x);
        m.set(v.deep_clone()?);
        m.set_bool(true);
        m.set(Value::of(b"bytes").convert(m.ty())?);
        m.field("re")?.set_float(0.5);
        m.set_float(0.5);
        m.set_int(x);
        m.truncate(n);
        m.insert_entry(x, any);
        m.remove_entry(w);
        m.set(std::ptr::null::<T>());
        m.set_str(name);
        m.set_int(n);
        m.set_default();
        v.slice(i..j);
        v.as_str();
        format!("{v:?}");
        v.try_recv();
        v.try_send(x);
        v.ty();
        v.to_u64();
        v.address();
        format!("{:?}", t.direction()?);
        t.kind().to_string();
        v.entries()?.next();
        v.entries()?.map(|(_, value)| value);
        f.is_exported();
        f.tag("db").unwrap_or("");
        f.tag("db");
        TagString::new(name).get("db");
        error.to_string();
    }
}
