//! A relay to the PostgreSQL server that counts round trips.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use sqlx::ConnectOptions;
use sqlx::postgres::PgConnectOptions;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};

use crate::Result;

pub(crate) struct Relay {
    /// The URL to connect to in place of the server's.
    pub(crate) url: String,
    round_trips: Arc<AtomicUsize>,
}

impl Relay {
    pub(crate) async fn start(url: &str) -> Result<Self> {
        let options: PgConnectOptions = url.parse()?;
        let server = (options.get_host().to_owned(), options.get_port());
        let listener = TcpListener::bind("127.0.0.1:0").await?;
        let mut url = options.host("127.0.0.1").port(listener.local_addr()?.port()).to_url_lossy();
        url.set_query(Some("sslmode=disable"));
        let round_trips = Arc::<AtomicUsize>::default();
        let counter = round_trips.clone();
        tokio::spawn(async move {
            while let Ok((client, _)) = listener.accept().await {
                tokio::spawn(relay(client, server.clone(), counter.clone()));
            }
        });
        Ok(Self { url: url.into(), round_trips })
    }

    /// How many there have been since this was last asked.
    pub(crate) fn take_count(&self) -> usize {
        self.round_trips.swap(0, Ordering::Relaxed)
    }
}

/// A round trip begins whenever the client speaks after the server has.
async fn relay(mut client: TcpStream, server: (String, u16), count: Arc<AtomicUsize>) -> Result {
    let mut server = TcpStream::connect(server).await?;
    client.set_nodelay(true)?;
    server.set_nodelay(true)?;
    let (mut request, mut reply, mut was_answered) = (Vec::new(), Vec::new(), true);
    loop {
        let read = tokio::select! {
            read = client.read_buf(&mut request) => read?,
            read = server.read_buf(&mut reply) => read?,
        };
        if read == 0 {
            return Ok(());
        }
        if was_answered && !request.is_empty() {
            count.fetch_add(1, Ordering::Relaxed);
        }
        was_answered = request.is_empty();
        server.write_all(&std::mem::take(&mut request)).await?;
        client.write_all(&std::mem::take(&mut reply)).await?;
    }
}
