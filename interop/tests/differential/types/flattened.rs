//! `flatten`, with each kind of type and inside each kind of enum.

use std::collections::BTreeMap;

use super::enums::{
    Adjacent, AdjacentStrict, Data, External, Internal, InternalStrict, InternalWrappers,
    UntaggedStrict,
};
use super::structs::{Point, Strict, Unit};

both! {
    struct FlatStruct { before: u8, #[serde(flatten)] point: Point, #[serde(alias = "older", default)] after: bool }
    #[serde(rename_all = "UPPERCASE")]
    struct FlatTwice { #[serde(flatten)] inner: Box<FlatStruct>, own: Option<u8>, #[serde(flatten)] strict: Strict }
    struct FlatMap { id: u8, #[serde(flatten)] point: Point, #[serde(flatten)] rest: BTreeMap<String, i16> }
    struct FlatMapFirst { #[serde(flatten)] rest: BTreeMap<String, i16>, #[serde(flatten)] point: Point }
    struct FlatNumberKeys { id: u8, #[serde(flatten)] rest: BTreeMap<u8, bool> }
    struct FlatWrappers { #[serde(flatten)] newtype: Wrapper, #[serde(flatten)] unit: (), #[serde(flatten)] named: Unit }
    struct Wrapper(Point);
    struct FlatOption { id: u8, #[serde(flatten)] point: Option<Point> }
    struct FlatOptionalEnum { id: u8, #[serde(flatten)] internal: Option<Internal>, #[serde(flatten)] external: Option<External> }
    struct FlatOptionOfOptions { #[serde(flatten)] loose: Option<Loose> }
    struct Loose { #[serde(skip_serializing_if = "Option::is_none")] maybe: Option<u8> }
    struct FlatSkipped { id: u8, #[serde(flatten, skip_serializing_if = "BTreeMap::is_empty")] rest: BTreeMap<String, u8>, #[serde(flatten, skip)] never: Point }
    #[serde(deny_unknown_fields)]
    struct FlatStrict { id: u8, #[serde(flatten)] point: Point }
    #[serde(tag = "kind")]
    struct FlatStamped { #[serde(flatten)] point: Point }

    struct FlatExternal { id: u8, #[serde(flatten)] external: External }
    struct FlatInternal { id: u8, #[serde(flatten)] internal: Internal }
    struct FlatInternalStrict { id: u8, #[serde(flatten)] internal: InternalStrict }
    struct FlatAdjacent { #[serde(flatten)] adjacent: Adjacent, id: u8 }
    struct FlatUntagged { id: u8, #[serde(flatten)] shape: Shape }
    struct FlatUntaggedStrict { id: u8, #[serde(flatten)] strict: UntaggedStrict }
    struct FlatEnumAndMap { #[serde(flatten)] internal: Internal, #[serde(flatten)] rest: BTreeMap<String, Data> }
    struct FlatAdjacentStrict { id: u8, #[serde(flatten)] adjacent: AdjacentStrict }
    struct FlatInternalWrappers { id: u8, #[serde(flatten)] wrappers: InternalWrappers }
    struct FlatDeepStrict { outer: bool, #[serde(flatten)] inner: FlatUntaggedStrict }
    struct FlatWide { id: u8, #[serde(flatten)] wide: Wide }
    struct Wide { wide: i128 }
    #[serde(untagged)]
    enum Shape { Circle { radius: u8 }, Rectangle { width: u8, height: u8 }, Point(Point) }

    enum ExternalFlattening { Plain { a: u8 }, Flat { a: u8, #[serde(flatten)] point: Point } }
    #[serde(tag = "kind")]
    enum InternalFlattening { Flat { a: u8, #[serde(flatten)] point: Point }, Rest { #[serde(flatten)] rest: BTreeMap<String, u8> }, Wrapped(FlatStruct) }
    #[serde(tag = "t", content = "c")]
    enum AdjacentFlattening { Flat { #[serde(flatten)] shape: Shape } }
    #[serde(untagged)]
    enum UntaggedFlattening { Flat { a: u8, #[serde(flatten)] point: Point }, Plain { a: bool } }
    #[serde(tag = "kind", deny_unknown_fields)]
    enum StrictFlattening { Drawn { color: u8, #[serde(flatten)] shape: Shape } }
}

subjects! {
    lossless: FlatStruct, FlatTwice, FlatMap, FlatMapFirst, FlatNumberKeys, FlatWrappers, FlatOption, FlatOptionalEnum, FlatStrict,
        FlatStamped, FlatExternal, FlatInternal, FlatInternalStrict, FlatAdjacent, FlatUntagged, FlatUntaggedStrict,
        ExternalFlattening, InternalFlattening, AdjacentFlattening, UntaggedFlattening, StrictFlattening,
        FlatEnumAndMap, FlatAdjacentStrict, FlatInternalWrappers, FlatDeepStrict;
    lossy: FlatOptionOfOptions, FlatSkipped, FlatWide;
}
