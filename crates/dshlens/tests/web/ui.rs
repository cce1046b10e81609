//! A running Web UI, and plain HTTP to it.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use dshlens_scripted::{Reply, Script};
use rustix::process::Signal;
use serde_json::{Value, json};

use crate::support::{BINARY, PATIENCE, World, bash, eventually, processes, say, tools};

/// A world whose project is a workspace already, so the page needs no directory picker.
pub(crate) fn world(script: Script) -> World {
    let mut world = World::new(script);
    let source = "export const inject = ['workspaceRegistry'];
        export const apply = async (ctx) => { await ctx.workspaceRegistry.create(process.cwd()); };";
    world.add_plugin("workspace-fixture", source);
    let nowhere = world.endpoint.url();
    let account =
        json!({"platformOrigin": nowhere, "inferenceOrigin": nowhere, "allowLoopbackHttp": true});
    world.patch(&json!([{"id": "deepseek-account", "config": account}]));
    world
}

pub(crate) fn profile(world: &World) -> PathBuf {
    world.dsh_home().join("profiles/web")
}

pub(crate) fn plugin_source() -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../../plugin")
}

/// A turn whose command fails with a `KeyError` for `key`.
pub(crate) fn key_error(key: &str) -> [Reply; 2] {
    [bash(&format!("python3 -c 'dict()[\"{key}\"]'")), say(format!("Failed on {key}."))]
}

pub(crate) struct Ui {
    child: Child,
    /// With the token that logs a browser in.
    pub(crate) url: String,
    pub(crate) host: String,
    pub(crate) cookie: String,
    stderr: PathBuf,
}

pub(crate) struct Response {
    pub(crate) status: u16,
    pub(crate) head: String,
    pub(crate) body: BufReader<TcpStream>,
}

impl Ui {
    /// `dshlens web`.
    pub(crate) fn start(world: &World) -> Self {
        Self::on_port(world, "0")
    }

    pub(crate) fn on_port(world: &World, port: &str) -> Self {
        let arguments = world.arguments(&["--yes", "--no-open", "--port", port]);
        Self::spawn(world, world.command(BINARY).arg("web").args(arguments))
    }

    /// DSH alone, given the remedy as a user would give it.
    pub(crate) fn plain(world: &World) -> Self {
        let remedy = plugin_source().join("../crates/harness/src/web/wheel-remedy.patch.yml");
        let mut dsh = world.command(tools().join("bin/dsh"));
        dsh.args(["--profile", "web", "--patch"]).arg(remedy);
        Self::spawn(world, dsh.args(world.arguments(&["--no-open", "--port", "0"])))
    }

    pub(crate) fn spawn(world: &World, command: &mut Command) -> Self {
        let (stdout, stderr) = (world.home.join("stdout.txt"), world.home.join("stderr.txt"));
        command.stdin(Stdio::null()).stdout(fs::File::create(&stdout).unwrap());
        let child = command.stderr(fs::File::create(&stderr).unwrap()).spawn().unwrap();
        let mut ui =
            Self { child, url: String::new(), host: String::new(), cookie: String::new(), stderr };
        let printed = || fs::read_to_string(&stdout).unwrap();
        eventually(|| printed().ends_with('\n') || ui.child.try_wait().unwrap().is_some());
        let url = printed()
            .split_whitespace()
            .find(|word| word.starts_with("http://"))
            .map(str::to_owned);
        ui.url = url.unwrap_or_else(|| panic!("no address was printed:\n{}", ui.said()));
        let (host, login) = ui.url["http://".len()..].split_once('/').unwrap();
        ui.host = host.to_owned();
        let head = ui.send("GET", &format!("/{login}"), &[("Host", host)], "").head;
        let cookie = head.lines().find_map(|line| line.strip_prefix("set-cookie: ")).unwrap();
        ui.cookie = cookie.split(';').next().unwrap().to_owned();
        ui
    }

    pub(crate) fn pid(&self) -> u32 {
        self.child.id()
    }

    pub(crate) fn is_running(&mut self) -> bool {
        self.child.try_wait().unwrap().is_none()
    }

    pub(crate) fn said(&self) -> String {
        fs::read_to_string(&self.stderr).unwrap()
    }

    /// In HTTP/1.0, whose bodies come as they are.
    pub(crate) fn send(
        &self,
        method: &str,
        path: &str,
        headers: &[(&str, &str)],
        body: &str,
    ) -> Response {
        let mut stream = TcpStream::connect(&self.host).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        let headers: String =
            headers.iter().map(|(name, value)| [name, ": ", value, "\r\n"].concat()).collect();
        let length = body.len();
        let request =
            format!("{method} {path} HTTP/1.0\r\n{headers}Content-Length: {length}\r\n\r\n{body}");
        stream.write_all(request.as_bytes()).unwrap();
        let (mut body, mut head) = (BufReader::new(stream), String::new());
        while body.read_line(&mut head).unwrap() > "\r\n".len() {}
        Response { status: head.split(' ').nth(1).unwrap().parse().unwrap(), head, body }
    }

    /// A logged-in request to one of dshlens's routes.
    pub(crate) fn request(&self, method: &str, route: &str, body: &str) -> Response {
        let headers = [("Host", self.host.as_str()), ("Cookie", &self.cookie)];
        self.send(method, &format!("/api/dshlens/{route}"), &headers, body)
    }

    pub(crate) fn get(&self, route: &str) -> Value {
        self.request("GET", route, "").json()
    }

    /// Polls `route` until the value at `pointer` is `wanted`, and returns that answer.
    #[track_caller]
    pub(crate) fn wait(&self, route: &str, pointer: &str, wanted: impl Into<Value>) -> Value {
        let (wanted, mut last) = (wanted.into(), Value::Null);
        let came = eventually(|| {
            last = self.get(route);
            last.pointer(pointer) == Some(&wanted)
        });
        assert!(came, "{pointer} never became {wanted}: {last}\n{}", self.said());
        last
    }

    /// The process of `dshlens serve`, once it runs.
    pub(crate) fn sidecar(&self) -> u32 {
        self.wait("status", "/sidecar/state", "running");
        let is_sidecar = |pid: &u32| {
            let listed = Command::new("ps").args(["-o", "args=", "-p", &pid.to_string()]).output();
            listed.unwrap().stdout.trim_ascii().ends_with(b"dshlens serve")
        };
        processes::descendants(self.pid()).into_iter().find(is_sidecar).unwrap()
    }

    pub(crate) fn stop(&mut self, signal: Signal) -> Option<i32> {
        if let Ok(None) = self.child.try_wait() {
            processes::signal(self.pid(), signal);
            eventually(|| !matches!(self.child.try_wait(), Ok(None)));
            let _ = self.child.kill();
        }
        self.child.wait().unwrap().code()
    }
}

impl Drop for Ui {
    fn drop(&mut self) {
        self.stop(Signal::TERM);
    }
}

impl Response {
    pub(crate) fn json(mut self) -> Value {
        let mut text = String::new();
        self.body.read_to_string(&mut text).unwrap();
        serde_json::from_str(&text).unwrap_or_else(|_| panic!("no JSON: {}{text}", self.head))
    }

    /// The id and the data of the next server-sent event.
    pub(crate) fn event(&mut self) -> (u64, Value) {
        let mut lines = (&mut self.body).lines().map(Result::unwrap);
        let id = lines.find_map(|line| line.strip_prefix("id: ")?.parse().ok()).unwrap();
        let data = lines.next().unwrap();
        (id, serde_json::from_str(data.strip_prefix("data: ").unwrap()).unwrap())
    }
}
