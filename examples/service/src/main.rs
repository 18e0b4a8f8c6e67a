//! Serves on the address that is the first argument, or else on `127.0.0.1:3000`.

#![forbid(unsafe_code)]

use tokio::net::TcpListener;
use tokio::runtime::Builder;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let address = std::env::args().nth(1).unwrap_or_else(|| "127.0.0.1:3000".into());
    let app = rtype_service::app()?;
    Builder::new_multi_thread().enable_all().build()?.block_on(async {
        let listener = (TcpListener::bind(&address).await)
            .map_err(|error| format!("cannot listen on {address}: {error}"))?;
        println!("listening on http://{}", listener.local_addr()?);
        Ok(axum::serve(listener, app).await?)
    })
}
