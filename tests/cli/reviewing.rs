//! A running `grader review`, and requests to it as its page makes them.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, ChildStdout, Command, Stdio};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

pub struct Reviewing {
    pub child: Child,
    stdout: BufReader<ChildStdout>,
    pub host: String,
    pub token: String,
}

impl Reviewing {
    pub fn start(command: &mut Command) -> Self {
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let (mut stdout, mut line) = (BufReader::new(child.stdout.take().unwrap()), String::new());
        stdout.read_line(&mut line).unwrap();
        let address = line.trim().strip_prefix("Open http://").unwrap_or_else(|| panic!("{line}"));
        let (host, token) = address.split_once("/?token=").unwrap();
        Self { child, stdout, host: host.to_owned(), token: token.to_owned() }
    }

    /// The status and the body. The status is 0 if the server is gone.
    pub fn send(&self, start: &str, headers: &str, body: &str) -> (u16, String) {
        let exchange = || {
            let mut stream = TcpStream::connect(&self.host).ok()?;
            let length = body.len();
            let request = format!(
                "{start} HTTP/1.1\r\n{headers}\r\nConnection: close\r\nContent-Length: {length}\r\n\r\n{body}"
            );
            stream.write_all(request.as_bytes()).ok()?;
            let response = std::io::read_to_string(stream).ok()?;
            Some((
                response.get(9..12)?.parse().ok()?,
                response.split_once("\r\n\r\n")?.1.to_owned(),
            ))
        };
        exchange().unwrap_or_default()
    }

    pub fn request(&self, method: &str, path: &str, body: &str) -> (u16, String) {
        self.send(
            &format!("{method} {path}?token={}", self.token),
            &format!("Host: {}", self.host),
            body,
        )
    }

    pub fn student(&self, id: &str) -> Value {
        let marks: Value =
            serde_json::from_str(&self.request("GET", "/marks", "").1).unwrap_or_default();
        marks["marks"]["students"][id].clone()
    }

    pub fn edit(&self, id: &str, column: &str, old: &str, new: &str) -> String {
        let key = json!([null, column]).to_string();
        json!({"id": id, "version": self.student(id)["version"], "key": key, "old": old, "new": new}).to_string()
    }

    /// Fills a cell that is empty, and returns the status.
    pub fn save(&self, id: &str, column: &str, text: &str) -> u16 {
        self.request("POST", "/marks", &self.edit(id, column, "", text)).0
    }

    /// Presses Ctrl-C, and returns what it printed.
    pub fn stop(mut self) -> String {
        kill_process(Pid::from_child(&self.child), Signal::INT).unwrap();
        let mut printed = String::new();
        self.stdout.read_to_string(&mut printed).unwrap();
        assert!(self.child.wait().unwrap().success(), "{printed}");
        printed
    }
}

impl Drop for Reviewing {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
