//! Turns the paths on a command line into files to read.

use std::collections::HashSet;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::{ffi::OsStr, fs};

use super::{Error, MAX_FILE_BYTES};

const EXTENSIONS: [&str; 4] = ["yaml", "yml", "json", "template"];

/// Which files of a folder are read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wanted {
    Manifests,
    /// Also Terraform's state, and its configuration where that names a node group, so that it is not missed.
    Sources,
}

impl Wanted {
    fn takes(self, path: &Path) -> bool {
        let extension = path.extension().and_then(OsStr::to_str).unwrap_or_default().to_ascii_lowercase();
        let names_a_group = |bytes: Vec<u8>| {
            let text = String::from_utf8_lossy(&bytes);
            ["eks_node_group", "eks_managed_node_group", "eks-managed-node-group"].iter().any(|it| text.contains(it))
        };
        match extension.as_str() {
            known if EXTENSIONS.contains(&known) => true,
            "tfstate" => self == Self::Sources,
            "tf" | "tofu" => self == Self::Sources && File::Path(path.into()).read().is_ok_and(names_a_group),
            _ => path.ends_with("Kustomization"),
        }
    }
}

pub enum File {
    Stdin,
    Path(PathBuf),
}

impl File {
    pub fn name(&self) -> String {
        match self {
            Self::Stdin => "<stdin>".to_owned(),
            Self::Path(path) => path.display().to_string(),
        }
    }

    /// Reads one byte past the limit at most, so that an endless stream is refused too.
    pub fn read(&self) -> Result<Vec<u8>, Error> {
        let mut bytes = Vec::new();
        let limit = MAX_FILE_BYTES as u64 + 1;
        match self {
            Self::Stdin => io::stdin().lock().take(limit).read_to_end(&mut bytes),
            Self::Path(path) => fs::File::open(path).and_then(|file| file.take(limit).read_to_end(&mut bytes)),
        }
        .map_err(|error| Error::in_file(&self.name(), format!("cannot read the file: {error}")))?;
        Ok(bytes)
    }
}

/// Lists each file once, however many paths lead to it.
pub fn expand(paths: &[PathBuf], wanted: Wanted) -> Vec<Result<File, Error>> {
    let mut walk = Walk { wanted, seen: HashSet::new(), files: Vec::new() };
    for path in paths {
        if path.as_os_str() == "-" {
            if walk.seen.insert(path.clone()) {
                walk.files.push(Ok(File::Stdin));
            }
        } else if !path.is_dir() {
            walk.file(path);
        } else if !walk.folder(path) {
            let message = "the folder holds no .yaml, .yml, .json or .template file";
            walk.files.push(Err(Error::in_file(&path.display().to_string(), message)));
        }
    }
    walk.files
}

struct Walk {
    wanted: Wanted,
    seen: HashSet<PathBuf>,
    files: Vec<Result<File, Error>>,
}

impl Walk {
    fn is_new(&mut self, path: &Path) -> bool {
        self.seen.insert(path.canonicalize().unwrap_or_else(|_| path.to_owned()))
    }

    fn file(&mut self, path: &Path) {
        if self.is_new(path) {
            self.files.push(Ok(File::Path(path.to_owned())));
        }
    }

    /// Returns false if there was nothing to read or report in the folder.
    fn folder(&mut self, folder: &Path) -> bool {
        if !self.is_new(folder) {
            return true;
        }
        let listing = fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        let mut paths: Vec<PathBuf> = match listing {
            Ok(paths) => paths,
            Err(error) => {
                let message = format!("cannot read the folder: {error}");
                self.files.push(Err(Error::in_file(&folder.display().to_string(), message)));
                return true;
            }
        };
        paths.sort();
        let mut found = false;
        for path in paths.iter().filter(|path| !is_hidden(path)) {
            if path.is_dir() {
                found |= self.folder(path);
            } else if self.wanted.takes(path) {
                self.file(path);
                found = true;
            }
        }
        found
    }
}

fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}
