//! The `shadelab` program: parse the flags, call the library, print.

mod cli;

fn main() -> std::process::ExitCode {
    keep_freed_pages();
    let status = cli::main();
    if shadelab::window::has_left_threads_running() {
        exit_at_once(status);
    }
    status.into()
}

/// Ends the process without running the libraries' destructors, which would pull the ground from
/// under a thread that is still compiling. Windows stops such threads first by itself.
fn exit_at_once(status: u8) {
    #[cfg(unix)]
    // SAFETY: all our output has been flushed.
    unsafe {
        libc::_exit(status.into())
    }
    #[cfg(not(unix))]
    std::process::exit(status.into())
}

/// Has glibc keep 64 MiB of freed memory; other C libraries have no such setting. A CPU driver
/// works in our heap and frees all of it after each pass, so every pass would otherwise pay the
/// system for the same pages again.
fn keep_freed_pages() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it only changes a setting, before there is another thread.
    unsafe {
        libc::mallopt(libc::M_TOP_PAD, 64 << 20);
    }
}
