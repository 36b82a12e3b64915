//! Finds outside programs, or installs pinned versions of them once into a cache.
//!
//! The cache is `paddock-dev` under `XDG_CACHE_HOME`, or else under `~/.cache`. Delete it to start again. Programs come
//! from conda-forge, through `micromamba` if it is on `PATH` and otherwise through `py-rattler`. Python tools such as
//! moto get virtual environments there.
//!
//! To use your own binaries, put them in a folder and name it in `KUBEBUILDER_ASSETS`.

use std::{
    env,
    fs::{self, File},
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, bail, ensure};

/// Each program and its conda-forge package.
const PINNED: [(&str, &str); 8] = [
    ("etcd", "etcd=3.4.16"),
    ("kube-apiserver", "kubernetes-server=1.34.3"),
    ("kube-controller-manager", "kubernetes-server=1.34.3"),
    ("kube-scheduler", "kubernetes-server=1.34.3"),
    ("kubelet", "kubernetes-server=1.34.3"),
    ("kubectl", "kubernetes-client=1.34.3"),
    ("helm", "kubernetes-helm=4.2.0"),
    ("actionlint", "actionlint=1.7.12"),
];

const RATTLER: &str = "py-rattler==0.30.0";
const RATTLER_INSTALL: &str = "
import asyncio, os, sys, rattler
async def main():
    records = await rattler.solve(['conda-forge'], sys.argv[2:], virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(records, sys.argv[1], show_progress=False)
    os._exit(0)  # An orderly exit now and then crashes, with the threads of rattler still running.
asyncio.run(main())
";

/// The path of one of the pinned programs, such as `etcd` or `kubectl`.
pub fn tool(name: &str) -> Result<PathBuf> {
    let provided = env::var_os("KUBEBUILDER_ASSETS").map(|assets| Path::new(&assets).join(name));
    if let Some(path) = provided.filter(|path| path.is_file()) {
        return Ok(path);
    }
    let Some((_, package)) = PINNED.iter().find(|(program, _)| *program == name) else {
        bail!("no version of {name} is pinned");
    };
    let prefix = cached(package, |prefix| install_conda(package, prefix)).with_context(|| {
        format!(
            "could not install {name}. Install micromamba, or Python 3 with venv and pip, so that {package} can be \
             fetched from conda-forge; or put {name} in a folder and name that in KUBEBUILDER_ASSETS"
        )
    })?;
    let path = prefix.join("bin").join(name);
    ensure!(path.is_file(), "{package} has no {name}: delete {} and try again", prefix.display());
    Ok(path)
}

/// Where a pinned conda-forge package, such as `opentofu=1.11.5`, is installed.
pub fn package(name: &str) -> Result<PathBuf> {
    cached(name, |prefix| install_conda(name, prefix)).with_context(|| format!("could not install {name}"))
}

/// The `bin` folder of a virtual environment with these pinned PyPI packages, such as `moto[server]==5.2.7`.
pub fn python_with(packages: &[&str]) -> Result<PathBuf> {
    let wanted = packages.join(" ");
    let prefix = cached(&wanted, |prefix| {
        run(Command::new("python3").args(["-m", "venv"]).arg(prefix))?;
        run(Command::new(prefix.join("bin/python")).args(["-m", "pip", "install", "--quiet"]).args(packages))
    });
    Ok(prefix.with_context(|| format!("could not install {wanted}. Install Python 3 with venv and pip"))?.join("bin"))
}

fn install_conda(package: &str, prefix: &Path) -> Result<()> {
    if Command::new("micromamba").arg("--version").output().is_ok() {
        let create = ["create", "--yes", "--quiet", "--override-channels", "--channel", "conda-forge", package];
        return run(Command::new("micromamba").args(create).arg("--prefix").arg(prefix));
    }
    let python = python_with(&[RATTLER])?.join("python");
    run(Command::new(python).args(["-c", RATTLER_INSTALL]).arg(prefix).arg(package))
}

/// A folder of the cache, filled by `install` unless that has succeeded before.
fn cached(what: &str, install: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    let root = (env::var_os("XDG_CACHE_HOME").map(PathBuf::from))
        .or_else(|| env::home_dir().map(|home| home.join(".cache")))
        .context("neither XDG_CACHE_HOME nor HOME is set")?
        .join("paddock-dev");
    fs::create_dir_all(&root).with_context(|| format!("creating {}", root.display()))?;
    let name = what.replace(|c: char| !c.is_ascii_alphanumeric() && c != '.', "-");
    let lock = File::create(root.join(format!("{name}.lock")))?;
    lock.lock()?;

    let prefix = root.join(name);
    let complete = prefix.join(".complete");
    if !complete.exists() {
        eprintln!("Installing {what} into {}", root.display());
        if prefix.exists() {
            fs::remove_dir_all(&prefix)?;
        }
        install(&prefix)?;
        File::create(complete)?;
    }
    Ok(prefix)
}

fn run(command: &mut Command) -> Result<()> {
    let program = command.get_program().display().to_string();
    let output = command.output().with_context(|| format!("running {program}"))?;
    ensure!(output.status.success(), "{program} failed:\n{}", String::from_utf8_lossy(&output.stderr));
    Ok(())
}
