//! Running `paddock`, `kubectl` and `helm` as a user would.

use std::{
    io::Write,
    process::{Command, Stdio},
};

use paddock_dev::harness::{clean_command, tool};

use super::{World, repository};

pub const PADDOCK: &str = env!("CARGO_BIN_EXE_paddock");

#[derive(Debug)]
pub struct Ran {
    /// `None` if a signal ended it.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    /// Standard output, having checked the exit code.
    #[track_caller]
    pub fn exits(&self, code: i32) -> &str {
        assert_eq!(self.code, Some(code), "\n{}\n{}", self.stdout, self.stderr);
        &self.stdout
    }
}

/// Runs the command to its end with `input` on standard input.
pub fn run_with_input(command: &mut Command, input: impl AsRef<[u8]>) -> Ran {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let (mut stdin, input) = (child.stdin.take().unwrap(), input.as_ref());
    let output = std::thread::scope(|scope| {
        // The command may well exit without reading it all.
        scope.spawn(move || stdin.write_all(input).is_ok());
        child.wait_with_output().unwrap()
    });
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    Ran { code: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
}

impl World {
    /// `paddock`, `kubectl` or `helm`, in the repository's root, as an administrator of this world.
    pub fn command(&self, program: &str) -> Command {
        let path = if program == "paddock" { PADDOCK.into() } else { tool(program).unwrap() };
        let mut command = clean_command(path, self.scratch.path());
        command.current_dir(repository()).envs(self.environment(&self.kubeconfig));
        command
    }

    pub fn paddock(&self, args: &[&str]) -> Ran {
        run_with_input(self.command("paddock").args(args), "")
    }

    pub fn kubectl(&self, args: &[&str]) -> Ran {
        run_with_input(self.command("kubectl").args(args), "")
    }
}
