//! Standard output and standard error. Unlike `println!`, none of this panics on a closed pipe.

use std::io::{self, ErrorKind, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result, bail};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use shadelab::measure::Interrupted;
use shadelab::scene::text::printable_lines;

/// Writes results. A reader that has left, as `head` does, has had all it wanted.
pub fn print(bytes: &[u8]) -> Result<()> {
    match io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write to standard output"),
    }
}

/// Writes a line that is not a result.
pub fn note(line: &str) {
    let _ = writeln!(io::stderr(), "{}", printable_lines(line));
}

/// A progress bar, as a function of the share done. It shows only in a terminal, and clears
/// itself when dropped.
pub fn progress(task: &'static str) -> Result<impl Fn(f64) -> Result<()>> {
    const STEPS: u64 = 200;
    let bar = ProgressBar::new(STEPS)
        .with_style(ProgressStyle::with_template("{msg} {bar:40} {percent}%")?)
        .with_message(task)
        .with_finish(ProgressFinish::AndClear);
    Ok(move |share: f64| {
        // Drawing takes the CPU from what is being timed, so it is done only on a change.
        let step = (share * STEPS as f64) as u64;
        if step != bar.position() {
            bar.set_position(step);
        }
        Ok(())
    })
}

/// The same, and it gives [`Interrupted`] once Ctrl-C is pressed. A second Ctrl-C does not wait.
pub fn stoppable_progress(task: &'static str) -> Result<impl Fn(f64) -> Result<()>> {
    static PRESSED: AtomicBool = AtomicBool::new(false);
    ctrlc::set_handler(|| {
        if PRESSED.swap(true, Ordering::Relaxed) {
            std::process::exit(1);
        }
    })?;
    let show = progress(task)?;
    Ok(
        move |share: f64| {
            if PRESSED.load(Ordering::Relaxed) { bail!(Interrupted) } else { show(share) }
        },
    )
}
