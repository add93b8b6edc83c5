//! The GPUs that can be inspected without owning one. Mesa's drm-shim libraries stand in for the
//! kernel, so that Mesa's real drivers open a device that compiles and runs nothing.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::scene::parse;

/// A GPU, and how to start its driver.
#[derive(Debug)]
pub struct Gpu {
    /// What `--gpu` calls it.
    pub name: &'static str,
    /// What people call it.
    pub title: &'static str,
    /// Whether its owners run Mesa, and not a compiler of its maker's.
    pub ships_mesa: bool,
    driver: &'static str,
    shim: &'static str,
    variables: &'static [(&'static str, &'static str)],
}

/// All that `scripts/setup --gpus` provides for.
#[rustfmt::skip]
pub static GPUS: [Gpu; 5] = [
    // Without `nonggc`, some 200 instructions that cull triangles count as the vertex shader's.
    Gpu { name: "steam-deck", title: "Steam Deck (AMD RDNA 2)", ships_mesa: true, driver: "radeon", shim: "amdgpu",
        variables: &[("AMDGPU_GPU_ID", "vangogh"), ("RADV_DEBUG", "nonggc")] },
    Gpu { name: "adreno-618", title: "Qualcomm Adreno 618", ships_mesa: false, driver: "freedreno", shim: "freedreno",
        variables: &[("FD_GPU_ID", "618")] },
    Gpu { name: "adreno-740", title: "Qualcomm Adreno 740", ships_mesa: false, driver: "freedreno", shim: "freedreno",
        variables: &[("FD_GPU_ID", "740")] },
    Gpu { name: "apple-m1", title: "Apple M1", ships_mesa: false, driver: "asahi", shim: "asahi",
        variables: &[] },
    Gpu { name: "geforce-ampere", title: "NVIDIA GeForce (Ampere)", ships_mesa: false, driver: "nouveau", shim: "nouveau",
        variables: &[("NOUVEAU_CHIPSET", "172")] },
];

impl Gpu {
    /// The GPU with this name, or all of them for `all`.
    pub fn named(name: &str) -> Result<Vec<&'static Self>> {
        let found: Vec<&Self> = GPUS
            .iter()
            .filter(|gpu| parse::is_name(name, gpu.name) || parse::is_name(name, "all"))
            .collect();
        let known = GPUS.each_ref().map(|gpu| gpu.name).join(", ");
        ensure!(!found.is_empty(), "unknown GPU `{name}`: choose from {known}, or all");
        Ok(found)
    }

    /// Where `scripts/setup --gpus` has put the drivers, or an error that says how to get them.
    pub fn drivers_folder() -> Result<PathBuf> {
        ensure!(
            cfg!(target_os = "linux"),
            "--gpu runs Mesa's drivers, which need Linux: use WSL or a container. Without --gpu, `inspect` asks your own GPU"
        );
        let cache = std::env::var_os("XDG_CACHE_HOME")
            .filter(|folder| !folder.is_empty())
            .map(PathBuf::from);
        let cache = cache
            .or_else(|| Some(std::env::home_dir()?.join(".cache")))
            .context("there is no home folder")?;
        let folder = cache.join("shadelab/gpus");
        ensure!(
            folder.join("ld.so").exists(),
            "the drivers for --gpu are not in {}: run `scripts/setup --gpus` in shadelab's source folder",
            folder.display()
        );
        Ok(folder)
    }

    /// A command that runs `program` with this GPU as its only device.
    pub fn command(&self, program: &Path) -> Result<Command> {
        let folder = Self::drivers_folder()?;
        // The drivers may need a newer C library than the system's, so they bring their own linker.
        let mut command = Command::new(folder.join("ld.so"));
        command.arg("--library-path").arg(folder.join("lib"));
        command.arg("--preload").arg(format!("lib{}_noop_drm_shim.so", self.shim)).arg(program);
        command
            .env("VK_DRIVER_FILES", folder.join(format!("icd.d/{}_icd.json", self.driver)))
            .env("VK_LAYER_PATH", folder.join("explicit_layer.d"))
            .env("DRIRC_CONFIGDIR", folder.join("drirc.d"))
            .env("VK_LOADER_LAYERS_DISABLE", "~implicit~")
            .env("MESA_SHADER_CACHE_DISABLE", "true")
            .envs(self.variables.iter().copied());
        Ok(command)
    }
}
