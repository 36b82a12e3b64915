//! Which group a draft stands for, from whatever the source says of that anywhere.

use super::Draft;
use crate::convert::value::Value;
use crate::convert::{Format, Level, Options};
use crate::model::{arn, halves};

pub const OWN_PROVIDER_CONFIG: &str = "Paddock needs a ProviderConfig of its own by that name";

impl Draft<'_> {
    /// Takes what an ARN, `cluster:name` or a bare name says. Call it once the written fields are carried.
    pub fn identify(&mut self, id: &Value) {
        let Some(id) = id.as_text().filter(|id| !id.is_empty()) else { return };
        let (cluster, name) = halves(id);
        for (field, value) in [("region", arn::region(id)), ("clusterName", cluster), ("nodeGroupName", Some(name))] {
            self.corroborate(field, &value.map(Value::from).unwrap_or_default());
        }
        self.set_account(arn::account(id));
    }

    pub fn set_account(&mut self, account: Option<&str>) {
        self.account = self.account.take().or(account.map(str::to_owned));
    }

    /// Fills a field of `forProvider` that nothing gives yet. A source that gives it two values needs a person.
    pub fn corroborate(&mut self, field: &str, value: &Value) {
        if value.is_absent() || value.as_text() == Some("") {
            return;
        }
        if !self.gives(field) {
            return self.derive(&format!("spec.forProvider.{field}"), value.clone());
        }
        let written = self.manifest["spec"]["forProvider"][field].as_str().filter(|text| !text.contains('$'));
        if let Some((written, other)) = written.zip(value.as_text()).filter(|(written, other)| written != other) {
            let message = format!("the source gives {field} as both {written} and {other}; keep the right one");
            self.remark(Level::Incomplete, self.span, message);
        }
    }

    /// Asks for a name that the source does not give.
    pub fn ask_for(&mut self, field: &str, options: &Options) {
        if !self.gives(field) {
            self.derive(&format!("spec.forProvider.{field}"), options.lookup(field));
        }
    }

    fn gives(&self, field: &str) -> bool {
        let fields = &self.manifest["spec"]["forProvider"];
        ["", "Ref", "Selector"].iter().any(|suffix| fields.get(format!("{field}{suffix}")).is_some())
    }

    /// The old tool reaches the group with other credentials than its own. The result waits for the same.
    pub fn need_provider_config(&mut self, name: &str, cause: &str) {
        let name = super::object_name(name);
        self.remark(
            Level::Note,
            self.span,
            format_args!("{cause}, so providerConfigRef is {name}: {OWN_PROVIDER_CONFIG}"),
        );
        self.set("spec.providerConfigRef.name", name);
    }

    /// Applies `--region` and `--provider-config`, and says what is left to the controller's own settings.
    pub(super) fn settle_place(&mut self) {
        if self.format == Format::Composition {
            return;
        }
        if let Some(name) =
            self.defaults.provider_config.clone().filter(|_| self.manifest["spec"].get("providerConfigRef").is_none())
        {
            self.set("spec.providerConfigRef.name", name);
        }
        if let Some(region) = self.defaults.region.clone().filter(|_| !self.gives("region")) {
            self.set("spec.forProvider.region", region);
        }
        if !self.gives("region") {
            let message = "it names no region, so the ProviderConfig's or the controller's is used; pass --region";
            self.remark(Level::Note, self.span, message);
        }
        if let Some(account) = self.account.clone().filter(|_| self.manifest["spec"].get("providerConfigRef").is_none())
        {
            let message =
                format!("it is in the account {account}; if the controller runs in another, pass --provider-config");
            self.remark(Level::Note, self.span, message);
        }
        let role = self.manifest["spec"]["forProvider"]["nodeRoleArn"].as_str().map(str::to_owned);
        self.set_account(role.as_deref().and_then(arn::account));
    }
}
