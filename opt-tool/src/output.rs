//! Writes results so that a failure never damages what was there.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use crate::error::Error;

const BUFFER_BYTES: usize = 64 * 1024;

/// Sends what `produce` writes to `path`, or to stdout for `-`.
///
/// A file is written beside its final place and renamed once complete, so an error, a full disk or an interrupt
/// leaves an existing file as it was.
pub fn write(path: &Path, produce: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Error> {
    let is_stdout = path == Path::new("-");
    let result = if is_stdout { stream(io::stdout().lock(), produce) } else { write_file(path, produce) };
    result.map_err(|error| match error.kind() {
        io::ErrorKind::BrokenPipe => Error::ClosedPipe,
        _ if is_stdout => Error::new(format!("cannot write to stdout: {error}")),
        _ => Error::new(format!("cannot write {}: {error}", path.display())),
    })
}

/// Sends `bytes` to `path`, as [`write()`] does.
pub fn write_all(path: &Path, bytes: impl AsRef<[u8]>) -> Result<(), Error> {
    write(path, |out| out.write_all(bytes.as_ref()))
}

/// Sends `text` to stdout.
pub fn print(text: impl AsRef<[u8]>) -> Result<(), Error> {
    write_all(Path::new("-"), text)
}

/// Forgives a closed pipe, for a command whose exit status is a verdict: that counts even if nobody reads the text.
pub fn unless_unread(written: Result<(), Error>) -> Result<(), Error> {
    match written {
        Err(Error::ClosedPipe) => Ok(()),
        result => result,
    }
}

/// Sends `text` to stderr. Unlike `eprint!`, it does not panic when nobody is listening.
pub fn note(text: impl AsRef<[u8]>) {
    _ = io::stderr().write_all(text.as_ref());
}

fn stream(out: impl Write, produce: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(BUFFER_BYTES, out);
    produce(&mut out)?;
    out.flush()
}

fn write_file(path: &Path, produce: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    if is_stream(path) {
        // A device or a pipe has no contents to protect, and must not be replaced.
        return stream(File::options().append(true).open(path)?, produce);
    }
    let existing = fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|existing| existing.permissions().readonly()) {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
    }
    let place = follow_links(path)?;
    let folder = place.parent().unwrap_or(Path::new(""));
    // Opened here, and not by `tempfile`, so that a new file gets the usual permissions.
    let open = |path: &Path| File::options().write(true).create_new(true).open(path);
    let file = tempfile::Builder::new().prefix(".waveopt-").suffix(".tmp").make_in(folder, open)?;
    if let Some(existing) = existing {
        // Some file systems keep no permissions.
        _ = file.as_file().set_permissions(existing.permissions());
    }
    stream(file.as_file(), produce)?;
    let mut temporary = file.into_temp_path();
    rename(&temporary, &place)?;
    temporary.disable_cleanup(true);
    Ok(())
}

/// Windows cannot replace a file while another program has it open, as editors and virus scanners briefly do.
fn rename(from: &Path, to: &Path) -> io::Result<()> {
    const PATIENCE: Duration = Duration::from_secs(1);
    const SHARING_VIOLATION: i32 = 32;
    let is_in_use = |error: &io::Error| {
        cfg!(windows)
            && (error.kind() == io::ErrorKind::PermissionDenied || error.raw_os_error() == Some(SHARING_VIOLATION))
    };
    let start = Instant::now();
    loop {
        match fs::rename(from, to) {
            Err(error) if is_in_use(&error) && start.elapsed() < PATIENCE => std::thread::sleep(PATIENCE / 200),
            result => return result,
        }
    }
}

/// Whether `path` is stdout, a device or a pipe. A redirected `/dev/stdout` and Windows's `NUL` only seem to be files.
pub fn is_stream(path: &Path) -> bool {
    let is_descriptor = ["/dev/stdout", "/dev/stderr", "/dev/fd"].iter().any(|name| path.starts_with(name));
    let is_nul = cfg!(windows) && path.as_os_str().eq_ignore_ascii_case("nul");
    path == Path::new("-") || is_descriptor || is_nul || path.metadata().is_ok_and(|existing| !existing.is_file())
}

/// The file that `path` leads to, whether or not it exists yet. Renaming onto a link would replace the link.
fn follow_links(path: &Path) -> io::Result<std::path::PathBuf> {
    const MOST_LINKS: usize = 40;
    let mut path = path.to_owned();
    for _ in 0..MOST_LINKS {
        match fs::read_link(&path) {
            Ok(target) => path.set_file_name(target),
            Err(_) => return Ok(path),
        }
    }
    Err(io::Error::other("too many levels of symbolic links"))
}
