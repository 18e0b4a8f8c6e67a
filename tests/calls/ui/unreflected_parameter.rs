struct View<'a>(&'a str);

trait Plain {}

#[derive(rtype::Reflect)]
struct Service(String);

#[rtype::methods]
impl Service {
    pub fn show(&self, _: View<'_>) {}
    pub fn serve(&self, _: &dyn Plain) {}
}

#[derive(rtype::Reflect)]
struct Elided(String);

#[rtype::methods]
impl Elided {
    #[allow(mismatched_lifetime_syntaxes)]
    pub fn view(&self) -> View {
        View(&self.0)
    }
}

fn main() {}
