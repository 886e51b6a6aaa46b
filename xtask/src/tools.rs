//! The programs and drivers that tests and benchmarks need, and getting them.
//!
//! Debian's validator and Vulkan driver are too old to judge all that texelc emits. So where `micromamba` is on the
//! path, current ones come from conda-forge into a folder under `target/`.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, bail};

use crate::{capture, repository, run, target_folder};

pub struct Need {
    what: &'static str,
    debian: &'static str,
    conda: Option<&'static str>,
    is_present: fn() -> bool,
}

const OPENCL_LOADER: Need = Need {
    what: "the OpenCL loader",
    debian: "ocl-icd-libopencl1",
    conda: None,
    is_present: || has_library("libOpenCL.so.1"),
};
const POCL: Need =
    Need { what: "the PoCL driver", debian: "pocl-opencl-icd", conda: None, is_present: || has_library("libpocl.so") };
const VULKAN_LOADER: Need =
    Need { what: "the Vulkan loader", debian: "libvulkan1", conda: None, is_present: || has_library("libvulkan.so.1") };
const VALIDATION_LAYER: Need = Need {
    what: "Vulkan's validation layer",
    debian: "vulkan-validationlayers",
    conda: None,
    is_present: || has_library("libVkLayer_khronos_validation.so"),
};
const LAVAPIPE: Need = Need {
    what: "Mesa's lavapipe driver",
    debian: "mesa-vulkan-drivers",
    conda: Some("mesa-lavapipe"),
    is_present: || has_library("libvulkan_lvp.so"),
};
const EGL: Need = Need {
    what: "EGL with Mesa's driver",
    debian: "libegl1",
    conda: None,
    is_present: || has_library("libEGL.so.1") && has_library("libEGL_mesa.so"),
};
const OPENGL: Need = Need {
    what: "Mesa's OpenGL drivers",
    debian: "libgl1-mesa-dri",
    conda: None,
    is_present: || {
        has_library("libgallium")
            || Path::new(&format!("/usr/lib/{}-linux-gnu/dri/swrast_dri.so", env::consts::ARCH)).exists()
    },
};
const SPIRV_TOOLS: Need = Need {
    what: "spirv-val",
    debian: "spirv-tools",
    conda: Some("spirv-tools"),
    is_present: || has_program("spirv-val"),
};
const GLSLC: Need =
    Need { what: "glslc", debian: "glslc", conda: Some("shaderc"), is_present: || has_program("glslc") };

const OPENCL_HEADERS: Need = Need {
    what: "OpenCL's headers",
    debian: "ocl-icd-opencl-dev",
    conda: None,
    is_present: || Path::new("/usr/include/CL/cl_layer.h").exists() && has_library("libOpenCL.so "),
};
const CLINFO: Need = Need { what: "clinfo", debian: "clinfo", conda: None, is_present: || has_program("clinfo") };
const CMAKE: Need = Need { what: "CMake", debian: "cmake", conda: None, is_present: || has_program("cmake") };
const MAKE: Need = Need { what: "Make", debian: "make", conda: None, is_present: || has_program("make") };
const NINJA: Need = Need { what: "Ninja", debian: "ninja-build", conda: None, is_present: || has_program("ninja") };
const PIP: Need = Need {
    what: "Python's pip",
    debian: "python3-pip",
    conda: None,
    is_present: || capture(Command::new("python3").args(["-m", "pip", "--version"])).is_ok(),
};
const SHELLCHECK: Need =
    Need { what: "ShellCheck", debian: "shellcheck", conda: None, is_present: || has_program("shellcheck") };

/// All that one command needs.
pub struct Needs {
    system: &'static [Need],
    /// Names and versions on PyPI.
    python: &'static [(&'static str, &'static str)],
}

pub const FOR_TESTS: Needs = Needs {
    system: &[
        OPENCL_HEADERS,
        CLINFO,
        CMAKE,
        MAKE,
        NINJA,
        PIP,
        OPENCL_LOADER,
        POCL,
        VULKAN_LOADER,
        VALIDATION_LAYER,
        LAVAPIPE,
        EGL,
        OPENGL,
        SPIRV_TOOLS,
        GLSLC,
    ],
    // It comes with a newer OpenCL loader than Debian's.
    python: &[("pyopencl", "2026.1.5")],
};
pub const FOR_BENCHMARKS: Needs = Needs { system: &[OPENCL_LOADER, POCL, VULKAN_LOADER, LAVAPIPE, GLSLC], python: &[] };
pub const FOR_SCRIPTS: Needs = Needs { system: &[PIP, SHELLCHECK], python: &[("ruff", "0.17.8"), ("mypy", "2.5.0")] };

pub struct Tools {
    /// The conda environment. It may not exist.
    prefix: PathBuf,
}

impl Tools {
    pub fn install(needs: &Needs) -> Result<Tools> {
        let tools = Tools { prefix: target_folder()?.join("tools") };
        if has_program("micromamba") {
            tools.install_from_conda(needs.system)?;
        } else {
            eprintln!("Without micromamba, the system's lavapipe and spirv-val are used. Debian 12's fail some tests.");
        }
        let missing: Vec<&Need> =
            needs.system.iter().filter(|need| !tools.provides(need) && !(need.is_present)()).collect();
        if !missing.is_empty() {
            install_from_system(&missing)?;
        }
        tools.install_from_pypi(needs.python)?;
        Ok(tools)
    }

    fn python_libraries(&self) -> PathBuf {
        self.prefix.with_file_name("python")
    }

    fn install_from_pypi(&self, packages: &[(&str, &str)]) -> Result<()> {
        let folder = self.python_libraries();
        if packages.iter().all(|(name, version)| folder.join(format!("{name}-{version}.dist-info")).exists()) {
            return Ok(());
        }
        let flags = ["-m", "pip", "install", "--quiet", "--upgrade", "--target"];
        let pinned = packages.iter().map(|(name, version)| format!("{name}=={version}"));
        run(self.command("python3").args(flags).arg(folder).args(pinned))
    }

    /// A command that finds the installed programs and drivers before the system's.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        let folders = std::iter::once(self.prefix.join("bin")).chain(path_folders());
        command.envs(env::join_paths(folders).map(|path| ("PATH", path)));
        command.env("PYTHONPATH", self.python_libraries());
        let driver = self.prefix.join(format!("share/vulkan/icd.d/lvp_icd.{}.json", env::consts::ARCH));
        if driver.exists() && env::var_os("VK_ICD_FILENAMES").is_none() {
            command.env("VK_ICD_FILENAMES", driver);
        }
        command
    }

    pub fn cargo(&self) -> Command {
        let mut command = self.command(env!("CARGO"));
        command.current_dir(repository());
        command
    }

    fn provides(&self, need: &Need) -> bool {
        let records = fs::read_dir(self.prefix.join("conda-meta")).into_iter().flatten().flatten();
        // A record is named `PACKAGE-VERSION-BUILD.json`.
        let mut names = records.map(|record| record.file_name().to_string_lossy().into_owned());
        need.conda.is_some() && names.any(|name| name.rsplitn(3, '-').nth(2) == need.conda)
    }

    fn install_from_conda(&self, needs: &[Need]) -> Result<()> {
        let packages: Vec<&str> =
            needs.iter().filter(|need| !self.provides(need)).filter_map(|need| need.conda).collect();
        if packages.is_empty() {
            return Ok(());
        }
        eprintln!("Installing {} from conda-forge into {}", packages.join(", "), self.prefix.display());
        let action = if self.prefix.join("conda-meta").exists() { "install" } else { "create" };
        let flags = [action, "--yes", "--quiet", "--override-channels", "--channel=conda-forge", "--prefix"];
        run(Command::new("micromamba").args(flags).arg(&self.prefix).args(packages))
    }
}

fn install_from_system(missing: &[&Need]) -> Result<()> {
    let list: String = missing.iter().map(|need| format!("\n  {} (on Debian: {})", need.what, need.debian)).collect();
    if !has_program("apt-get") {
        // Only on Linux can `has_library` tell. Elsewhere the tests themselves fail if a driver is missing.
        if cfg!(target_os = "linux") {
            bail!("install these with your package manager, and try again:{list}");
        }
        eprintln!("This needs:{list}");
        return Ok(());
    }
    eprintln!("Installing with apt-get:{list}");
    let is_root = capture(Command::new("id").arg("-u"))?.trim() == "0";
    let apt_get = || {
        let mut command = Command::new(if is_root { "env" } else { "sudo" });
        command.args(["DEBIAN_FRONTEND=noninteractive", "apt-get", "--quiet", "--yes", "--no-install-recommends"]);
        command
    };
    run(apt_get().arg("update"))
        .and_then(|()| run(apt_get().arg("install").args(missing.iter().map(|need| need.debian))))
        .with_context(|| format!("cannot install:{list}"))
}

fn path_folders() -> Vec<PathBuf> {
    env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect()
}

fn has_program(name: &str) -> bool {
    path_folders()
        .iter()
        .any(|folder| folder.join(Path::new(name).with_extension(env::consts::EXE_EXTENSION)).is_file())
}

fn has_library(name: &str) -> bool {
    capture(Command::new("/sbin/ldconfig").arg("-p")).is_ok_and(|libraries| libraries.contains(name))
}
