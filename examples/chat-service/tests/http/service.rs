//! Starts the service, and talks to it.

use std::{env, fs, process::Stdio};

use reqwest::{Client, Method, RequestBuilder, StatusCode, Url};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::{
    io::{AsyncBufReadExt, BufReader},
    process::{Child, Command},
};

use crate::mock::{self, Mock};

pub(crate) const USERS: [&str; 3] = ["acme/alice", "acme/bob", "globex/alice"];

pub(crate) const ALICE: &str = USERS[0];

/// The administrator of `acme`, whom every deployment has.
pub(crate) const ADMIN: &str = "acme/admin";

pub(crate) fn token(user: &str) -> String {
    format!("token-for-{}-that-is-long-enough", user.replace('/', "."))
}

pub(crate) fn postgres_url() -> Url {
    env::var("SCOPED_RECALL_POSTGRES_URL").expect("run this through .ci/postgres").parse().unwrap()
}

/// The folder and settings that one or more processes share.
pub(crate) struct Deployment {
    pub(crate) folder: TempDir,
    settings: Vec<(&'static str, String)>,
}

impl Deployment {
    pub(crate) fn new(users: &[impl AsRef<str>]) -> Self {
        let folder = TempDir::new().unwrap();
        let lines = users.iter().map(AsRef::as_ref).map(|user| format!("{user} {}\n", token(user)));
        let admin = format!("{ADMIN} {} admin\n", token(ADMIN));
        fs::write(folder.path().join("tokens"), lines.collect::<String>() + &admin).unwrap();
        Self { folder, settings: Vec::new() }
    }

    pub(crate) fn with_model(mut self, model: &Mock) -> Self {
        self.settings.extend([
            ("CHAT_MODEL_URL", model.url.clone()),
            ("CHAT_MODEL", "mock".into()),
            ("CHAT_MODEL_KEY", mock::KEY.into()),
        ]);
        self
    }

    pub(crate) fn with(mut self, variable: &'static str, value: &str) -> Self {
        self.settings.push((variable, value.into()));
        self
    }

    pub(crate) fn on_postgres(self) -> Self {
        self.on_postgres_at(postgres_url())
    }

    pub(crate) fn on_postgres_at(self, url: Url) -> Self {
        self.with("CHAT_POSTGRES", url.as_str())
    }

    pub(crate) fn command(&self) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_chat-service"));
        command.current_dir(&self.folder).env_clear().envs(self.settings.clone());
        command.args(["--tokens", "tokens", "--listen", "127.0.0.1:0"]).kill_on_drop(true);
        command
    }

    pub(crate) async fn start(&self) -> Service {
        let log =
            fs::File::options().create(true).append(true).open(self.folder.path().join("log"));
        let mut process =
            self.command().stdout(Stdio::piped()).stderr(log.unwrap()).spawn().unwrap();
        let line =
            BufReader::new(process.stdout.take().unwrap()).lines().next_line().await.unwrap();
        let line = line.unwrap_or_else(|| panic!("the service did not start: {}", self.log()));
        let url = line.strip_prefix("listening on ").unwrap().to_owned();
        Service { process, url, client: Client::builder().no_proxy().build().unwrap() }
    }

    pub(crate) fn log(&self) -> String {
        fs::read_to_string(self.folder.path().join("log")).unwrap()
    }
}

pub(crate) struct Service {
    process: Child,
    url: String,
    client: Client,
}

impl Service {
    pub(crate) async fn kill(mut self) {
        self.process.kill().await.unwrap();
    }

    /// A request with no token.
    pub(crate) fn request(&self, method: Method, target: &str) -> RequestBuilder {
        self.client.request(method, format!("{}{target}", self.url))
    }

    pub(crate) fn by(&self, user: &str, method: Method, target: &str) -> RequestBuilder {
        self.request(method, target).bearer_auth(token(user))
    }

    pub(crate) async fn get(&self, user: &str, target: &str) -> Value {
        ok(self.by(user, Method::GET, target)).await
    }

    pub(crate) async fn delete(&self, user: &str, target: &str) -> Value {
        ok(self.by(user, Method::DELETE, target)).await
    }

    pub(crate) fn turn(&self, user: &str, conversation: &str, message: &str) -> RequestBuilder {
        let target = format!("/conversations/{conversation}");
        self.by(user, Method::POST, &target).json(&json!({ "message": message }))
    }

    pub(crate) async fn chat(&self, user: &str, conversation: &str, message: &str) -> Value {
        ok(self.turn(user, conversation, message)).await
    }

    pub(crate) fn upload(&self, user: &str, name: &str, markdown: &str) -> RequestBuilder {
        self.by(user, Method::PUT, &format!("/documents/{name}")).body(markdown.to_owned())
    }

    /// The texts of all that `user` has stored.
    pub(crate) async fn export(&self, user: &str) -> Vec<String> {
        let response = self.by(user, Method::GET, "/memories").send().await.unwrap();
        let body = response.error_for_status().unwrap().text().await.unwrap();
        let lines = body.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        lines.map(|line| line["text"].as_str().unwrap().to_owned()).collect()
    }
}

/// One field of each of a list's objects.
pub(crate) fn each<'a>(list: &'a Value, field: &str) -> Vec<&'a Value> {
    list.as_array().unwrap().iter().map(|item| &item[field]).collect()
}

pub(crate) async fn ok(request: RequestBuilder) -> Value {
    let response = request.send().await.unwrap();
    assert_eq!(response.status(), 200, "{:?}", response.text().await);
    response.json().await.unwrap()
}

pub(crate) async fn status(request: RequestBuilder) -> StatusCode {
    request.send().await.unwrap().status()
}
