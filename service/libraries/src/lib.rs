//! Debian's FFmpeg and Tesseract bring in 150 libraries, which every command and gateway would load for nothing.
//!
//! [`on_demand!`] defines each C function as a jump through a pointer, so the bindings stay as they are and the linker
//! drops the library. A function that is left out is still linked, and only brings the cost back.

use std::sync::atomic::{AtomicPtr, Ordering};

use libloading::Library;
use model::{Code, Result};

/// Where a function's jump goes.
#[repr(transparent)]
pub struct Target(AtomicPtr<()>);

impl Target {
    pub const fn unloaded() -> Self {
        extern "C" fn too_early() {
            panic!("a C function was called before its library was loaded");
        }
        Self(AtomicPtr::new(too_early as *mut ()))
    }
}

/// Asking again does no harm.
pub fn load(file: &str, functions: &[(&str, &Target)]) -> Result<()> {
    // SAFETY: these libraries' initialisers may run on any thread.
    let library = unsafe { Library::new(file) }.map_err(|cause| {
        Code::Disabled
            .error(format!("The library {file} can't be loaded: {cause}."))
            .remedy(format!("Tell the user to install the package {}.", file.replace(".so.", "")))
    })?;
    for (name, target) in functions {
        // SAFETY: only the address is taken. What this version of the library lacks, its bindings lack too.
        if let Ok(address) = unsafe { library.get::<*mut ()>(name.as_bytes()) } {
            target.0.store(*address, Ordering::SeqCst);
        }
    }
    std::mem::forget(library);
    Ok(())
}

/// Defines `load_libraries()`, which must succeed before any of the functions is called. Only x86-64 has the jumps;
/// elsewhere the libraries are linked as usual.
#[macro_export]
macro_rules! on_demand {
    ($($file:expr => [$($function:ident)+]),+ $(,)?) => {
        #[allow(non_upper_case_globals)]
        mod targets {
            $($(pub static $function: $crate::Target = $crate::Target::unloaded();)+)+
        }

        // Hidden, or the libraries' calls to each other would come here.
        $($(
            #[cfg(target_arch = "x86_64")]
            std::arch::global_asm!(
                concat!(".globl ", stringify!($function)),
                concat!(".hidden ", stringify!($function)),
                concat!(stringify!($function), ": jmp qword ptr [rip + {}]"),
                sym targets::$function,
            );
        )+)+

        fn load_libraries() -> model::Result<()> {
            $($crate::load(&$file, &[$((stringify!($function), &targets::$function)),+])?;)+
            Ok(())
        }
    };
}
