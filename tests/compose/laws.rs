//! What holds for every run-time type and value.

use fastrand::Rng;
use rtype::{Error, FieldSpec, Kind, Path, Segment, Type, Value, Walk};

use crate::allocator::bytes_kept_by;
use crate::random;
use crate::support::scaled;

/// Runs `check` on random types, and names the seed of one that fails.
fn for_types(is_guarded: bool, check: impl Fn(&mut Rng, Type) -> Result<(), Error>) {
    for seed in 0..scaled(300, 5) {
        let mut rng = Rng::with_seed(seed);
        let ty = random::ty(&mut rng, 4, is_guarded).unwrap();
        check(&mut rng, ty).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
    }
}

#[test]
fn a_clone_is_equal_and_a_diff_leads_to_the_other_value() {
    for_types(false, |rng, ty| {
        let (old, new) = (random::value(rng, ty)?, random::value(rng, ty)?);
        let mut copy = old.value().deep_clone()?;
        assert!(copy.value().deep_eq(old.value())?, "{old:?}");
        assert_eq!(copy.value().deep_hash()?, old.value().deep_hash()?);

        old.value().diff(new.value())?.apply_to(copy.value_mut())?;
        assert!(copy.value().deep_eq(new.value())?, "{old:?} to {new:?}");
        Ok(())
    });
}

#[test]
fn a_value_gives_back_all_its_memory() {
    for_types(true, |rng, ty| {
        let make = || drop(random::value(&mut rng.clone(), ty).unwrap());
        // The first use fills the caches of the type.
        make();
        assert_eq!(bytes_kept_by(make), 0, "{ty}");
        Ok(())
    });
}

/// A type with room for every value of `ty`, and another layout throughout.
fn wider(ty: Type) -> Result<Type, Error> {
    match ty.kind() {
        Kind::U8 | Kind::I16 | Kind::I64 => Ok(Type::of::<i128>()),
        Kind::String => Ok(Type::of::<Vec<u8>>()),
        Kind::Array | Kind::List => Type::list_of(wider(ty.element()?)?),
        Kind::Map => Type::map_of(wider(ty.key()?)?, wider(ty.element()?)?),
        Kind::Option => Type::option_of(wider(ty.element()?)?),
        Kind::Pointer => wider(ty.element()?),
        Kind::Struct | Kind::Tuple => {
            let fields =
                ty.fields().rev().map(|field| Ok((field.name(), wider(field.ty())?).into()));
            Type::struct_of("Wider", fields.collect::<Result<Vec<FieldSpec>, Error>>()?)
        }
        _ => Type::pointer_to(ty),
    }
}

#[test]
fn converting_to_a_wider_type_and_back_loses_nothing() {
    for_types(false, |rng, ty| {
        let (value, wide) = (random::value(rng, ty)?, wider(ty)?);
        assert!(ty.is_convertible_to(wide) && wide.is_convertible_to(ty), "{ty}");
        let back = value.value().convert(wide)?.value().convert(ty)?;
        assert!(back.value().deep_eq(value.value())?, "{value:?} became {back:?}");
        Ok(())
    });
}

/// The path of every part, and of every field by its promoted name.
fn paths_in(root: Value<'_>) -> Result<Vec<Path>, Error> {
    let mut paths = Vec::new();
    root.walk(|path, part| {
        let promoted = part.ty().visible_fields().map(|field| Segment::field(field.name()));
        paths.extend(promoted.map(|name| path.segments().cloned().chain([name]).collect()));
        paths.push(path.clone());
        Walk::Continue
    })?;
    Ok(paths)
}

#[test]
fn a_prepared_path_finds_what_at_finds() {
    let seen = |found: Result<Value<'_>, Error>| {
        found.map(|part| (part.ty(), part.address(), part.flags())).map_err(|e| format!("{e:?}"))
    };
    for_types(true, |rng, ty| {
        let (source, mut other) = (random::value(rng, ty)?, random::value(rng, ty)?);
        for path in paths_in(source.value())? {
            let Ok(prepared) = ty.prepare(&path) else {
                // A walk hides the keys of a secret map, so its path leads nowhere.
                assert!(source.value().at(&path).is_err(), "{path} in {source:?}");
                continue;
            };
            assert_eq!(prepared.to_string().parse::<Path>()?, path);
            for root in [source.value(), other.value()] {
                assert_eq!(seen(prepared.get(root)), seen(root.at(&path)), "{path} in {root:?}");
                assert!(root.at(&path).iter().all(|part| Some(part.ty()) == prepared.target()));
            }
            let found = seen(prepared.get_mut(other.value_mut()).map(Value::from));
            assert_eq!(found, seen(other.value_mut().at(&path).map(Value::from)), "{path}");
        }
        Ok(())
    });
}

#[test]
fn a_picture_accounts_for_every_byte() {
    fn used(ty: Type) -> usize {
        if ty.style().is_some() {
            ty.fields().map(|field| used(field.ty())).sum()
        } else {
            ty.size()
        }
    }
    for_types(true, |_, ty| {
        let picture = ty.layout_picture();
        assert_eq!(picture.padding() + used(ty), ty.size(), "{picture}");
        assert!(picture.svg().to_string().ends_with("</svg>\n"));
        if ty.kind() == Kind::Struct {
            let mut fields: Vec<_> = ty.fields().collect();
            fields.sort_by_key(|field| std::cmp::Reverse(field.ty().align()));
            assert_eq!(Type::struct_of("Best", fields)?.size() + picture.savings(), ty.size());
        }
        Ok(())
    });
}

/// `Some(None)` and hidden keys do not survive JSON, so it compares text and not values.
#[test]
#[cfg(feature = "json")]
fn json_that_is_read_back_is_written_the_same() {
    use rtype::json;

    for_types(false, |rng, ty| {
        let text = json::to_string(random::value(rng, ty)?.value())?;
        assert_eq!(json::to_string(json::from_str_as(ty, &text)?.value())?, text, "{ty}");
        Ok(())
    });
}
