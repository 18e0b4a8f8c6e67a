/// A program that copies the JSON in each of its arguments through a root type of `lsp-types`.
macro_rules! program {
    ($json:ident) => {
        fn main() -> Result<(), Box<dyn std::error::Error>> {
            let mut paths = std::env::args().skip(1);
            program!($json, paths, InitializeParams);
            program!($json, paths, CompletionResponse);
            program!($json, paths, PublishDiagnosticsParams);
            program!($json, paths, DocumentSymbolResponse);
            program!($json, paths, WorkspaceEdit);
            Ok(())
        }
    };
    ($json:ident, $paths:ident, $root:ident) => {
        let text = std::fs::read_to_string($paths.next().ok_or("expected five files")?)?;
        let value: lsp_types::$root = $json::from_str(&text)?;
        println!("{}", $json::to_string(&value)?);
    };
}
