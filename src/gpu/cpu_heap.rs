//! A CPU driver's working memory is our heap, and it frees all of it after each pass. Unless the
//! C library keeps that much in hand, every pass pays the system for the same pages again.

/// Has glibc keep 64 MiB of freed memory. Other C libraries have no such setting.
pub(super) fn keep_freed_pages() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it only changes a setting, under the heap's own lock.
    unsafe {
        libc::mallopt(libc::M_TOP_PAD, 64 << 20);
    }
}
