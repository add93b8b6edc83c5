//! Physical devices: what each can do, and which one to use.

use std::ffi::CStr;

use anyhow::{Context, Result, bail, ensure};
use ash::{khr, vk};

use super::features::{self, Optional};
use super::format::DEPTH_FORMAT;
use super::instance::{DRIVER_ADVICE, Instance, lists};
use super::queue::{graphics_family, present_queue};
use super::surface::Surface;

/// A GPU, or a driver that stands in for one.
#[derive(Clone, Debug, Default)]
pub struct Adapter {
    /// Its handle.
    pub raw: vk::PhysicalDevice,
    /// Its place in the loader's list.
    pub index: usize,
    /// Its name.
    pub name: String,
    /// The driver's name and version.
    pub driver: String,
    /// Its type, API version and limits.
    pub properties: vk::PhysicalDeviceProperties,
    /// The optional features of Vulkan 1.0 that it has.
    pub features: vk::PhysicalDeviceFeatures,
    /// The later ones.
    pub optional: Optional,
    /// The subgroup operations that its shaders have.
    pub subgroup_operations: vk::SubgroupFeatureFlags,
    /// The stages that have them.
    pub subgroup_stages: vk::ShaderStageFlags,
    /// Whether quad operations reach beyond fragment and compute shaders.
    pub quads_in_all_stages: bool,
    /// The queue family that we draw with, through its first queue.
    pub queue_family: u32,
    /// The family and the index of the queue that we present with, if there is a window.
    pub present_queue: Option<(u32, u32)>,
    /// How many bits of that family's timestamps count. 0 means that it has none.
    pub timestamp_bits: u32,
    /// Whether it is layered over another API, as MoltenVK is.
    pub portability_subset: bool,
    /// Why we cannot use it.
    pub problem: Option<String>,
}

impl Adapter {
    /// Lists all devices. With a `surface`, one that cannot present to it has a `problem`.
    pub fn list(instance: &Instance, surface: Option<&Surface>) -> Result<Vec<Self>> {
        let foreign = surface.is_some_and(|surface| !std::ptr::eq(&*surface.instance, instance));
        ensure!(!foreign, "the surface belongs to another instance");
        // SAFETY: a query with no preconditions.
        let handles = unsafe { instance.raw.enumerate_physical_devices() }
            .with_context(|| format!("no Vulkan device was found. {DRIVER_ADVICE}"))?;
        let describe = |(index, raw)| Self::describe(&instance.raw, index, raw, surface);
        handles.into_iter().enumerate().map(describe).collect()
    }

    fn describe(
        instance: &ash::Instance,
        index: usize,
        raw: vk::PhysicalDevice,
        surface: Option<&Surface>,
    ) -> Result<Self> {
        // SAFETY: `raw` came from this instance.
        let (properties, features, families, depth, extensions) = unsafe {
            (
                instance.get_physical_device_properties(raw),
                instance.get_physical_device_features(raw),
                instance.get_physical_device_queue_family_properties(raw),
                instance
                    .get_physical_device_format_properties(raw, DEPTH_FORMAT)
                    .optimal_tiling_features,
                instance.enumerate_device_extension_properties(raw)?,
            )
        };
        // An old device does not know the newer queries, or the structs chained to them.
        let mut driver = vk::PhysicalDeviceDriverProperties::default();
        let mut subgroups = vk::PhysicalDeviceSubgroupProperties::default();
        let version = properties.api_version;
        let optional = if version >= vk::API_VERSION_1_2 {
            let chain = vk::PhysicalDeviceProperties2::default();
            let mut chain = chain.push_next(&mut driver).push_next(&mut subgroups);
            // SAFETY: Vulkan 1.2 knows these, and the instance has at least that version.
            unsafe {
                instance.get_physical_device_properties2(raw, &mut chain);
                features::query(instance, raw, version, &extensions)
            }
        } else {
            Err(format!("it has Vulkan 1.{}", vk::api_version_minor(version)))
        };
        let can_present = |family: u32| {
            lists(&extensions, khr::swapchain::NAME)
                && surface.is_some_and(|surface| surface.is_supported(raw, family))
        };
        let family = graphics_family(&families, can_present);
        let text = |name: Result<&CStr, _>| name.unwrap_or_default().to_string_lossy().into_owned();
        let mut adapter = Self {
            raw,
            index,
            name: text(properties.device_name_as_c_str()),
            driver: [driver.driver_name_as_c_str(), driver.driver_info_as_c_str()]
                .map(text)
                .join(" "),
            properties,
            features,
            optional: optional.clone().unwrap_or_default(),
            subgroup_operations: subgroups.supported_operations,
            subgroup_stages: subgroups.supported_stages,
            quads_in_all_stages: subgroups.quad_operations_in_all_stages == vk::TRUE,
            queue_family: family.unwrap_or(0),
            present_queue: family.and_then(|family| present_queue(&families, family, can_present)),
            timestamp_bits: family
                .map_or(0, |family| families[family as usize].timestamp_valid_bits),
            portability_subset: lists(&extensions, khr::portability_subset::NAME),
            problem: None,
        };
        if let Err(lack) = optional {
            adapter.problem = Some(format!(
                "{lack}, and we need 1.3, or 1.2 with three of its extensions. Update the driver: \
                 MoltenVK 1.3 will do on a Mac, and Mesa 24.3 on a Raspberry Pi 4 or 5"
            ));
        } else if family.is_none() {
            adapter.problem = Some("it has no graphics queue".into());
        } else if surface.is_some() && adapter.present_queue.is_none() {
            adapter.problem = Some("it cannot present to this window".into());
        } else if !depth.contains(vk::FormatFeatureFlags::DEPTH_STENCIL_ATTACHMENT) {
            adapter.problem = Some("it has no 32-bit depth buffer".into());
        }
        Ok(adapter)
    }

    /// Its Vulkan version, such as "1.3".
    pub fn api_version(&self) -> String {
        let version = self.properties.api_version;
        format!("{}.{}", vk::api_version_major(version), vk::api_version_minor(version))
    }

    /// Whether it has Vulkan 1.3, and so needs no extensions in its place.
    pub fn has_1_3(&self) -> bool {
        self.properties.api_version >= vk::API_VERSION_1_3
    }

    /// Its type in one word.
    pub fn kind(&self) -> &'static str {
        match self.properties.device_type {
            vk::PhysicalDeviceType::DISCRETE_GPU => "discrete",
            vk::PhysicalDeviceType::INTEGRATED_GPU => "integrated",
            vk::PhysicalDeviceType::VIRTUAL_GPU => "virtual",
            vk::PhysicalDeviceType::CPU => "cpu",
            _ => "other",
        }
    }

    /// Whether it is a driver that runs on the CPU.
    pub fn is_cpu(&self) -> bool {
        self.properties.device_type == vk::PhysicalDeviceType::CPU
    }
}

/// Picks the strongest usable device among those that `wanted` names, by index or by part of the
/// name, or among all.
pub fn choose<'a>(adapters: &'a [Adapter], wanted: Option<&str>) -> Result<&'a Adapter> {
    let matches = |adapter: &&Adapter| match wanted.map(|text| (text, text.parse::<usize>())) {
        None => true,
        Some((_, Ok(index))) if index < adapters.len() => adapter.index == index,
        // "4090" is part of a name, but "7" is an index out of range.
        Some((text, Ok(_))) => adapter.name.split(' ').any(|word| word == text),
        Some((text, Err(_))) => adapter.name.to_lowercase().contains(&text.to_lowercase()),
    };
    let rank = |adapter: &&Adapter| {
        let order = ["discrete", "integrated", "virtual", "other", "cpu"];
        // A Mac may list its GPU under two drivers, of which only one has timestamps.
        (order.iter().position(|&kind| kind == adapter.kind()), adapter.timestamp_bits == 0)
    };
    let usable = adapters.iter().filter(matches).filter(|adapter| adapter.problem.is_none());
    if let Some(adapter) = usable.min_by_key(rank) {
        return Ok(adapter);
    }
    let line = |adapter: &Adapter| {
        let state = adapter.problem.as_deref().unwrap_or("usable");
        format!("\n  {}: {}: {state}", adapter.index, adapter.name)
    };
    let list: String = adapters.iter().map(line).collect();
    match wanted {
        Some(wanted) => bail!("no usable device matches `{wanted}`. Choose among:{list}"),
        None => bail!("no usable Vulkan device was found. {DRIVER_ADVICE}{list}"),
    }
}

/// What to tell the user about the `chosen` device: that it is a CPU driver, and why no GPU would
/// do; or that it is not the one that would be chosen `without_window`.
pub(super) fn remarks(
    adapters: &[Adapter],
    chosen: &Adapter,
    without_window: &Adapter,
) -> Vec<String> {
    let mut lines = Vec::new();
    if chosen.is_cpu() {
        let passed_over = |adapter: &Adapter| {
            Some(format!("{} was passed over: {}", adapter.name, adapter.problem.as_ref()?))
        };
        lines.push(format!("drawing on the CPU, with {}", chosen.name));
        lines.extend(adapters.iter().filter_map(passed_over));
    }
    if without_window.index != chosen.index {
        lines.push(format!(
            "the window and its times use {}, since {} cannot present to it. `bench` uses the \
             latter, unless it is given --device {}",
            chosen.name, without_window.name, chosen.index
        ));
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;
    use vk::PhysicalDeviceType as Type;

    fn machine() -> Vec<Adapter> {
        let devices = [
            ("llvmpipe (LLVM 15.0.7)", Type::CPU, None),
            ("Old GeForce", Type::DISCRETE_GPU, Some("too old")),
            ("Intel UHD 620", Type::INTEGRATED_GPU, None),
            ("GeForce RTX 4090", Type::DISCRETE_GPU, None),
        ];
        let adapter =
            |(index, (name, device_type, problem)): (usize, (&str, Type, Option<&str>))| Adapter {
                index,
                name: name.into(),
                properties: vk::PhysicalDeviceProperties { device_type, ..Default::default() },
                problem: problem.map(String::from),
                ..Default::default()
            };
        devices.into_iter().enumerate().map(adapter).collect()
    }

    #[test]
    fn the_strongest_usable_device_wins() {
        let all = machine();
        for (count, best) in [(4, 3), (3, 2), (2, 0)] {
            assert_eq!(choose(&all[..count], None).unwrap().index, best);
        }
        assert!(choose(&[], None).is_err());
    }

    #[test]
    fn timestamps_decide_only_between_equals() {
        let mut all = machine();
        all[2].timestamp_bits = 64;
        assert_eq!(choose(&all, None).unwrap().index, 3);
        all.push(Adapter { index: 4, timestamp_bits: 64, ..all[3].clone() });
        assert_eq!(choose(&all, None).unwrap().index, 4);
    }

    #[test]
    fn the_user_hears_when_the_window_cannot_use_the_best_device() {
        let (headless, mut windowed) = (machine(), machine());
        let best = choose(&headless, None).unwrap();
        assert!(remarks(&windowed, choose(&windowed, None).unwrap(), best).is_empty());
        windowed[3].problem = Some("it cannot present to this window".into());
        let lines = remarks(&windowed, choose(&windowed, None).unwrap(), best);
        assert!(lines[0].contains("use Intel UHD 620, since GeForce RTX 4090"), "{lines:?}");
        assert!(lines[0].ends_with("--device 2"));
    }

    #[test]
    fn a_device_is_named_by_index_or_name() {
        let all = machine();
        for (wanted, index) in [("0", 0), ("INTEL", 2), ("geforce", 3), ("4090", 3)] {
            assert_eq!(choose(&all, Some(wanted)).unwrap().index, index);
        }
        assert!(choose(&all, Some("7")).is_err());
        assert!(choose(&all, Some("1")).unwrap_err().to_string().contains("too old"));
    }
}
