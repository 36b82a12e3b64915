//! Taints, which Kubernetes and EKS spell differently.

use std::fmt;

use super::Taint;

/// As Kubernetes and as EKS spell them.
const EFFECTS: [(&str, &str); 3] =
    [("NoSchedule", "NO_SCHEDULE"), ("PreferNoSchedule", "PREFER_NO_SCHEDULE"), ("NoExecute", "NO_EXECUTE")];

impl Taint {
    pub fn new(key: &str, value: Option<&str>, effect: &str) -> Self {
        let effect = EFFECTS.iter().find(|(kubernetes, _)| *kubernetes == effect).map_or(effect, |(_, eks)| eks);
        Self { key: key.into(), effect: effect.into(), value: value.unwrap_or_default().into() }
    }

    pub fn kubernetes_effect(&self) -> &str {
        EFFECTS.iter().find(|(_, eks)| *eks == self.effect).map_or(&self.effect, |(kubernetes, _)| kubernetes)
    }

    pub fn evicts(&self) -> bool {
        self.effect == "NO_EXECUTE"
    }

    /// EKS tells taints apart by key and effect.
    pub fn identity(&self) -> String {
        format!("{}:{}", self.key, self.effect)
    }
}

impl fmt::Display for Taint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={}:{}", self.key, self.value, self.effect)
    }
}
