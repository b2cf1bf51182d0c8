//! Divides the CPU device, or a part of it, into sub-devices.

use crate::device::Device;
use crate::error::{Result, failure};
use offload_rt::{AffinityDomain, CpuPart, DeviceKind};

/// The numbers of `sycl::info::partition_property`.
const EQUALLY: u64 = 1;
const BY_COUNTS: u64 = 2;
const BY_DOMAIN: u64 = 3;
/// That of `partition_affinity_domain::next_partitionable`. The others count from 1.
const NEXT_DOMAIN: usize = 6;

/// Each domain that divides `device`, by its number, with the sizes of the parts.
pub fn domains(device: &Device) -> impl Iterator<Item = (usize, Vec<usize>)> {
    let all = AffinityDomain::ALL.into_iter().filter(|_| is_divisible(device));
    let sizes = all.map(|domain| (domain as usize + 1, CpuPart::sizes_by(domain, device.units())));
    sizes.filter(|(_, sizes)| sizes.len() > 1)
}

fn is_divisible(device: &Device) -> bool {
    device.offload.info().kind == DeviceKind::Cpu && device.units().len() > 1
}

/// `values` are the count, the counts or the domain that `property` takes.
pub fn divide(
    device: &'static Device,
    property: u64,
    values: &[usize],
) -> Result<Vec<&'static Device>> {
    if !is_divisible(device) {
        return Err(failure!(
            FeatureNotSupported,
            "only a CPU device with several compute units can be divided into sub-devices"
        ));
    }
    let units = device.units();
    let too_many =
        || failure!(Invalid, "sub-devices need from 1 to {} compute units in all", units.len());
    let (domain, sizes) = match (property, values) {
        (EQUALLY, &[size]) if (1..=units.len()).contains(&size) => (0, vec![size; units.len() / size]),
        (BY_COUNTS, sizes) if sizes.iter().fold(0usize, |sum, size| sum.saturating_add(*size)) <= units.len() => (0, sizes.to_vec()),
        (BY_DOMAIN, &[wanted]) => domains(device)
            .find(|(domain, _)| wanted == *domain || wanted == NEXT_DOMAIN)
            .ok_or_else(|| {
                failure!(
                    FeatureNotSupported,
                    "that affinity domain does not divide the device; see partition_affinity_domains"
                )
            })?,
        _ => return Err(too_many()),
    };
    let mut end = units.start;
    let next = |size: usize| {
        end += size;
        device.sub_device(end - size..end, [property, domain as u64])
    };
    Ok(sizes.into_iter().filter(|size| *size > 0).map(next).collect())
}
