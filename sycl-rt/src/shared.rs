//! Objects that C++ and Rust own together, including the program's callbacks and exceptions.
//!
//! Each starts with a reference count and a destructor, so either side can copy or drop one without
//! calling the other.

use std::ffi::{CStr, c_char, c_void};
use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::ops::Deref;
use std::ptr::NonNull;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{AcqRel, Relaxed};

/// `olsycl_object`.
#[repr(C)]
struct ObjectHeader {
    count: AtomicUsize,
    destroy: unsafe extern "C" fn(*mut ObjectHeader),
}

#[repr(C)]
struct Object<T> {
    header: ObjectHeader,
    value: T,
}

/// A counted reference to an object whose header is followed by a `T`. It is `Shared<()>` where the
/// runtime does not know the type.
#[repr(transparent)]
pub struct Shared<T>(NonNull<Object<T>>, PhantomData<T>);

// SAFETY: as for `Arc`. SYCL lets the runtime call and destroy the program's objects on any thread.
unsafe impl<T: Send + Sync> Send for Shared<T> {}
// SAFETY: likewise.
unsafe impl<T: Send + Sync> Sync for Shared<T> {}

impl<T> Shared<T> {
    pub fn new(value: T) -> Self {
        unsafe extern "C" fn destroy<T>(header: *mut ObjectHeader) {
            if !offload_rt::is_forked() {
                // SAFETY: `new` boxed it, and its last count is gone.
                drop(unsafe { Box::from_raw(header.cast::<Object<T>>()) });
            }
        }
        let header = ObjectHeader { count: AtomicUsize::new(1), destroy: destroy::<T> };
        Self(NonNull::from(Box::leak(Box::new(Object { header, value }))), PhantomData)
    }

    /// The object's address, which identifies it while it lives.
    pub fn address(&self) -> usize {
        self.0.as_ptr() as usize
    }

    /// The address of the code that destroys it.
    pub fn destructor(&self) -> usize {
        self.object().header.destroy as usize
    }

    pub fn as_borrowed(&self) -> Borrowed<'_, T> {
        Borrowed::new(self.0)
    }

    /// The same reference without its type, for a holder that only keeps the object alive.
    pub fn erase(self) -> Shared<()>
    where
        T: Send + Sync + 'static,
    {
        // Every object starts with the header, whose `destroy` knows the real type.
        Shared(ManuallyDrop::new(self).0.cast(), PhantomData)
    }

    fn object(&self) -> &Object<T> {
        // SAFETY: our count keeps it alive.
        unsafe { self.0.as_ref() }
    }
}

impl<T> Deref for Shared<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.object().value
    }
}

impl<T> Clone for Shared<T> {
    fn clone(&self) -> Self {
        self.object().header.count.fetch_add(1, Relaxed);
        Self(self.0, PhantomData)
    }
}

impl<T> PartialEq for Shared<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> Drop for Shared<T> {
    fn drop(&mut self) {
        if self.object().header.count.fetch_sub(1, AcqRel) == 1 {
            let destroy = self.object().header.destroy;
            // SAFETY: that was the last count.
            unsafe { destroy(self.0.as_ptr().cast()) }
        }
    }
}

/// A reference that crosses the C interface without changing the count.
#[repr(transparent)]
pub struct Borrowed<'a, T>(ManuallyDrop<Shared<T>>, PhantomData<&'a T>);

impl<'a, T> Borrowed<'a, T> {
    fn new(object: NonNull<Object<T>>) -> Self {
        Self(ManuallyDrop::new(Shared(object, PhantomData)), PhantomData)
    }

    /// # Safety
    /// `address` is 0, or that of a `Shared<T>` that outlives the result.
    pub unsafe fn at(address: usize) -> Option<Self> {
        NonNull::new(address as *mut _).map(Self::new)
    }

    /// # Safety
    /// The result is not used after the object has gone.
    pub unsafe fn unbound(self) -> Borrowed<'static, T> {
        Borrowed::new(self.0.0)
    }

    /// The value, for the whole lifetime of the borrow.
    pub fn get(&self) -> &'a T {
        // SAFETY: the owner's reference keeps it alive for `'a`.
        unsafe { &self.0.0.as_ref().value }
    }

    pub fn retain(&self) -> Shared<T> {
        Shared::clone(self)
    }
}

impl<T> Deref for Borrowed<'_, T> {
    type Target = Shared<T>;

    fn deref(&self) -> &Shared<T> {
        &self.0
    }
}

/// What follows the header of an `olsycl_exception`.
#[repr(transparent)]
pub struct Exception(*const c_char);

// SAFETY: the text is never changed.
unsafe impl Send for Exception {}
// SAFETY: likewise.
unsafe impl Sync for Exception {}

impl Exception {
    pub fn what(&self) -> String {
        // SAFETY: it is the result of `what()`, and lives as long as the exception.
        unsafe { CStr::from_ptr(self.0) }.to_string_lossy().into_owned()
    }
}

/// What follows the header of an `olsycl_callback`.
#[repr(transparent)]
pub struct CallbackFn(
    unsafe extern "C" fn(*mut c_void, *const c_void) -> Option<Shared<Exception>>,
);

pub type Callback = Shared<CallbackFn>;

impl Callback {
    /// Calls the program's code, and returns the exception if it threw one.
    ///
    /// # Safety
    /// `argument` is what `runtime_abi.h` says that this callback takes.
    pub unsafe fn call<T>(&self, argument: *const T) -> Option<Shared<Exception>> {
        // SAFETY: as the caller promises.
        unsafe { (self.deref().0)(self.address() as *mut c_void, argument.cast()) }
    }
}
