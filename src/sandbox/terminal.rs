//! A pseudo-terminal that passes bytes on as they are, but a line at a time.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::OpenOptionsExt;

use rustix::pty::{grantpt, ptsname, unlockpt};
use rustix::termios::{
    InputModes, LocalModes, OptionalActions, OutputModes, SpecialCodeIndex, Winsize, tcgetattr,
    tcsetattr, tcsetwinsize,
};

const END_OF_FILE: u8 = 4;

pub struct Terminal {
    /// What is written here is typed, and what the program prints is read here.
    pub master: File,
    /// The program's side, opened not to block.
    pub probe: File,
    /// For the program's standard input and output. They share no flags.
    pub streams: [File; 2],
}

impl Terminal {
    pub fn open() -> io::Result<Self> {
        let open = |path: &OsStr, reads, writes, flags| {
            File::options()
                .read(reads)
                .write(writes)
                .custom_flags(libc::O_NOCTTY | flags)
                .open(path)
        };
        let master = open("/dev/ptmx".as_ref(), true, true, 0)?;
        grantpt(&master).and_then(|()| unlockpt(&master))?;
        let name = ptsname(&master, Vec::new())?;
        let path = OsStr::from_bytes(name.as_bytes());
        let probe = open(path, true, false, libc::O_NONBLOCK)?;
        let mut modes = tcgetattr(&probe)?;
        (modes.input_modes, modes.output_modes) = (InputModes::empty(), OutputModes::empty());
        modes.local_modes = LocalModes::ICANON;
        modes.special_codes[SpecialCodeIndex::VERASE] = libc::_POSIX_VDISABLE;
        modes.special_codes[SpecialCodeIndex::VKILL] = libc::_POSIX_VDISABLE;
        modes.special_codes[SpecialCodeIndex::VEOF] = END_OF_FILE;
        tcsetattr(&probe, OptionalActions::Now, &modes)?;
        tcsetwinsize(&probe, Winsize { ws_row: 24, ws_col: 80, ws_xpixel: 0, ws_ypixel: 0 })?;
        Ok(Self {
            master,
            probe,
            streams: [open(path, true, false, 0)?, open(path, false, true, 0)?],
        })
    }

    /// Types a line, or with none, the end of the input. Returns whether the program has asked for
    /// single keys.
    pub fn type_line(&self, line: Option<&[u8]>) -> io::Result<bool> {
        let mut modes = tcgetattr(&self.probe)?;
        // A program may turn the echo on after it has read a password.
        if modes.local_modes.intersects(LocalModes::ECHO | LocalModes::ECHONL) {
            modes.local_modes -= LocalModes::ECHO | LocalModes::ECHONL;
            tcsetattr(&self.probe, OptionalActions::Now, &modes)?;
        }
        (&self.master).write_all(&line.map_or(vec![END_OF_FILE], |line| [line, b"\n"].concat()))?;
        Ok(!modes.local_modes.contains(LocalModes::ICANON))
    }
}
