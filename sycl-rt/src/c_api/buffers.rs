//! Buffers and accessors.

use super::{Status, status, write_result};
use crate::buffer::{Access, Buffer, BufferSource, HostAccessor, View, new_handle};
use crate::command::Command;
use crate::shared::{Borrowed, CallbackFn, Shared};
use std::ffi::c_int;
use std::mem::MaybeUninit;

#[unsafe(no_mangle)]
extern "C" fn olsycl_buffer_create(
    source: &BufferSource,
    out: &mut MaybeUninit<Shared<Buffer>>,
) -> Status {
    write_result(out, || Ok(Shared::new(Buffer::new(source))))
}

#[unsafe(no_mangle)]
extern "C" fn olsycl_buffer_create_part(
    parent: Borrowed<Buffer>,
    offset: usize,
    bytes: usize,
    out: &mut MaybeUninit<Shared<Buffer>>,
) -> Status {
    write_result(out, || Buffer::part_of(&parent, offset, bytes).map(Shared::new))
}

#[unsafe(no_mangle)]
extern "C" fn olsycl_buffer_align(buffer: Borrowed<Buffer>, align: usize) {
    buffer.align_to(align);
}

#[unsafe(no_mangle)]
extern "C" fn olsycl_buffer_is_part(buffer: Borrowed<Buffer>) -> c_int {
    buffer.is_part().into()
}

#[unsafe(no_mangle)]
extern "C" fn olsycl_buffer_set_final_data(
    buffer: Borrowed<Buffer>,
    writer: Option<Borrowed<CallbackFn>>,
) {
    buffer.set_final_data(writer.as_ref().map(Borrowed::retain));
}

#[unsafe(no_mangle)]
extern "C" fn olsycl_buffer_set_write_back(buffer: Borrowed<Buffer>, enabled: c_int) {
    buffer.set_write_back(enabled != 0);
}

#[unsafe(no_mangle)]
extern "C" fn olsycl_buffer_lease(
    buffer: Borrowed<Buffer>,
    access: Access,
    data: &mut usize,
    out: &mut MaybeUninit<Shared<HostAccessor>>,
) -> Status {
    write_result(out, || {
        let lease = HostAccessor::new(buffer.retain(), access)?;
        *data = lease.address();
        Ok(Shared::new(lease))
    })
}

#[unsafe(no_mangle)]
extern "C" fn olsycl_accessor_create(
    buffer: Borrowed<Buffer>,
    command: Option<&mut Command>,
    access: Access,
    out: &mut u64,
) -> Status {
    *out = new_handle(&buffer, access, command.is_none());
    status(|| {
        if let Some(command) = command {
            buffer.check_start(access)?;
            command.require(&buffer, access);
        }
        Ok(())
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olsycl_accessor_host_data(accessor: u64) -> usize {
    // SAFETY: a host task is a held command, and only those use an accessor on the host.
    unsafe { View::of(accessor) }.map_or(0, View::host_address)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olsycl_command_require(
    command: &mut Command,
    accessor: u64,
    access: Access,
) -> Status {
    // SAFETY: SYCL has a buffer outlive the use of its accessors.
    let buffer = unsafe { View::of(accessor).and_then(|view| view.buffer()) };
    status(|| {
        if let Some(buffer) = buffer {
            buffer.check_start(access)?;
            command.require(&buffer, access);
        }
        Ok(())
    })
}
