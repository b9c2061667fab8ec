//! Keeps one `javac` running in a sandbox of its own, since starting it takes most of a build.
//!
//! It gets only `.java` files and runs no annotation processor, so no student's code runs in it.
//! Each build starts with a new compiler context, in a folder that has been emptied.

use std::fs::{self, File};
use std::io::{self, PipeWriter, Write};
use std::os::fd::OwnedFd;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use log::debug;
use parking_lot::Mutex;

use crate::build::compile::{Compilation, CompilerOutput};
use crate::model::Words;
use crate::sandbox::{Io, Limits, Runner, Session};
use crate::util::{digest, files};

const SOURCE: (&str, &str) = ("CompileServer.java", include_str!("CompileServer.java"));
const MESSAGES: &str = ".javac-messages";
const COMMAND: &str =
    "java -XX:+UseSerialGC -XX:-UsePerfData -XX:TieredStopAtLevel=1 -Xmx512m -cp /nonexistent";
const LIFETIME: Duration = Duration::from_secs(24 * 60 * 60);
/// After so many servers have failed or been replaced, no more are started.
const MAX_STARTS: usize = 8;
const CANCEL_CHECK_INTERVAL: Duration = Duration::from_millis(50);

#[derive(Default)]
pub struct JavaCompiler(Mutex<(Option<JavaServer>, usize)>);

struct JavaServer {
    /// A digest of all that its sandbox depends on.
    key: String,
    folder: PathBuf,
    requests: PipeWriter,
    answers: Receiver<u8>,
    must_stop: Arc<AtomicBool>,
    /// Returns the runner, which owns the folder.
    thread: Option<JoinHandle<Runner>>,
}

impl JavaCompiler {
    pub fn compile<T>(
        &self,
        session: &Session,
        plain: Compilation<'_>,
        store: impl FnOnce(&CompilerOutput) -> T,
    ) -> Option<T> {
        let (request, language) = (request(plain)?, &plain.toolchain.language);
        let key = digest::of(&(&plain.toolchain.version, &language.read, &language.env));
        let (server, starts) = &mut *self.0.lock();
        if server.as_ref().is_none_or(|server| server.key != key) && *starts < MAX_STARTS {
            *starts += 1;
            *server = JavaServer::start(session, plain, key.clone()).ok();
        }
        match server.as_mut().filter(|server| server.key == key)?.compile(session, plain, &request)
        {
            Ok(built) => built
                .inspect(|_| debug!("took a shortcut for {}", plain.sources.main.display()))
                .as_ref()
                .map(store),
            Err(error) => {
                debug!("the running javac has failed: {error}");
                *server = None;
                None
            }
        }
    }
}

/// The arguments as a line, unless the build might run code or depends on how `javac` is started.
fn request(plain: Compilation<'_>) -> Option<String> {
    let language = &plain.toolchain.language;
    let has_only_code = plain.sources.files.keys().all(|name| files::extension(name) == "java");
    let is_special = |word: &String| {
        ["-Xplugin", "-processor", "--processor", "-proc:only", "-proc:full", "@", "{dir}"]
            .iter()
            .any(|it| word.contains(it))
            || (word.starts_with("-J") && !word.starts_with("-J-XX:"))
    };
    let is_usual = plain.command.mentions("-proc:none") && !plain.command.0.iter().any(is_special);
    if !has_only_code || !is_usual || language.env.contains_key("CLASSPATH") {
        return None;
    }
    let words =
        plain.arguments(".".as_ref()).into_iter().skip(1).map(|word| word.into_string().ok());
    let mut words = words.collect::<Option<Vec<_>>>()?;
    words.retain(|word| !word.starts_with("-J"));
    let fits = words.iter().all(|word| !word.is_empty() && !word.contains(char::is_control));
    fits.then(|| format!("-cp\t.\t{}\n", words.join("\t")))
}

struct AnswerSink(Sender<u8>);

impl Write for AnswerSink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        bytes.iter().try_for_each(|byte| self.0.send(*byte)).map_err(io::Error::other)?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl JavaServer {
    fn start(session: &Session, like: Compilation<'_>, key: String) -> anyhow::Result<Self> {
        let mut runner = Runner::new(session.level());
        let folder = runner.fresh_folder()?;
        fs::write(folder.join(SOURCE.0), SOURCE.1)?;
        let command = Words::of(COMMAND.split(' ').chain([SOURCE.0, MESSAGES]));
        let launch = Compilation { command: &command, ..like }.launch(&folder);
        let limits = Limits::new(LIFETIME, like.environment.build_limits.1.0, 1 << 30);
        let ((input, requests), (sink, answers)) = (io::pipe()?, mpsc::channel());
        let must_stop = Arc::new(AtomicBool::new(false));
        let is_stopped = Arc::clone(&must_stop);
        let thread = std::thread::Builder::new().spawn(move || {
            let mut sink = AnswerSink(sink);
            let io = Io::new(File::from(OwnedFd::from(input)), &mut sink);
            // However it ends, the answers stop, and builds go the usual way.
            let _ = runner.run(&launch, limits, io, &|| is_stopped.load(Ordering::Relaxed));
            runner
        })?;
        let server = Self { key, folder, requests, answers, must_stop, thread: Some(thread) };
        anyhow::ensure!(server.answer(session, like)? == 0, "it is not ready");
        Ok(server)
    }

    /// A build that takes a good part of its time limit is left to the usual way, which measures it.
    fn answer(&self, session: &Session, like: Compilation<'_>) -> io::Result<u8> {
        let deadline = Instant::now() + like.environment.build_limits.0.0 / 6;
        loop {
            match self.answers.recv_timeout(CANCEL_CHECK_INTERVAL) {
                Err(RecvTimeoutError::Timeout)
                    if Instant::now() < deadline && !session.is_interrupted() => {}
                answer => return answer.map_err(io::Error::other),
            }
        }
    }

    /// `None` if the sources do not compile.
    fn compile(
        &mut self,
        session: &Session,
        plain: Compilation<'_>,
        request: &str,
    ) -> io::Result<Option<CompilerOutput>> {
        for entry in fs::read_dir(&self.folder)? {
            let path = entry?.path();
            if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) }?;
        }
        plain.sources.write_to(&self.folder, 0o777)?;
        self.requests.write_all(request.as_bytes())?;
        let status = self.answer(session, plain)?;
        let messages = fs::read(self.folder.join(MESSAGES))?;
        fs::remove_file(self.folder.join(MESSAGES))?;
        Ok((status == 0).then(|| CompilerOutput { folder: self.folder.clone(), messages }))
    }
}

impl Drop for JavaServer {
    fn drop(&mut self) {
        self.must_stop.store(true, Ordering::Relaxed);
        // A panic there has been reported already.
        let _ = self.thread.take().map(JoinHandle::join);
    }
}
