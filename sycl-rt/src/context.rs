//! Contexts. Every device can reach every buffer, so they only scope queries and error handlers.

use crate::device::{self, Device, PerDevice};
use crate::error::{Result, failure, warn};
use crate::shared::{Callback, Shared};
use offload_rt::sync::lock;
use std::sync::{Arc, Mutex, OnceLock};

pub struct Context {
    /// At least one, all of one platform.
    pub devices: Vec<&'static Device>,
    pub handler: Option<Callback>,
    pub is_default: bool,
    /// Shows, to what is kept for the context elsewhere, whether it still exists.
    pub lifetime: Arc<()>,
    /// Called when it is destroyed.
    deleters: Mutex<Vec<Callback>>,
}

impl Context {
    pub fn new(members: &[&'static Device], handler: Option<Callback>) -> Result<Self> {
        let first = members.first().ok_or_else(|| failure!(Invalid, "a context needs a device"))?;
        let mut devices = Vec::new();
        for member in members {
            if !member.shares_platform_with(first) {
                return Err(failure!(
                    Invalid,
                    "a context's devices must be of one platform, and {} and {} are not",
                    first.offload,
                    member.offload
                ));
            }
            if !devices.contains(member) {
                devices.push(*member);
            }
        }
        Ok(Self::of(devices, handler, false))
    }

    fn of(devices: Vec<&'static Device>, handler: Option<Callback>, is_default: bool) -> Self {
        Self { devices, handler, is_default, lifetime: Arc::default(), deleters: Mutex::default() }
    }

    pub fn on_destruction(&self, deleter: Callback) {
        lock(&self.deleters).push(deleter);
    }

    /// The context of every queue on this device's platform that was not given another.
    pub fn default_for(device: &'static Device) -> &'static Shared<Self> {
        /// By the index of each platform's first device.
        static DEFAULTS: PerDevice<Shared<Context>> = [const { OnceLock::new() }; _];
        let all = device::all().unwrap_or_default().iter().copied();
        let mut members = all.filter(|other| device.shares_platform_with(other));
        let first = members.next().unwrap_or(device);
        DEFAULTS[first.index].get_or_init(|| {
            let devices = [first].into_iter().chain(members).collect();
            Shared::new(Self::of(devices, None, true))
        })
    }

    /// `given`, which must hold `device`, or else the device's default context.
    pub fn given_or_default(
        given: Option<Shared<Self>>,
        device: &'static Device,
    ) -> Result<Shared<Self>> {
        let context = given.unwrap_or_else(|| Self::default_for(device).clone());
        context.check_member(device).map(|()| context)
    }

    pub fn check_member(&self, device: &Device) -> Result<()> {
        if !self.devices.iter().any(|member| device.is_within(member)) {
            let has_part = self.devices.iter().any(|member| member.offload == device.offload);
            let hint = if has_part { ", which are other sub-devices of it" } else { "" };
            return Err(failure!(
                Invalid,
                "{} is not one of the context's devices{hint}",
                device.offload
            ));
        }
        Ok(())
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        for deleter in std::mem::take(&mut *lock(&self.deleters)) {
            // SAFETY: a deleter does not look at its argument.
            if let Some(thrown) = unsafe { deleter.call(&()) } {
                warn(format_args!("a context's deleter threw: {}", thrown.what()));
            }
        }
    }
}
