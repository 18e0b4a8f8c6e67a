//! Runs the TypeScript compiler that RTYPE_TSC names.

use std::fs;
use std::path::Path;
use std::process::Command;

/// Statements for the compiler to check.
#[derive(Default)]
pub struct Program {
    lines: Vec<String>,
}

impl Program {
    pub fn add(&mut self, code: String) {
        self.lines.push(code);
    }

    pub fn accepts(&mut self, ty: &str, json: &str) {
        self.add(format!("{{ type _ = {ty};\nconst it: _ = {json}; }}"));
    }

    pub fn refuses(&mut self, ty: &str, json: &str) {
        self.add(format!("{{ type _ = {ty};\n// @ts-expect-error\nconst it: _ = {json}; }}"));
    }

    /// Compiles them after `declarations`, as the file `name`.
    pub fn check(&self, name: &str, declarations: &str) {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
        fs::create_dir_all(&folder).unwrap();
        fs::write(folder.join("main.ts"), format!("{declarations}\n{}\n", self.lines.join("\n")))
            .unwrap();
        let options = r#"{"strict": true, "noEmit": true, "lib": ["es2020"], "types": []}"#;
        let config = format!(r#"{{"compilerOptions": {options}, "files": ["main.ts"]}}"#);
        fs::write(folder.join("tsconfig.json"), config).unwrap();
        let tsc = std::env::var_os("RTYPE_TSC").expect("RTYPE_TSC names a compiler");
        let output = Command::new(tsc).current_dir(&folder).output().unwrap();
        let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        let start = Vec::from_iter(said.lines().take(40)).join("\n");
        assert!(output.status.success(), "in {}:\n{start}", folder.display());
    }
}
