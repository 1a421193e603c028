fn main() -> std::process::ExitCode {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    if cfg!(target_feature = "crt-static") {
        look_users_up_in_files_only();
    }
    okstra::main()
}

/// Without `HOME`, the home folder comes from the user database. For a user whom `/etc/passwd` lacks, glibc then loads
/// the system's plug-ins, and those crash a binary that has a glibc of its own.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[allow(unsafe_code)]
fn look_users_up_in_files_only() {
    use std::ffi::{c_char, c_int};

    unsafe extern "C" {
        fn __nss_configure_lookup(database: *const c_char, services: *const c_char) -> c_int;
    }
    // SAFETY: this is the signature in <nss.h>, both texts are static, and no other thread runs yet.
    unsafe { __nss_configure_lookup(c"passwd".as_ptr(), c"files".as_ptr()) };
}
