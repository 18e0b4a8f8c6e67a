//! Scripts that change Rust values.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::Command;
use std::rc::Rc;

use rtype::Reflect;
use rtype_script::{Handle, Script};

#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq)]
enum Side {
    #[default]
    Red,
    Blue,
}

#[derive(Reflect, Clone, Debug, Default, PartialEq)]
struct Unit {
    pub name: String,
    pub hp: u8,
    pub speed: f32,
    pub side: Side,
    pub tag: Option<String>,
}

#[rtype::methods]
impl Unit {
    pub fn attack(&self, target: &mut Self) {
        target.hp -= self.hp;
    }

    pub fn drain(&mut self, target: &mut Self) {
        self.hp += std::mem::take(&mut target.hp);
    }

    pub fn beats(&self, other: &Self) -> bool {
        self.hp > other.hp
    }

    pub fn spend(&mut self, hp: u8) -> Result<u8, String> {
        self.hp = self.hp.checked_sub(hp).ok_or("too weak")?;
        Ok(self.hp)
    }
}

type Guests = Vec<Rc<RefCell<Unit>>>;

#[derive(Reflect, Default)]
struct World {
    pub units: Vec<Unit>,
    pub guests: Guests,
    pub boss: Option<Box<Unit>>,
    pub scores: BTreeMap<String, u32>,
    pub big: u64,
    pub on_hit: Option<Box<dyn Fn(u8) -> u8>>,
    #[reflect(secret)]
    pub password: String,
    seed: u32,
}

#[rtype::methods]
impl World {
    pub fn find(&self, name: &str) -> Option<&Unit> {
        self.units.iter().find(|unit| unit.name == name)
    }

    pub fn find_mut(&mut self, name: &str) -> Option<&mut Unit> {
        self.units.iter_mut().find(|unit| unit.name == name)
    }

    pub fn all_mut(&mut self) -> Vec<&mut Unit> {
        self.units.iter_mut().collect()
    }

    pub fn recruit(&self, name: &str) -> Unit {
        unit(name, 1)
    }

    pub fn heal(&mut self, unit: &Unit) {
        self.big = unit.hp.into();
    }

    pub fn count(&self, accepts: &dyn Fn(&Unit) -> bool) -> usize {
        self.units.iter().filter(|unit| accepts(unit)).count()
    }

    pub fn update(&mut self, change: &mut dyn FnMut(&mut Unit)) {
        self.units.iter_mut().for_each(change);
    }

    pub fn seat(&mut self, change: &dyn Fn(&mut Guests, Unit)) {
        change(&mut self.guests, unit("e", 2));
    }

    pub fn detach(&self, _: Box<dyn Fn() + Send>) {}
}

fn unit(name: &str, hp: u8) -> Unit {
    Unit { name: name.into(), hp, ..Unit::default() }
}

/// What the script gives or throws, and the world after it.
fn run(source: &str) -> (Result<String, String>, World) {
    let world = Rc::new(RefCell::new(World {
        units: vec![unit("a", 3), unit("b", 10)],
        guests: [unit("c", 1), unit("d", 5)].map(|it| Rc::new(RefCell::new(it))).into(),
        boss: Some(Box::new(unit("boss", 50))),
        scores: [("a".into(), 1)].into(),
        big: u64::MAX,
        password: "hunter2".into(),
        ..World::default()
    }));
    let result = Script::compile(source).unwrap().run(&[("world", &Handle::new(world.clone()))]);
    (result.map(|it| it.to_string()).map_err(|it| it.to_string()), world.take())
}

#[track_caller]
fn after(source: &str) -> World {
    let (result, world) = run(source);
    result.unwrap();
    world
}

fn hp(world: &World) -> Vec<u8> {
    world.units.iter().map(|unit| unit.hp).collect()
}

#[test]
fn a_part_that_a_method_returns_is_the_real_one() {
    for (source, expected) in [
        (r#"world.find_mut("a").hp = 1"#, [1, 10]),
        (r#"let x = "é)"; world . find_mut(if x == "é)" { "b" }).hp += 2"#, [3, 12]),
        ("let b = world.find_mut(\"b\");\nb.hp = 4; world.all_mut()[0].hp = b.hp + 1", [5, 4]),
        ("for unit in world.all_mut() { unit.hp *= 2 }", [6, 20]),
        ("for unit in world.units { unit.spend(1); }", [2, 9]),
    ] {
        assert_eq!(hp(&after(source)), expected, "{source}");
    }
    assert!(Script::compile("world.len() + 1 = 2").is_err());
}

#[test]
fn a_method_takes_two_parts_of_one_root() {
    let both = r#"let a = world.find_mut("a"); let b = world.find_mut("b");"#;
    assert_eq!(hp(&after(&format!("{both} a.attack(b)"))), [3, 7]);
    assert_eq!(hp(&after(&format!("{both} b.drain(a)"))), [0, 13]);

    let world = after("world.guests[0].drain(world.guests[1]); world.guests[0].attack(world.boss)");
    assert_eq!((world.guests[0].borrow().hp, world.boss.unwrap().hp), (6, 44));
    assert_eq!(hp(&after(r#"world.recruit("e").attack(world.units[0])"#)), [2, 10]);
}

#[test]
fn values_are_read() {
    for (source, expected) in [
        ("world.units[1].name + world.scores.a + world.scores[\"a\"]", "b11"),
        ("world.units.len() + world.boss.hp + world.guests[1].hp", "57"),
        ("world.boss.side", "Red"),
        (r#"world.boss.tag == () && world.find("z") == ()"#, "true"),
        ("world.boss.beats(world.boss)", "false"),
        ("world.boss.spend(8)", "42"),
        ("let text; try { world.boss.spend(51) } catch (error) { text = error } text", "too weak"),
        ("`${world.password}`", "<secret>"),
    ] {
        assert_eq!(run(source).0.as_deref(), Ok(expected), "{source}");
    }
    let printed = run("`${world}`").0.unwrap();
    assert!(printed.contains("boss") && !printed.contains("hunter2"), "{printed}");
}

#[test]
fn values_are_written() {
    let world = after(
        r#"
        let a = world.units[0];
        a.name += "!"; a.speed = 2; a.speed *= 0.25; a.side = "Blue"; a.tag = "x";
        world.units[1] = world.boss;
        world.boss = ();
        world.units.push(#{ name: "e", hp: 7 });
        world.scores.a += 1; world.scores["b c"] = 5;
        world.guests[0].hp = 9;
        world.password = "new";
        "#,
    );
    let a = Unit { speed: 0.5, side: Side::Blue, tag: Some("x".into()), ..unit("a!", 3) };
    assert_eq!(world.units, [a, unit("boss", 50), unit("e", 7)]);
    assert_eq!(world.scores, [("a".into(), 2), ("b c".into(), 5)].into());
    assert_eq!((world.boss, world.guests[0].borrow().hp, &*world.password), (None, 9, "new"));
}

#[test]
fn a_closure_is_a_callback() {
    assert_eq!(run("let least = 5; world.count(|unit| unit.hp > least)").0.unwrap(), "1");
    assert_eq!(run("let w = world; world.count(|unit| w.boss.beats(unit))").0.unwrap(), "2");
    assert_eq!(hp(&after("world.update(|unit| unit.hp += 1)")), [4, 11]);

    let on_hit = after("let bonus = 2; world.on_hit = |damage| damage + bonus").on_hit.unwrap();
    assert_eq!(on_hit(5), 7);
    let panic = catch_unwind(AssertUnwindSafe(|| on_hit(255))).unwrap_err();
    assert!(panic.downcast_ref::<String>().unwrap().contains("257 does not fit in `u8`"));
}

#[test]
fn a_callback_changes_the_very_value_that_it_is_lent() {
    let guest = Rc::new(RefCell::new(unit("c", 1)));
    let world = Handle::new(World { guests: vec![guest.clone()], ..World::default() });
    let script = Script::compile("world.seat(|guests, unit| guests[0].hp += unit.hp)").unwrap();
    assert!(script.run(&[("world", &world)]).unwrap().is_unit());
    assert_eq!((guest.borrow().hp, Rc::strong_count(&guest)), (3, 2));
}

#[test]
fn misuse_is_an_error_that_changes_nothing() {
    for (source, expected) in [
        ("world.units[0].hp = 256", "at `units[0].hp`: 256 does not fit in `u8`"),
        ("world.units[0].hp = -1", "-1 does not fit in `u8`"),
        ("world.units[0].hp = 1.5", "expected `u8`, found `f64`"),
        ("world.units[0].spend(300)", "`hp: u8` of `spend`: 300 does not fit"),
        ("world.units[0].spend()", "cannot take 0 arguments"),
        ("world.units[0].spend(4)", "too weak"),
        ("world.units[0].side = \"Green\"", "Green"),
        ("world.big", "does not fit in `i64`"),
        ("world.units[2].hp = 1", "out of range"),
        ("world.units[-1]", "has no part `-1`"),
        ("world.scores.z", "no key"),
        ("world.unit", "`units`"),
        ("world.fnd(1)", "`find`"),
        ("world.seed", "`seed` is private"),
        ("world.seed = 1", "`seed` is private"),
        ("world.units[0].name = world.password", "found `Secret`"),
        (r#"world.find("a").hp = 1"#, "came from a `&` reference"),
        (r#"world.boss.attack(world.find("a"))"#, "came from a `&` reference"),
        ("world.units[0].drain(world.units[0])", "at `units[0]`: the arguments overlap"),
        ("world.heal(world.units[0])", "the arguments overlap"),
        ("let w = world; world.update(|unit| w.units[0].hp)", "in use"),
        ("let w = world; world.count(|unit| w.units[0].hp = 0)", "in use"),
        (r#"world.update(|unit| { throw "stop" })"#, "stop"),
        ("world.count(|unit| 1)", "expected `bool`, found `i64`"),
        ("world.count(|unit| unit.hp = 0)", "came from a `&` reference"),
        ("fn dive(w) { let v = w; w.count(|unit| dive(v)) } dive(world)", "nested too deeply"),
        ("world.detach(|| 1)", "not `Send`"),
    ] {
        let (result, world) = run(source);
        let error = result.expect_err(source);
        assert!(error.contains(expected), "{source}: {error}");
        assert_eq!((world.units, world.seed), (vec![unit("a", 3), unit("b", 10)], 0), "{source}");
    }
}

#[test]
fn the_sample_prints_what_the_readme_shows() {
    let sample = concat!(env!("CARGO_MANIFEST_DIR"), "/battle.rhai");
    let output = Command::new(env!("CARGO_BIN_EXE_rtype-script")).arg(sample).output().unwrap();
    let printed = String::from_utf8(output.stdout).unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    assert!(include_str!("../README.md").contains(&format!("battle.rhai\n{printed}```")));
}
