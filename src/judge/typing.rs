//! Runs a program at a terminal, and makes of that what the case's `typing` asks to have judged.

use std::io::{self, Write};
use std::sync::Arc;

use crate::config::HELD_OUTPUT_LIMIT;
use crate::model::Typing;
use crate::sandbox::{Exchange, Execution, Io, Launch, Limits, RunError, Runner};
use crate::util::{IsCancelled, files};

const MAX_LINES: usize = 10_000;
/// The kernel cuts a longer line short.
const MAX_LINE_BYTES: usize = 4095;
const END_OF_FILE: u8 = 4;
/// These keep programs from adding colours and cursor movements.
const VARIABLES: [(&str, &str); 2] = [("TERM", "dumb"), ("NO_COLOR", "1")];

pub fn type_input(
    runner: &mut Runner,
    (mut launch, limits): (Arc<Launch>, Limits),
    io: Io<'_>,
    typing: Typing,
    is_cancelled: IsCancelled<'_>,
) -> Result<Execution, RunError> {
    let input = files::read_limited(&io.input, HELD_OUTPUT_LIMIT.0)?;
    let lines = typed_lines(&input).map_err(io::Error::other)?;
    let variables = VARIABLES.map(|(name, value)| (name.into(), value.into()));
    Arc::make_mut(&mut launch).variables.splice(0..0, variables);
    let (mut execution, exchanges) =
        runner.run_at_terminal(&launch, limits, &lines, io.merges_stderr, is_cancelled)?;
    let (stdout, stderr) = transcript(exchanges, &lines, typing);
    io.stdout.write_all(&stdout)?;
    io.stderr.map_or(Ok(()), |sink| sink.write_all(&stderr))?;
    execution.stderr.write_all(if io.merges_stderr { &stdout } else { &stderr })?;
    Ok(execution)
}

/// The input's lines, without their line endings.
pub fn typed_lines(input: &[u8]) -> Result<Vec<&[u8]>, String> {
    let lines = input.split_inclusive(|&byte| byte == b'\n');
    let lines = lines.map(|line| line.strip_suffix(b"\n").unwrap_or(line));
    let lines = lines.map(|line| line.strip_suffix(b"\r").unwrap_or(line));
    // At a terminal a lone CR is the Enter key too.
    let lines = Vec::from_iter(lines.flat_map(|line| line.split(|&byte| byte == b'\r')));
    let is_typable = |line: &&[u8]| line.len() <= MAX_LINE_BYTES && !line.contains(&END_OF_FILE);
    if lines.len() > MAX_LINES || !lines.iter().all(is_typable) {
        return Err(format!(
            "`typing` takes up to {MAX_LINES} lines of up to {MAX_LINE_BYTES} bytes, without Ctrl-D; shorten the input, or drop `typing`"
        ));
    }
    Ok(lines)
}

/// Cuts off what follows the last newline, and returns it.
fn take_unfinished_line(text: &mut Vec<u8>) -> Vec<u8> {
    text.split_off(memchr::memrchr(b'\n', text).map_or(0, |newline| newline + 1))
}

/// Standard output and standard error.
fn transcript(exchanges: Vec<Exchange>, lines: &[&[u8]], typing: Typing) -> (Vec<u8>, Vec<u8>) {
    let (mut stdout, mut stderr, mut own_echo) = (Vec::new(), Vec::new(), Vec::new());
    let waits = exchanges.len() - 1;
    for (index, mut exchange) in exchanges.into_iter().enumerate() {
        stdout.extend(exchange.stdout.strip_prefix(&*own_echo).unwrap_or(&exchange.stdout));
        if index < waits {
            // Some prompts go to standard error, as that of the shell's `read -p` does.
            stdout.extend(take_unfinished_line(&mut exchange.stderr));
            match (typing, lines.get(index)) {
                (Typing::IgnorePrompts, _) => drop(take_unfinished_line(&mut stdout)),
                (Typing::Echo, Some(line)) => stdout.extend([line, &b"\n"[..]].concat()),
                (Typing::Echo | Typing::Plain, _) => {}
            }
        }
        stderr.extend(exchange.stderr);
        // A line editor, such as that of Node.js, shows what is typed in the terminal's place.
        let edited = lines.get(index).filter(|_| exchange.reads_keys);
        own_echo = edited.map(|line| [line, &b"\r\n"[..]].concat()).unwrap_or_default();
    }
    (stdout, stderr)
}
