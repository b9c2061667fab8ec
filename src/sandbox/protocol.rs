//! The messages between a runner and its helper, and the socket that carries them.

use std::io::{self, IoSlice, IoSliceMut, Read};
use std::mem::MaybeUninit;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;

use rustix::io::retry_on_intr;
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, SendAncillaryBuffer, SendAncillaryMessage, recvmsg,
    sendmsg,
};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::os::{RECEIVE_FLAGS, SEND_FLAGS};
use super::spec::{Launch, Limits};
use crate::model::SandboxLevel;

#[derive(Serialize, Deserialize)]
pub enum Request {
    /// The first message. The reply is the path of the helper's private folder, and whether its
    /// level lacks the supervisor that it should have.
    Start(SandboxLevel),
    /// Sent with the standard streams. No `launch` repeats the last. The reply is an `Execution`.
    Run { launch: Option<Box<Launch>>, limits: Limits },
    /// Kills the running program. Ignored if it has just ended.
    Stop,
}

/// The helper's answer, or a message that says why it failed.
pub type Reply<T> = Result<T, String>;

const HEADER_BYTES: usize = size_of::<u32>();
const DESCRIPTOR_SPACE: usize = rustix::cmsg_space!(ScmRights(3));

pub struct Channel(pub UnixStream);

impl Channel {
    pub fn send(&self, message: &impl Serialize, files: &[BorrowedFd]) -> io::Result<()> {
        let header = vec![0; HEADER_BYTES];
        let mut frame = postcard::to_extend(message, header).map_err(io::Error::other)?;
        let length = u32::try_from(frame.len() - HEADER_BYTES).map_err(io::Error::other)?;
        frame[..HEADER_BYTES].copy_from_slice(&length.to_ne_bytes());

        let mut space = [MaybeUninit::uninit(); DESCRIPTOR_SPACE];
        let mut control = SendAncillaryBuffer::new(&mut space);
        if !files.is_empty() {
            control.push(SendAncillaryMessage::ScmRights(files));
        }
        let mut rest = frame.as_slice();
        while !rest.is_empty() {
            let data = [IoSlice::new(rest)];
            let sent = retry_on_intr(|| sendmsg(&self.0, &data, &mut control, SEND_FLAGS))?;
            rest = &rest[sent..];
            control.clear();
        }
        Ok(())
    }

    /// Fails with `UnexpectedEof` once the other side is gone.
    pub fn receive<T: DeserializeOwned>(&self) -> io::Result<(T, Vec<OwnedFd>)> {
        let mut header = [0; HEADER_BYTES];
        let mut space = [MaybeUninit::uninit(); DESCRIPTOR_SPACE];
        let mut control = RecvAncillaryBuffer::new(&mut space);
        let mut data = [IoSliceMut::new(&mut header)];
        let received = retry_on_intr(|| recvmsg(&self.0, &mut data, &mut control, RECEIVE_FLAGS))?;
        let mut files = Vec::new();
        for message in control.drain() {
            if let RecvAncillaryMessage::ScmRights(descriptors) = message {
                files.extend(descriptors);
            }
        }
        (&self.0).read_exact(&mut header[received.bytes..])?;
        let mut body = vec![0; u32::from_ne_bytes(header) as usize];
        (&self.0).read_exact(&mut body)?;
        Ok((postcard::from_bytes(&body).map_err(io::Error::other)?, files))
    }
}
