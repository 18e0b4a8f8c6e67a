//! Renders a template file over a sample order.

use std::process::ExitCode;

use rtype::Reflect;

#[derive(Reflect)]
struct Order {
    pub number: u32,
    pub customer: String,
    pub lines: Vec<Line>,
}

#[derive(Reflect)]
struct Line {
    pub item: String,
    pub count: u32,
    pub cents: u32,
}

#[rtype::methods]
impl Order {
    pub fn total(&self, currency: &str) -> String {
        let cents: u32 = self.lines.iter().map(Line::subtotal).sum();
        format!("{}.{:02} {currency}", cents / 100, cents % 100)
    }

    pub fn dearest(&self) -> Option<&Line> {
        self.lines.iter().max_by_key(|line| line.subtotal())
    }
}

#[rtype::methods]
impl Line {
    pub fn subtotal(&self) -> u32 {
        self.count * self.cents
    }
}

fn run() -> Result<String, String> {
    let path = std::env::args_os().nth(1).ok_or("usage: rtype-templates TEMPLATE")?;
    let name = path.to_string_lossy();
    let source = std::fs::read_to_string(&path).map_err(|error| format!("{name}: {error}"))?;

    let line = |item: &str, count, cents| Line { item: item.into(), count, cents };
    let lines = vec![line("Bolt <M8>", 10, 35), line("Wrench", 1, 1250)];
    let order = Order { number: 1042, customer: "Nuts & Bolts".into(), lines };
    let source = source.trim_start_matches('\u{feff}');
    rtype_templates::render(&name, source, order).map_err(|error| {
        match error.range().and_then(|range| source.get(range)) {
            Some(culprit) if !culprit.is_empty() => format!("{error}: {culprit:?}"),
            _ => error.to_string(),
        }
    })
}

fn main() -> ExitCode {
    match run() {
        Ok(page) => println!("{page}"),
        Err(error) => {
            eprintln!("{error}");
            return ExitCode::FAILURE;
        }
    }
    ExitCode::SUCCESS
}
