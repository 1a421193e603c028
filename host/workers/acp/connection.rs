//! The protocol's connection, over lines in memory, and the requests of the agent that it serves.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Poll, Wake, Waker};

use agent_client_protocol::v1::schema::{
    ReadTextFileRequest, RequestPermissionRequest, SessionNotification, WriteTextFileRequest,
};
use agent_client_protocol::{Client, Lines, on_receive_notification, on_receive_request};
use futures::channel::mpsc::{UnboundedReceiver, UnboundedSender, unbounded};
use futures::future::LocalBoxFuture;
use futures::{FutureExt, SinkExt, StreamExt};

use super::files::Files;
use super::session::Session;
use super::{errors, permission};
use crate::workers::{Cause, Failure};

pub struct Connection {
    /// Gives the reply. It is `None` once it has ended.
    running: Option<LocalBoxFuture<'static, Result<String, Failure>>>,
    incoming: UnboundedSender<String>,
    outgoing: UnboundedReceiver<String>,
}

impl Connection {
    pub fn open(session: Session, files: Files) -> Self {
        let ((incoming, from_agent), (to_agent, outgoing)) = (unbounded(), unbounded());
        let running = serve(session, files, to_agent, from_agent).boxed_local();
        let mut connection = Self { running: Some(running), incoming, outgoing };
        // The session cannot end here, because its first step is to wait for the agent's answer.
        connection.advance();
        connection
    }

    pub fn receive(&self, line: String) {
        self.incoming.unbounded_send(line).ok();
    }

    /// Polls until the session waits for the agent. Gives the session's ending, once.
    pub fn advance(&mut self) -> Option<Result<String, Failure>> {
        let woken = Arc::new(Woken(AtomicBool::new(true)));
        let waker = Waker::from(woken.clone());
        while woken.0.swap(false, Ordering::Relaxed) {
            if let Poll::Ready(ending) = self.running.as_mut()?.poll_unpin(&mut Context::from_waker(&waker)) {
                self.running = None;
                return Some(ending);
            }
        }
        None
    }

    pub fn take_outgoing(&mut self) -> Vec<u8> {
        let lines = std::iter::from_fn(|| self.outgoing.try_recv().ok());
        lines.map(|line| line + "\n").collect::<String>().into_bytes()
    }
}

struct Woken(AtomicBool);

impl Wake for Woken {
    fn wake(self: Arc<Self>) {
        self.0.store(true, Ordering::Relaxed);
    }
}

async fn serve(
    session: Session,
    files: Files,
    to_agent: UnboundedSender<String>,
    from_agent: UnboundedReceiver<String>,
) -> Result<String, Failure> {
    let served = (session.turn.clone(), Arc::new(files));
    let ((updated, _), asking, reading, writing) = (served.clone(), served.clone(), served.clone(), served);
    let client = (Client.v1())
        .on_receive_notification(
            async move |notification: SessionNotification, _| {
                updated.lock().update(notification);
                Ok(())
            },
            on_receive_notification!(),
        )
        .on_receive_request(
            async move |request: RequestPermissionRequest, responder, _| {
                let (turn, files) = &asking;
                responder.respond(permission::answer(request, &mut turn.lock(), files))
            },
            on_receive_request!(),
        )
        .on_receive_request(
            async move |request: ReadTextFileRequest, responder, _| {
                let (turn, files) = &reading;
                responder.respond_with_result(files.read(&request, &mut turn.lock()))
            },
            on_receive_request!(),
        )
        .on_receive_request(
            async move |request: WriteTextFileRequest, responder, _| {
                let (turn, files) = &writing;
                responder.respond_with_result(files.write(&request, &mut turn.lock()))
            },
            on_receive_request!(),
        );
    let transport = Lines::new(to_agent.sink_map_err(io::Error::other), from_agent.map(Ok));
    let ending = client.connect_with(transport, async |agent| Ok(session.run(&agent).await)).await;
    ending.unwrap_or_else(|error| Err(errors::failure(&session.advice, &error, Cause::Exit)))
}
