//! Values that a spec may write in part: what it leaves out stays as it is.

use super::{RemoteAccess, Scaling, TemplateRef};

impl Scaling {
    pub fn over(self, live: Self) -> Self {
        Self {
            min_size: self.min_size.or(live.min_size),
            max_size: self.max_size.or(live.max_size),
            desired_size: self.desired_size.or(live.desired_size),
        }
    }

    /// A create takes all three numbers or none.
    pub fn for_create(self) -> Self {
        if self == Self::default() {
            return self;
        }
        let min = self.min_size.unwrap_or(self.desired_size.map_or(1, |size| size.min(1)));
        let size = self.desired_size.unwrap_or(min);
        Self { min_size: Some(min), max_size: Some(self.max_size.unwrap_or(size.max(2))), desired_size: Some(size) }
    }
}

impl RemoteAccess {
    pub fn over(&self, live: Option<&Self>) -> Self {
        let live = live.cloned().unwrap_or_default();
        let groups = Some(self.source_security_group_ids.clone()).filter(|groups| !groups.is_empty());
        Self {
            ec2_ssh_key: self.ec2_ssh_key.clone().or(live.ec2_ssh_key),
            source_security_group_ids: groups.unwrap_or(live.source_security_group_ids),
        }
    }
}

impl TemplateRef {
    pub fn is_same_template(&self, other: &Self) -> bool {
        match (&self.id, &other.id) {
            (Some(id), Some(other)) => id == other,
            _ => self.name == other.name,
        }
    }

    /// As a request holds it: EKS refuses an ID and a name together.
    pub fn at_version(&self, version: Option<String>) -> Self {
        Self { id: self.id.clone(), name: self.name.clone().filter(|_| self.id.is_none()), version }
    }
}
