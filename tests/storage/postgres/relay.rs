//! The network between a store and its server, which counts what passes and can fail.

use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU16, AtomicUsize};
use std::sync::{Arc, Mutex};
use std::thread;

use super::*;

pub(super) struct Relay {
    pub(super) url: String,
    state: Arc<State>,
}

#[derive(Default)]
struct State {
    server_port: AtomicU16,
    is_silent: AtomicBool,
    round_trips: AtomicUsize,
    /// The client's end of each connection so far.
    clients: Mutex<Vec<TcpStream>>,
}

impl Relay {
    /// `url` must name a server on loopback, without TLS.
    pub(super) fn to(url: &str) -> Outcome<Self> {
        let listener = TcpListener::bind("127.0.0.1:0")?;
        let state = Arc::new(State { server_port: port(url).into(), ..State::default() });
        let relay = Self { url: at_port(url, listener.local_addr()?.port()), state: state.clone() };
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let state = state.clone();
                thread::spawn(move || state.serve(client));
            }
        });
        Ok(relay)
    }

    /// How many connections were ever made.
    pub(super) fn connections(&self) -> usize {
        self.state.clients.lock().unwrap().len()
    }

    pub(super) async fn round_trips<T, E>(
        &self,
        of: impl Future<Output = Result<T, E>>,
    ) -> Result<usize, E> {
        let before = self.state.round_trips.load(SeqCst);
        of.await?;
        Ok(self.state.round_trips.load(SeqCst) - before)
    }

    /// While it is silent, requests are lost and connections stay open.
    pub(super) fn set_silent(&self, is_silent: bool) {
        self.state.is_silent.store(is_silent, SeqCst);
    }

    /// Closes every connection, as the death of either side would.
    pub(super) fn cut(&self) {
        for client in &*self.state.clients.lock().unwrap() {
            let _ = client.shutdown(Shutdown::Both);
        }
    }

    /// Gives the address to the server on another port.
    pub(super) fn fail_over(&self, port: u16) {
        self.state.server_port.store(port, SeqCst);
        self.cut();
    }
}

impl State {
    fn serve(&self, client: TcpStream) -> io::Result<()> {
        self.clients.lock().unwrap().push(client.try_clone()?);
        let server = TcpStream::connect(("127.0.0.1", self.server_port.load(SeqCst)))?;
        client.set_nodelay(true)?;
        server.set_nodelay(true)?;
        thread::scope(|threads| {
            threads.spawn(|| {
                let _ = io::copy(&mut &server, &mut &client);
                client.shutdown(Shutdown::Both)
            });
            let _ = self.forward_requests(&client, &server);
            server.shutdown(Shutdown::Both)
        })
    }

    /// A message is a tag and a length that counts itself, then a body. The first has no tag.
    fn forward_requests(&self, mut client: &TcpStream, mut server: &TcpStream) -> io::Result<()> {
        let mut header = 4;
        loop {
            let mut message = vec![0; header];
            client.read_exact(&mut message)?;
            let length = u32::from_be_bytes(*message.last_chunk().unwrap());
            client.take(u64::from(length) - 4).read_to_end(&mut message)?;
            // The server answers a Query and a Sync, and nothing in between.
            if matches!(message[0], b'Q' | b'S') {
                self.round_trips.fetch_add(1, SeqCst);
            }
            if !self.is_silent.load(SeqCst) {
                server.write_all(&message)?;
            }
            header = 5;
        }
    }
}
