use rtype::{Any, Reflect, json};
use rtype_typescript::Declarations;

use crate::tsc::Program;
use crate::{assert_has, read, written};

#[derive(Reflect, Default)]
struct Page<T> {
    pub items: Vec<T>,
    pub total: u32,
    pub owner: User,
}

#[derive(Reflect, Default)]
struct User {
    pub name: String,
}

#[derive(Reflect, Default)]
struct Order {
    pub note: Option<String>,
}

#[derive(Reflect, Default)]
struct Pair<A, B>(pub A, pub B);

#[derive(Reflect)]
struct List<T> {
    pub head: T,
    pub tail: Option<Box<List<T>>>,
}

#[derive(Reflect)]
struct Stamped<T> {
    #[serde(flatten)]
    pub content: T,
}

#[derive(Reflect)]
enum Either<A, B> {
    Left(A),
    Right(B),
}

#[derive(Reflect)]
struct Tree(pub Either<u8, Box<Tree>>);

#[test]
fn instances_share_a_declaration() {
    let mut module = Declarations::new();
    assert_eq!(written::<Page<User>>(&mut module), "Page<User>");
    assert_eq!(written::<Page<Order>>(&mut module), "Page<Order>");
    assert_eq!(written::<Page<u32>>(&mut module), "Page<number>");
    assert_eq!(read::<Page<Page<Order>>>(&mut module), "Page<Page<OrderInput>>");
    assert_has(&module, &["Page<T> { items: T[]; total: number; owner: User; }"]);
}

#[test]
fn a_field_is_not_mistaken_for_the_parameter() {
    let mut module = Declarations::new();
    assert_eq!(written::<Page<u32>>(&mut module), "Page_u32");
    assert_eq!(written::<Pair<User, User>>(&mut module), "Pair_User_User");
    assert_eq!(written::<Pair<u8, bool>>(&mut module), "Pair<number, boolean>");
    assert_eq!(written::<Pair<u8, u8>>(&mut module), "Pair<number, number>");
    assert_has(&module, &["Page_u32 { items: number[]; total: number;", "Pair<T1, T2> = [T1, T2]"]);
}

#[test]
fn a_recursive_type_is_generic_too() {
    let mut module = Declarations::new();
    assert_eq!(written::<List<bool>>(&mut module), "List<boolean>");
    assert_eq!(read::<List<u8>>(&mut module), "ListInput<number>");
    assert_has(&module, &["List<T> { head: T; tail: List<T> | null; }", "tail?: ListInput<T>"]);
}

#[test]
fn a_flattened_argument_gives_each_instance_a_declaration() {
    let mut module = Declarations::new();
    assert_eq!(written::<Stamped<List<u8>>>(&mut module), "Stamped_List_u8");
    assert_eq!(written::<Stamped<User>>(&mut module), "Stamped_User");
    assert_eq!(written::<Stamped<Order>>(&mut module), "Stamped_Order");
    assert_has(&module, &["Stamped_User { name: string; }", "Stamped_Order { note:"]);
}

fn page<T: Reflect + Default + 'static>() -> Any {
    Any::new(Page { items: vec![T::default()], ..Page::default() })
}

pub fn add_to(module: &mut Declarations, program: &mut Program) {
    let tree = written::<Tree>(module);
    program.accepts(&tree, r#"{"Right":{"Left":1}}"#);
    program.refuses(&tree, r#"{"Right":{"Left":""}}"#);

    // Each expression stays right, in whatever order the others are added.
    let values = [
        page::<User>(),
        page::<u32>(),
        page::<Order>(),
        page::<Pair<User, User>>(),
        page::<Pair<u32, Vec<u32>>>(),
        page::<Page<bool>>(),
        page::<Option<User>>(),
    ];
    let count = values.len();
    for (start, step) in (0..count).flat_map(|start| (1..count).map(move |step| (start, step))) {
        let mut own = Declarations::new();
        let order = (0..count).map(|at| &values[(start + at * step) % count]);
        let added = Vec::from_iter(order.map(|value| {
            let types = [own.for_reading(value.ty()), own.for_writing(value.ty())];
            (types.map(Result::unwrap), json::to_string(value).unwrap())
        }));
        program.add(format!("namespace Order{start}_{step} {{\n{own}"));
        for (types, text) in &added {
            for ty in types {
                program.accepts(ty, text);
                program.refuses(ty, &text.replace(r#""total":0"#, r#""total":{"name":""}"#));
                program.refuses(ty, &text.replacen(r#""items":["#, r#""items":["","#, 1));
            }
        }
        program.add("}".into());
    }
}
