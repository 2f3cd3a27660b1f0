//! Keeps glibc from holding on to memory that the daemon no longer uses.

/// By default it keeps a heap for each thread, and in each the space of its largest answer.
pub(crate) fn keep_small() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[allow(unsafe_code)]
    // SAFETY: `mallopt` takes plain numbers, and no other thread has been started.
    unsafe {
        libc::mallopt(libc::M_ARENA_MAX, 1);
        libc::mallopt(libc::M_MMAP_THRESHOLD, 256 << 10);
    }
}

/// Returns the free pages in the middle of the heap, of which starting up leaves many.
pub(crate) fn give_back() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[allow(unsafe_code)]
    // SAFETY: `malloc_trim` takes a plain number, and may be called from any thread.
    unsafe {
        libc::malloc_trim(0);
    }
}
