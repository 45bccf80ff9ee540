//! Many inputs in one call: where each output goes, and running them side by side.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};

use indexmap::IndexMap;
use rayon::prelude::*;

use crate::error::Error;
use crate::{input, output, progress};

/// An input, and where its result goes.
pub struct Job {
    pub input: PathBuf,
    pub output: PathBuf,
}

/// Gives each file a place in `folder`, below it as it is below the deepest folder that holds all that was `named`.
/// It keeps its extension if that is one of `extensions`, and otherwise gets the first.
/// Refuses if an output would replace another output, or an input other than its own.
pub fn plan(named: &[PathBuf], files: &[PathBuf], folder: &Path, extensions: &[&str]) -> Result<Vec<Job>, Error> {
    if files.iter().any(|file| input::is_stdin(file)) {
        return Err(Error::new("--out-dir names outputs after their inputs, and stdin has no name; use -o"));
    }
    let named_folders: HashMap<_, _> =
        named.iter().filter(|path| path.is_dir()).map(|path| (&**path, real(path))).collect();
    // A file that is named twice runs once.
    let files: IndexMap<_, _> = files.iter().map(|file| (place_of(file, &named_folders), file)).collect();
    let folders = named.iter().map(|path| named_folders.get(&**path).cloned().unwrap_or_else(|| real_folder_of(path)));
    let common = |mut root: PathBuf, folder: PathBuf| {
        while !folder.starts_with(&root) && root.pop() {}
        root
    };
    let root = folders.reduce(common).unwrap_or_default();
    let inputs: HashMap<_, _> = files.values().map(|&file| (identity(file), file)).collect();
    let mut outputs = HashMap::new();
    let mut jobs = Vec::new();
    for (real, &file) in &files {
        let below =
            real.strip_prefix(&root).unwrap_or(real).components().filter(|part| matches!(part, Component::Normal(_)));
        let own = file.extension().filter(|_| input::has_extension(file, extensions));
        let extension = own.unwrap_or(extensions[0].as_ref());
        let output = folder.join(below.collect::<PathBuf>()).with_extension(extension);
        let place = identity(&output);
        let (file_name, output_name) = (file.display(), output.display());
        if let Some(other) = outputs.insert(place.clone(), file) {
            return Err(Error::new(format!(
                "{} and {file_name} would both be written to {output_name}",
                other.display()
            )));
        }
        if let Some(other) = inputs.get(&place).filter(|_| place != identity(file)) {
            return Err(Error::new(format!("the output for {file_name} would replace the input {}", other.display())));
        }
        jobs.push(Job { input: file.clone(), output });
    }
    Ok(jobs)
}

/// Refuses a report's `path` if it is one of the `others` that the command reads or writes.
pub fn keep_apart<'a>(option: &str, path: &Path, others: impl IntoIterator<Item = &'a PathBuf>) -> Result<(), Error> {
    let place = identity(path);
    match others.into_iter().find(|other| identity(other) == place) {
        Some(other) => {
            Err(Error::new(format!("{option} would overwrite {}, which this command uses too", other.display())))
        }
        None => Ok(()),
    }
}

/// The absolute path, with links and `..` resolved as far as the path exists.
fn real(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let resolved = |existing: &Path| {
        Some(existing.canonicalize().ok()?.components().chain(path.strip_prefix(existing).ok()?.components()).collect())
    };
    path.ancestors().find_map(resolved).unwrap_or_else(|| path.clone())
}

/// The absolute path of an input. Below a folder that was named, links stay as they are, so that outputs mirror it.
fn place_of(file: &Path, named_folders: &HashMap<&Path, PathBuf>) -> PathBuf {
    let mut above = file.ancestors().take_while(|path| path.file_name().is_some()).filter_map(Path::parent);
    above
        .find_map(|folder| Some(named_folders.get(folder)?.join(file.strip_prefix(folder).ok()?)))
        .unwrap_or_else(|| real_folder_of(file).join(file.file_name().unwrap_or_default()))
}

fn real_folder_of(file: &Path) -> PathBuf {
    real(Path::new(".").join(file).parent().unwrap_or(file))
}

/// Equal for two paths that lead to the same file.
fn identity(path: &Path) -> PathBuf {
    let ignores_case = cfg!(any(windows, target_os = "macos"));
    if ignores_case { real(path).to_string_lossy().to_lowercase().into() } else { real(path) }
}

/// Runs `work` on each job, giving it a place for its messages, which reach stderr in the order of the jobs.
/// A job that fails is reported and does not stop the rest. Returns the results of the others, and how many failed.
pub fn run<T: Send>(
    jobs: &[Job],
    side_by_side: bool,
    work: impl Fn(&Job, &dyn Fn(&str)) -> Result<T, Error> + Sync,
) -> Result<(Vec<T>, usize), Error> {
    /// Enough files at a time to keep threads busy, and few enough that messages come promptly.
    const FILES_PER_THREAD: usize = 32;
    let bar = progress::bar(jobs.len(), "files");
    let (mut results, mut failures) = (Vec::new(), 0);
    let attempt = |job| {
        let messages = RefCell::new(String::new());
        let result = work(job, &|text| messages.borrow_mut().push_str(text));
        bar.inc(1);
        (messages.into_inner(), result)
    };
    for chunk in jobs.chunks(if side_by_side { FILES_PER_THREAD * rayon::current_num_threads() } else { 1 }) {
        // A result on stdout would run into a bar on the same terminal.
        if chunk.iter().any(|job| input::is_stdin(&job.output)) {
            bar.finish_and_clear();
        }
        for (mut messages, result) in chunk.par_iter().with_max_len(1).map(attempt).collect::<Vec<_>>() {
            match result {
                Ok(result) => results.push(result),
                Err(Error::ClosedPipe) if failures == 0 => return Err(Error::ClosedPipe),
                // The status must still say that a file failed.
                Err(Error::ClosedPipe) => return Ok((results, failures)),
                Err(error) => {
                    messages += &error.line();
                    failures += 1;
                }
            }
            if !messages.is_empty() {
                bar.suspend(|| output::note(messages));
            }
        }
    }
    Ok((results, failures))
}
