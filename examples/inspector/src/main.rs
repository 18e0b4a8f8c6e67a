//! Inspects a sample cluster.

use std::collections::BTreeMap;
use std::io::{self, IsTerminal};
use std::process::ExitCode;

use rtype::{Reflect, ValueMut};

#[derive(Reflect, Clone)]
struct Cluster {
    pub name: String,
    pub servers: Vec<Server>,
    pub labels: BTreeMap<String, String>,
    #[reflect(secret)]
    pub token: String,
    launches: u32,
}

#[derive(Reflect, Clone)]
#[repr(C)]
struct Server {
    pub is_up: bool,
    pub port: u16,
    pub load: f32,
}

#[rtype::methods]
impl Cluster {
    pub fn launch(&mut self, port: u16) -> Result<usize, String> {
        if self.servers.iter().any(|server| server.port == port) {
            return Err(format!("port {port} is taken"));
        }
        self.launches += 1;
        self.servers.push(Server { is_up: true, port, load: 0.0 });
        Ok(self.servers.len())
    }
}

#[rtype::methods]
impl Server {
    pub fn stop(&mut self) {
        (self.is_up, self.load) = (false, 0.0);
    }
}

fn main() -> ExitCode {
    let mut cluster = Cluster {
        name: "edge".into(),
        servers: vec![Server { is_up: true, port: 80, load: 0.25 }],
        labels: [("env".into(), "test".into())].into(),
        token: "sample-token".into(),
        launches: 1,
    };
    let (input, output) = (io::stdin().lock(), io::stdout().lock());
    let prompt = if input.is_terminal() { "> " } else { "" };
    match rtype_inspector::inspect(ValueMut::of(&mut cluster), prompt, input, output) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}
