//! What a source says and does not establish of the running group. Enforcing it could roll or remove nodes.

use indexmap::IndexMap;

use super::Draft;
use crate::convert::Level;
use crate::convert::value::{Field, Value};

/// The paths below `forProvider` at which a wrong value takes nodes or pods away.
const DISRUPTIVE: [&str; 7] = [
    "version",
    "releaseVersion",
    "launchTemplate.version",
    "scalingConfig.minSize",
    "scalingConfig.maxSize",
    "scalingConfig.desiredSize",
    "taints",
];

const STALE_RELEASE: &str = "the group may run another release by now; write releaseVersion to pin the one that it \
                             runs, or upgrade.release: Latest to follow AWS";
const ALIAS: &str = "Paddock would follow it at once, and the group may run another version; write a number, \
                     $Latest or $Default to manage it";
const FROM_SSM: &str = "the SSM parameter may have changed since the group took its value";

pub(super) struct Unmanaged {
    to: String,
    field: Field,
    why: String,
}

impl Draft<'_> {
    /// From now on, whatever goes to these paths below `forProvider` is left out of the manifest.
    pub fn leave_unmanaged(&mut self, paths: &[&str], why: &str) {
        self.doubts.extend(paths.iter().map(|path| ((*path).to_owned(), why.to_owned())));
    }

    /// True if the field must stay out of the manifest. It is then kept for `diff`.
    pub(super) fn withholds(&mut self, field: &Field, to: &str) -> bool {
        let Some(why) = self.doubt_of(to, &field.value).filter(|_| self.adopts()) else { return false };
        let Some(unmanaged) = &mut self.unmanaged else { return false };
        unmanaged.push(Unmanaged { to: to.to_owned(), field: field.clone(), why });
        true
    }

    /// A self-managed group's manifest makes a new group.
    fn adopts(&self) -> bool {
        self.manifest["spec"].get("adoptionPolicy").is_some()
    }

    fn doubt_of(&self, to: &str, value: &Value) -> Option<String> {
        let path = to.strip_prefix("spec.forProvider.")?;
        if let Some(why) = self.doubts.get(path) {
            return Some(why.clone());
        }
        let value = DISRUPTIVE.contains(&path).then(|| value.settle())?;
        let reads_ssm =
            |part: &Value| part.is_call("Ssm") || part.as_text().is_some_and(|t| t.contains("{{resolve:ssm"));
        match path {
            "releaseVersion" => Some(STALE_RELEASE.into()),
            "launchTemplate.version" if matches!(value.as_text(), Some("$Latest" | "$Default")) => Some(ALIAS.into()),
            _ if value.any(&reads_ssm) => Some(FROM_SSM.into()),
            _ if value.any(&|part| part.is_call("Default")) => Some(rests_on_a_default(&value, "")),
            _ => None,
        }
    }

    /// One note for each cause.
    pub(super) fn name_unmanaged(&mut self) {
        let mut by_cause: IndexMap<String, Vec<Field>> = IndexMap::new();
        for Unmanaged { field, why, .. } in self.unmanaged.iter().flatten() {
            by_cause.entry(why.clone()).or_default().push(field.clone());
        }
        for (why, fields) in by_cause {
            let names: Vec<_> = fields.iter().map(|field| field.key.to_string()).collect();
            let (span, verb) =
                (fields.first().map_or(self.span, |f| f.span), if names.len() == 1 { "is" } else { "are" });
            self.remark(Level::Note, span, format_args!("{} {verb} left unmanaged: {why}", names.join(", ")));
        }
    }

    /// Writes the withheld fields after all, since `diff` compares what sources say. Returns their paths.
    pub(super) fn write_unmanaged(&mut self) -> Vec<String> {
        let mut paths = Vec::new();
        for Unmanaged { to, field, .. } in self.unmanaged.take().unwrap_or_default() {
            self.put(&to, &field);
            paths.extend(to.strip_prefix("spec.forProvider.").map(str::to_owned));
        }
        paths
    }
}

/// `or` names another way to give the values.
pub fn rests_on_a_default(open: &Value, or: &str) -> String {
    let flags = open.flags();
    format!("it rests on a default, and the group may have been given another value; to manage it, pass {flags}{or}")
}
