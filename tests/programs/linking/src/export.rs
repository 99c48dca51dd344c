//! What a C or JavaScript host calls.

use std::ffi::{CString, c_char};

#[expect(unsafe_code, reason = "a host finds the function by name")]
#[unsafe(no_mangle)]
extern "C" fn linking_report() -> *const c_char {
    CString::new(crate::game::report()).expect("the report has no NUL").into_raw()
}
