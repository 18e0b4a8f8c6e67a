//! Templates, as the program and the library render them.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;
use std::rc::Rc;

use rtype::Reflect;

#[derive(Reflect, Default)]
struct Team {
    pub name: String,
    pub members: Vec<Member>,
    pub scores: BTreeMap<u8, f32>,
    pub tags: BTreeSet<String>,
    pub coach: Option<Box<Member>>,
    pub notes: RefCell<Vec<(char, bool)>>,
    pub mascot: Option<Box<dyn Cheer>>,
    #[reflect(secret)]
    pub password: String,
    calls: Cell<u32>,
}

#[derive(Reflect, Clone, PartialEq)]
struct Member {
    pub name: String,
    pub role: Role,
}

#[derive(Reflect, Clone, PartialEq)]
enum Role {
    Keeper,
    Striker { goals: u32 },
}

#[rtype::interface]
trait Cheer {
    fn cheer(&self) -> String;
}

impl Cheer for Member {
    fn cheer(&self) -> String {
        format!("go {}", self.name)
    }
}

#[rtype::methods]
impl Team {
    pub fn reversed(&self) -> Vec<Member> {
        self.calls.set(self.calls.get() + 1);
        self.members.iter().rev().cloned().collect()
    }

    pub fn member(&self, index: u8) -> Result<&Member, String> {
        self.members.get(usize::from(index)).ok_or(format!("no member {index}"))
    }

    pub fn has(&self, member: &Member) -> bool {
        self.members.contains(member)
    }

    pub fn sum(&self, numbers: &[u32], start: Option<u32>) -> u32 {
        start.iter().chain(numbers).sum()
    }

    pub fn disband(&mut self) {
        self.members.clear();
    }
}

fn team() -> Rc<Team> {
    let member = |name: &str, role| Member { name: name.into(), role };
    Rc::new(Team {
        name: "<b>'Reds'</b>".into(),
        members: vec![member("one", Role::Keeper), member("<nine>", Role::Striker { goals: 3 })],
        scores: [(1, 0.5), (2, 0.1)].into(),
        tags: ["home".into()].into(),
        notes: vec![('a', true)].into(),
        mascot: Some(Box::new(member("owl", Role::Keeper))),
        password: "hunter2".into(),
        ..Team::default()
    })
}

fn render(source: &str) -> String {
    rtype_templates::render("test", source, team()).unwrap_or_else(|error| format!("! {error}"))
}

#[test]
fn the_program_prints_what_the_readme_shows() {
    let output = Command::new(env!("CARGO_BIN_EXE_rtype-templates")).arg("order.html").output();
    let page = String::from_utf8(output.unwrap().stdout).unwrap();
    assert!(include_str!("../README.md").contains(&format!("order.html\n{page}```")), "{page}");
}

#[test]
fn each_kind_of_value_is_read() {
    for (source, expected) in [
        ("{{ members | length }} {{ members[-1].role.goals + 1 }}", "2 4"),
        ("{% if members[0].role == 'Keeper' %}yes{% endif %}", "yes"),
        (
            "{% for round, score in scores | items %}{{ round }}={{ score }} {% endfor %}",
            "1=0.5 2=0.1 ",
        ),
        ("{% if 'home' in tags and 3 not in scores and 'x' not in scores %}yes{% endif %}", "yes"),
        ("{% if coach is none and not coach and members[5] is undefined %}yes{% endif %}", "yes"),
        (
            "{% for letter, is_set in notes if is_set %}{{ letter }}{% endfor %}{{ notes[0][0] }}",
            "aa",
        ),
        ("{{ members[0] | list | join(',') }}", "name,role"),
        ("{{ mascot.cheer() }} {{ mascot.name }}", "go owl owl"),
    ] {
        assert_eq!(render(source), expected, "{source}");
    }
}

#[test]
fn methods_take_arguments_and_their_results_have_parts() {
    assert_eq!(render("{{ this.member(1).role.goals }}"), "3");
    assert_eq!(render("{{ this.sum([1, 2], 4) }} {{ this.sum([], none) }}"), "7 0");
    assert_eq!(render("{% if this.has(this.reversed()[0]) %}yes{% endif %}"), "yes");
}

#[test]
fn a_method_with_an_owned_result_runs_once() {
    let (team, source) = (team(), "{% for it in this.reversed() %}{{ it.name[1] }}{% endfor %}");
    assert_eq!(rtype_templates::render("test", source, team.clone()).unwrap(), "nn");
    assert_eq!((team.calls.get(), Rc::strong_count(&team)), (1, 1));
}

#[test]
fn fields_results_and_whole_values_are_escaped() {
    for source in ["{{ name }}", "{{ this.member(1).name }}", "{{ members }}", "{{ this }}"] {
        let page = render(source);
        assert!(page.contains("&lt;") && !page.contains(['<', '>', '\'', '"']), "{page}");
    }
}

#[test]
fn secrets_are_masked_and_private_fields_undefined() {
    let page = render("{{ password }} {{ this }} {% for key in this %}{{ this[key] }}{% endfor %}");
    assert!(page.contains("Reds") && !page.contains("hunter2"), "{page}");
    assert!(render("{{ calls }}").starts_with("! undefined value"));
}

#[test]
fn mistakes_are_named() {
    for (source, expected) in [
        ("{{ this.membre(0) }}", "did you mean `member`?"),
        ("{{ this.member(7) }}", "`member` failed: no member 7"),
        ("{{ this.member(300) }}", "`index: u8` of `member`: 300 does not fit"),
        ("{{ this.member(0, 1) }}", "takes 1 argument, found 2"),
        ("{{ this.member(none) }}", "expected `u8`, found none"),
        ("{{ this.disband() }}", "needs `&mut self`"),
    ] {
        let message = render(source);
        assert!(message.starts_with('!') && message.contains(expected), "{message}");
    }
}

#[test]
fn an_error_goes_to_another_thread() {
    let error = rtype_templates::render("test", "{{ members.x.y }}", team()).unwrap_err();
    assert_eq!(std::thread::spawn(move || error.line()).join().unwrap(), Some(1));
}

#[test]
fn the_program_quotes_what_is_at_fault() {
    let path = concat!(env!("CARGO_TARGET_TMPDIR"), "/misspelled.html");
    std::fs::write(path, "<h1>\n{{ custmer }}").unwrap();
    let output = Command::new(env!("CARGO_BIN_EXE_rtype-templates")).arg(path).output().unwrap();
    let message = String::from_utf8(output.stderr).unwrap();
    assert!(!output.status.success() && message.ends_with(":2): \"custmer\"\n"), "{message}");
}
