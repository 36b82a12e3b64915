//! What is said before anything is created, and the question whether to go on.

use std::io::stdin;

use anyhow::{Result, ensure};

use super::{
    run_id::{MARK, RunId},
    text::say,
};

/// `place` names the cluster.
pub fn announce(run: &RunId, place: &str, instance_type: &str) {
    let names = run.name("*");
    say(format!(
        "Run {run} will create, in {place}:
  - about 15 node groups named {names}, up to four at a time and most with no node;
  - up to a dozen more, if EKS accepts requests that it should refuse;
  - 5 launch templates;
  - about 10 {instance_type} instances with their disks, two at a time; in the one roll EKS adds up to two a zone.
On AWS expect one to two hours, and about three instance-hours. Your credentials must last that long.
Groups and templates have the tag {MARK}={run}, and are removed at the end, or after a failure or Ctrl-C.
Nodes have the taint {MARK}, so only pods that tolerate every taint, as some DaemonSets do, can land on them.
When the last managed group of a role is deleted, EKS may take that role's access to the cluster away.
So do not give a role that Karpenter's or self-managed nodes use.
Run this on a machine of your own: any local user can reach the etcd of the controller that has your credentials."
    ));
}

pub fn confirm(is_given: bool) -> Result<()> {
    let mut answer = String::new();
    if !is_given {
        say("Type yes to go on:");
        stdin().read_line(&mut answer)?;
    }
    ensure!(is_given || answer.trim() == "yes", "not confirmed, so nothing was changed. --yes skips the question");
    Ok(())
}
