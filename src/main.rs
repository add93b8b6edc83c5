//! The `shadelab` program: parse the flags, call the library, print.

mod cli;

fn main() -> std::process::ExitCode {
    keep_freed_pages();
    cli::main()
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
