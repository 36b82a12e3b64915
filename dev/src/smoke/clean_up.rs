//! Removes what a run created. It goes by what AWS lists, so it needs no record and serves a killed run too.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::{
    aws::{Aws, Reply, Service, escaped},
    group::groups_path,
    run_id::{MARK, RunId},
};
use crate::json::Lenient;

const LIMIT: Duration = Duration::from_hours(1);
/// How many rounds may meet a problem before the rest is left to the user.
const MOST_PROBLEMS: u32 = 8;
/// How long a create that was under way may take to show in a list.
const READ_LAG: Duration = Duration::from_secs(30);
/// For a group that is listed and cannot be described. It is not deleted, since its tag has not been seen.
const UNSEEN: &str = "only listed";
const MOST_PAGES: usize = 1000;

pub struct CleanUp<'a> {
    pub aws: &'a Aws,
    pub cluster: &'a str,
    pub run: &'a RunId,
}

#[derive(Default)]
pub struct Inventory {
    /// Each name and status.
    groups: Vec<(String, String)>,
    /// Each name and ID.
    templates: Vec<(String, String)>,
}

impl Inventory {
    pub fn lines(&self) -> Vec<String> {
        let groups = self.groups.iter().map(|(name, status)| format!("  node group {name} ({status})"));
        groups.chain(self.templates.iter().map(|(name, id)| format!("  launch template {name} ({id})"))).collect()
    }
}

impl CleanUp<'_> {
    /// The error is the lines that say what is left, and how to remove it.
    pub fn remove_all(&self) -> std::result::Result<(), Vec<String>> {
        let (start, mut seen, mut why) = (Instant::now(), Inventory::default(), "the time is up".to_owned());
        let (mut problems, mut empty_since) = (0, None);
        for round in 0.. {
            let (asked, outcome) = (Instant::now(), self.remove_once(&mut seen));
            empty_since = empty_since.or(Some(asked)).filter(|_| outcome.is_ok() && seen.lines().is_empty());
            if empty_since.is_some_and(|since| asked - since >= READ_LAG / self.aws.time_scale) {
                return Ok(());
            }
            if let Err(error) = outcome {
                (problems, why) = (problems + 1, format!("{error:#}"));
            }
            if self.aws.signals.is_abandoned() {
                why = "interrupted again".into();
                break;
            }
            if problems == MOST_PROBLEMS || start.elapsed() > self.aws.limit(LIMIT) {
                break;
            }
            self.aws.pause(if empty_since.is_some() { 9 } else { round });
        }
        let mut lines = seen.lines();
        let heading = if lines.is_empty() { "Something may be left." } else { "This was left when last listed:" };
        lines.insert(0, format!("The clean-up did not finish ({why}). {heading}"));
        lines.push(format!("To remove it: {}", self.command()));
        Err(lines)
    }

    pub fn command(&self) -> String {
        format!("cargo smoke --aws --region {} --cluster {} --clean-up {}", self.aws.region, self.cluster, self.run)
    }

    pub fn list(&self) -> Result<Inventory> {
        Ok(Inventory { groups: self.groups()?, templates: self.templates()? })
    }

    /// A group is the run's only if it has both the name and the tag.
    fn groups(&self) -> Result<Vec<(String, String)>> {
        let (path, mut groups) = (groups_path(self.cluster), Vec::new());
        let names = all_pages("nodegroups", |token| {
            let query = token.map(|token| format!("?nextToken={}", escaped(token))).unwrap_or_default();
            self.aws.eks("GET", &format!("{path}{query}"), None)
        })?;
        for name in names.iter().map(Lenient::text).filter(|name| name.starts_with(&self.run.name(""))) {
            let group = match self.aws.eks("GET", &format!("{path}/{}", escaped(name)), None)? {
                Err(refusal) if refusal.is_not_found() => {
                    groups.push((name.into(), UNSEEN.into()));
                    continue;
                }
                reply => reply?["nodegroup"].clone(),
            };
            if group["tags"][MARK] == self.run.as_str() {
                groups.push((name.into(), group["status"].text().into()));
            }
        }
        Ok(groups)
    }

    /// By the tag alone, since the controller names its template itself.
    fn templates(&self) -> Result<Vec<(String, String)>> {
        let templates = all_pages("launchTemplates", |token| {
            let mut request = json!({"Filter": [{"Name": format!("tag:{MARK}"), "Value": [self.run.as_str()]}]});
            if let Some(token) = token {
                request["NextToken"] = token.into();
            }
            self.aws.query(Service::Ec2, "DescribeLaunchTemplates", &request)
        })?;
        let is_mark = |tag: &Value| tag["key"] == MARK && tag["value"] == self.run.as_str();
        let own = templates.iter().filter(|it| it["tagSet"].items().iter().any(is_mark));
        Ok(own.map(|it| (it["launchTemplateName"].text().into(), it["launchTemplateId"].text().into())).collect())
    }

    /// Groups cost money, so no trouble with templates holds them up. Templates stay while a group may still use one.
    fn remove_once(&self, seen: &mut Inventory) -> Result<()> {
        let group = |(name, status): &(String, String)| {
            let path = format!("{}/{}", groups_path(self.cluster), escaped(name));
            match self.aws.eks("DELETE", &path, None)? {
                // How EKS refuses the delete of a busy group is one of the things that are not known.
                Err(refusal) if ["CREATING", "UPDATING"].contains(&&**status) && !refusal.is_denial() => {}
                reply => tolerate_busy_or_gone(reply)?,
            }
            ensure!(status != "DELETE_FAILED", "EKS failed to delete {name}");
            Ok(())
        };
        let template = |(_, id): &(String, String)| {
            let request = json!({"LaunchTemplateId": id});
            tolerate_busy_or_gone(self.aws.query(Service::Ec2, "DeleteLaunchTemplate", &request)?)
        };
        seen.groups = self.groups()?;
        // Each is tried before the first error is given.
        let mut results: Vec<_> =
            seen.groups.iter().filter(|(_, status)| status != "DELETING" && status != UNSEEN).map(group).collect();
        seen.templates = self.templates()?;
        if seen.groups.is_empty() {
            results.extend(seen.templates.iter().map(template));
        }
        results.into_iter().collect()
    }
}

fn tolerate_busy_or_gone(reply: Reply) -> Result<()> {
    match reply {
        Err(refusal) if refusal.status != 409 && !refusal.is_not_found() => Err(refusal.into()),
        _ => Ok(()),
    }
}

fn all_pages(key: &str, page: impl Fn(Option<&str>) -> Result<Reply>) -> Result<Vec<Value>> {
    let (mut items, mut token) = (Vec::new(), None::<String>);
    for _ in 0..MOST_PAGES {
        let reply = page(token.as_deref())??;
        items.extend_from_slice(reply[key].items());
        match reply["nextToken"].text() {
            "" => return Ok(items),
            next => token = Some(next.into()),
        }
    }
    anyhow::bail!("the list of {key} does not end")
}
