//! Platforms and devices.

use super::Queries;
use crate::model::{Api, CType, Callback, Enum, enumeration, flags, function, handle, variable};

pub fn add(api: &mut Api) {
    api.handles.extend([
        handle("platform", "A back end and its devices."),
        handle("device", "A processor that runs kernels, or the host."),
    ]);
    api.enums.extend([
        enumeration("ol_platform_backend_t", "What drives a platform's devices.")
            .value("UNKNOWN", "None of the others.")
            .value("CUDA", "NVIDIA's driver.")
            .value("AMDGPU", "AMD's driver.")
            .value("LEVEL_ZERO", "Intel's driver. The CPU's platform reports this by default.")
            .value("HOST", "Nothing: the platform holds only the host device."),
        enumeration("ol_platform_info_t", "The properties of a platform.")
            .property("NAME", "char[]", "Its name.")
            .property("VENDOR_NAME", "char[]", "Who makes it.")
            .property("VERSION", "char[]", "Its version.")
            .property("BACKEND", "ol_platform_backend_t", "What drives it."),
        enumeration("ol_device_type_t", "The kinds of device.")
            .value("DEFAULT", "Whichever kind is preferred. No device reports this.")
            .value("ALL", "Any kind. No device reports this.")
            .value("GPU", "A graphics processor.")
            .value("CPU", "The machine's own processors, running kernels.")
            .value("HOST", "The label for ordinary memory in copies. It runs nothing."),
        flags("ol_device_fp_capability_flag_t", "What a floating-point type can do on a device.")
            .value("CORRECTLY_ROUNDED_DIVIDE_SQRT", "Division and square root round correctly.")
            .value("ROUND_TO_NEAREST", "Results can round to the nearest value.")
            .value("ROUND_TO_ZERO", "Results can round towards zero.")
            .value("ROUND_TO_INF", "Results can round towards either infinity.")
            .value("INF_NAN", "There are infinities and NaNs.")
            .value("DENORM", "There are subnormal values.")
            .value("FMA", "A multiplication and an addition can round once.")
            .value("SOFT_FLOAT", "Arithmetic is emulated."),
        device_properties(),
    ]);
    api.aliases.push(variable(
        "uint32_t",
        "ol_device_fp_capability_flags_t",
        "A set of `ol_device_fp_capability_flag_t` bits.",
    ));
    api.callbacks.push(Callback {
        name: "ol_device_iterate_cb_t",
        doc: "What `olIterateDevices` calls. It returns whether to go on.",
        returns: CType("bool"),
        params: vec![
            variable("ol_device_handle_t", "Device", "The next device."),
            variable("void *", "UserData", "What `olIterateDevices` was given."),
        ],
    });
    api.functions.push(
        function("olIterateDevices", "Calls a function for each device.")
            .detail("GPUs come first, then the CPU, then the host device.")
            .param("ol_device_iterate_cb_t", "Callback", "The function. It may call this API.")
            .optional("void *", "UserData", "Passed to `Callback`."),
    );
    let platform = Queries {
        names: ["olGetPlatformInfo", "olGetPlatformInfoSize"],
        object: ["ol_platform_handle_t", "Platform", "The platform."],
        properties: "ol_platform_info_t",
    };
    let device = Queries {
        names: ["olGetDeviceInfo", "olGetDeviceInfoSize"],
        object: ["ol_device_handle_t", "Device", "The device."],
        properties: "ol_device_info_t",
    };
    api.functions.extend(platform.functions().into_iter().chain(device.functions()));
}

fn device_properties() -> Enum {
    const FP: &str = "ol_device_fp_capability_flags_t";
    enumeration("ol_device_info_t", "The properties of a device.")
        .property("TYPE", "ol_device_type_t", "Its kind.")
        .property("PLATFORM", "ol_platform_handle_t", "Its platform.")
        .property("NAME", "char[]", "Its name.")
        .property("PRODUCT_NAME", "char[]", "The name that it is sold under.")
        .property("UID", "char[]", "A name that no other device in the machine has.")
        .property("VENDOR", "char[]", "Who makes it.")
        .property("DRIVER_VERSION", "char[]", "The version of its driver.")
        .property("MAX_WORK_GROUP_SIZE", "uint32_t", "The most work-items in a group.")
        .property(
            "MAX_WORK_GROUP_SIZE_PER_DIMENSION",
            "ol_dimensions_t",
            "A group's largest sides.",
        )
        .property("MAX_WORK_SIZE", "uint32_t", "The most work-items in a launch, saturated.")
        .property("MAX_WORK_SIZE_PER_DIMENSION", "ol_dimensions_t", "A launch's largest sides.")
        .property("VENDOR_ID", "uint32_t", "Its maker's PCI number.")
        .property("NUM_COMPUTE_UNITS", "uint32_t", "Its multiprocessors or threads.")
        .property("MAX_CLOCK_FREQUENCY", "uint32_t", "Its top clock in MHz, or 0 if unknown.")
        .property("MEMORY_CLOCK_RATE", "uint32_t", "Its memory's clock in MHz, or 0 if unknown.")
        .property("ADDRESS_BITS", "uint32_t", "The width of its pointers.")
        .property("MAX_MEM_ALLOC_SIZE", "uint64_t", "The most bytes in one allocation.")
        .property("GLOBAL_MEM_SIZE", "uint64_t", "The bytes of memory that it has.")
        .property("WORK_GROUP_LOCAL_MEM_SIZE", "uint64_t", "The bytes that a group can share.")
        .property("SINGLE_FP_CONFIG", FP, "What 32-bit floating point can do.")
        .property("DOUBLE_FP_CONFIG", FP, "What 64-bit floating point can do.")
        .property("HALF_FP_CONFIG", FP, "What 16-bit floating point can do.")
        .property("NATIVE_VECTOR_WIDTH_CHAR", "uint32_t", "The 8-bit integers in a register.")
        .property("NATIVE_VECTOR_WIDTH_SHORT", "uint32_t", "The 16-bit integers in a register.")
        .property("NATIVE_VECTOR_WIDTH_INT", "uint32_t", "The 32-bit integers in a register.")
        .property("NATIVE_VECTOR_WIDTH_LONG", "uint32_t", "The 64-bit integers in a register.")
        .property("NATIVE_VECTOR_WIDTH_FLOAT", "uint32_t", "The 32-bit floats in a register.")
        .property("NATIVE_VECTOR_WIDTH_DOUBLE", "uint32_t", "The 64-bit floats in a register.")
        .property("NATIVE_VECTOR_WIDTH_HALF", "uint32_t", "The 16-bit floats in a register.")
}
