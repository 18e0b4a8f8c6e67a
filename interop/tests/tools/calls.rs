//! Methods with the types of anyhow and tokio.

use std::pin::Pin;
use std::sync::Arc;

use anyhow::Context;
use rtype::{Error, Reflect, SendAny, Value, json};
use tokio::sync::Barrier;

const REQUESTS: usize = 8;

#[derive(Reflect)]
struct Service {
    #[reflect(skip)]
    meeting: Barrier,
}

#[rtype::methods(send)]
impl Service {
    pub fn parse(&self, text: &str) -> anyhow::Result<u32> {
        text.parse().context("no number")
    }

    /// Ends only when all requests are under way at once.
    pub async fn meet(&self, names: &[&str], title: Option<&str>) -> anyhow::Result<String> {
        self.meeting.wait().await;
        Ok(format!("{} {}", title.context("no title")?, names.join("+")))
    }

    pub fn boxed<'a>(
        &'a self,
        text: &'a str,
    ) -> Pin<Box<dyn Future<Output = anyhow::Result<u32>> + Send + 'a>> {
        Box::pin(async move {
            tokio::task::yield_now().await;
            self.parse(text)
        })
    }
}

fn service() -> Arc<Service> {
    Arc::new(Service { meeting: Barrier::new(REQUESTS) })
}

#[test]
fn an_anyhow_result_gives_its_value_or_an_error_to_show() -> Result<(), Error> {
    let service = service();
    let parse = |text: &'static str| Value::of(&service).call("parse", (text,));
    assert_eq!(parse("7")?.into_result().unwrap().take::<u32>()?, 7);
    let error = parse("x")?.into_result().unwrap_err();
    assert_eq!(error.ty().full_name(), "anyhow::Error");
    assert_eq!(error.value().native_display()?.to_string(), "no number");
    assert!(error.take::<anyhow::Error>()?.is::<std::num::ParseIntError>());
    Ok(())
}

/// Calls any method with arguments in JSON, and gives its result in JSON or its error's text.
async fn serve(service: Arc<Service>, name: &str, texts: Vec<String>) -> Result<String, Error> {
    let method = Value::of(&service).method(name)?.method();
    let mut args: Vec<SendAny> = Vec::new();
    for (parameter, text) in method.parameters().iter().zip(&texts) {
        args.push(json::from_str_as(parameter.owned_type()?, text)?.into_send().unwrap());
    }
    let future = Value::of(&service).call(name, &mut args)?.into_send_future()?;
    match future.await.into_result() {
        Ok(result) => json::to_string(&result.into_any()?),
        Err(error) => Ok(error.value().native_display()?.to_string()),
    }
}

#[test]
fn async_methods_are_served_by_name_on_many_threads() -> Result<(), Error> {
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(4).build().unwrap();
    let service = service();
    let spawn = |name, texts: &[&str]| {
        let texts = texts.iter().map(|text| text.to_string()).collect();
        runtime.spawn(serve(service.clone(), name, texts))
    };
    let mut requests = vec![
        (spawn("parse", &[r#""1""#]), "1".to_string()),
        (spawn("boxed", &[r#""2""#]), "2".into()),
        (spawn("boxed", &[r#""x""#]), "no number".into()),
        (spawn("meet", &["[]", "null"]), "no title".into()),
    ];
    for n in 1..REQUESTS {
        let names = format!(r#"["a", "{n}"]"#);
        requests.push((spawn("meet", &[&names, r#""to""#]), format!(r#""to a+{n}""#)));
    }
    for (task, expected) in requests {
        assert_eq!(runtime.block_on(task).unwrap()?, expected);
    }
    Ok(())
}
