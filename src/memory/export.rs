//! Memories out, as JSON Lines.

use std::fmt;
use std::io::{self, Write};
use std::pin::Pin;
use std::task::{Context, Poll};

use blocking::unblock;
use futures_util::stream::{self, BoxStream, Stream, StreamExt, TryStreamExt};

use super::line;
use super::shared::offload;
use super::trace::{operation, traced};
use super::walk::Walk;
use crate::error::MemoryError;
use crate::store::backend::Row;

const BYTES_PER_WRITE: usize = 256 << 10;

/// Memories as JSON Lines, from [`Subtree::export`](super::Subtree::export): a `Stream` of lines,
/// each with its newline.
///
/// It reads a page at a time and holds no lock, so it may be consumed slowly. It is not a snapshot:
/// each memory that exists from its start to its end appears exactly once. A failure is the last
/// item, so a response that streams it breaks off.
///
/// ```
/// use std::io::Cursor;
/// use scoped_recall::{InMemory, Memory, V0, scope};
///
/// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
/// let old = Memory::<V0>::new(InMemory::new());
/// old.at(&scope!("acme/alice/s1")).remember("Alice is vegetarian").await?;
/// let lines = old.export(&scope!("acme/alice")).write_to(Vec::new()).await?;
///
/// let new = Memory::<V0>::new(InMemory::new());
/// assert_eq!(new.import(Cursor::new(lines)).await?, 1);
/// # Ok(()) }
/// ```
#[must_use = "an export reads nothing until it is polled or written"]
pub struct Export(BoxStream<'static, Result<String, MemoryError>>);

impl Export {
    pub(super) fn new(walk: Walk) -> Self {
        let pages = stream::try_unfold(walk, |mut walk| {
            traced(operation!("export"), async move {
                let Some((scope, rows)) = walk.next().await? else {
                    return Ok(None);
                };
                let bytes = rows.iter().map(estimated_line_bytes).sum();
                let write = move || rows.into_iter().map(|row| line::write(&scope, row)).collect();
                let lines: Result<Vec<_>, _> = offload(bytes, write).await;
                let lines = lines.map_err(|error| MemoryError::Io(error.into()))?;
                Ok(Some((stream::iter(lines).map(Ok), walk)))
            })
        });
        Self(pages.try_flatten().fuse().boxed())
    }

    /// Writes every line to `writer` on a thread pool, flushes it, and gives it back.
    ///
    /// # Errors
    ///
    /// [`MemoryError::Io`], or the failure of the store. What was written is then incomplete.
    pub async fn write_to<W: Write + Send + 'static>(
        mut self,
        mut writer: W,
    ) -> Result<W, MemoryError> {
        let (mut lines, mut bytes) = (Vec::new(), 0);
        while let Some(line) = self.try_next().await? {
            bytes += line.len();
            lines.push(line);
            if bytes >= BYTES_PER_WRITE {
                writer = write(writer, std::mem::take(&mut lines)).await?;
                bytes = 0;
            }
        }
        on_pool(write(writer, lines).await?, W::flush).await
    }
}

fn estimated_line_bytes(row: &Row) -> u64 {
    const BYTES_PER_VALUE: u64 = 12;
    let values = row.vector.as_ref().map_or(0, |vector| vector.values.len() as u64);
    row.bytes() + BYTES_PER_VALUE * values
}

async fn write<W: Write + Send + 'static>(writer: W, lines: Vec<String>) -> Result<W, MemoryError> {
    on_pool(writer, move |writer| writer.write_all(lines.concat().as_bytes())).await
}

async fn on_pool<W: Send + 'static>(
    mut writer: W,
    write: impl FnOnce(&mut W) -> io::Result<()> + Send + 'static,
) -> Result<W, MemoryError> {
    unblock(move || write(&mut writer).map(|()| writer)).await.map_err(MemoryError::Io)
}

impl Stream for Export {
    type Item = Result<String, MemoryError>;

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        self.0.poll_next_unpin(context)
    }
}

impl fmt::Debug for Export {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Export").finish_non_exhaustive()
    }
}
