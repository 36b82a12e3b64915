//! Where each service is, by the SDK's own rules and settings.

use anyhow::{Result, anyhow};
use aws_config::SdkConfig;
use aws_types::service_config::ServiceConfigKey;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Service {
    Eks,
    Ec2,
    AutoScaling,
    Ssm,
    Sts,
}

/// Each SDK crate has types of its own for this.
macro_rules! resolve {
    ($sdk:ident, $params:ident => $with:expr) => {{
        use $sdk::config::endpoint::{DefaultResolver, Params, ResolveEndpoint};
        let $params = Params::builder();
        let params = $with.build()?;
        DefaultResolver::new().resolve_endpoint(&params).await.map_err(|error| anyhow!(error))?.url().to_owned()
    }};
    ($sdk:ident, $config:expr) => {
        resolve!($sdk, params => params
            .set_region($config.region().map(ToString::to_string))
            .use_fips($config.use_fips().unwrap_or_default())
            .use_dual_stack($config.use_dual_stack().unwrap_or_default()))
    };
}

impl Service {
    /// Its name in signatures, and in settings.
    pub(super) fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Eks => ("eks", "EKS"),
            Self::Ec2 => ("ec2", "EC2"),
            Self::AutoScaling => ("autoscaling", "Auto Scaling"),
            Self::Ssm => ("ssm", "SSM"),
            Self::Sts => ("sts", "STS"),
        }
    }

    /// With no slash at its end.
    pub(super) async fn url(self, config: &SdkConfig) -> Result<String> {
        let key = ServiceConfigKey::builder().service_id(self.names().1).env("AWS_ENDPOINT_URL");
        let key = key.profile("endpoint_url").build()?;
        let own = config.service_config().and_then(|settings| settings.load_config(key));
        let url = match (own.as_deref().or(config.endpoint_url()), self) {
            (Some(url), _) => url.to_owned(),
            (None, Self::Eks) => resolve!(aws_sdk_eks, config),
            (None, Self::Sts) => resolve!(aws_sdk_sts, config),
            (None, Self::AutoScaling) => resolve!(aws_sdk_autoscaling, config),
            // Their crates are too large to build, and their hosts are named as Auto Scaling's are.
            (None, Self::Ec2 | Self::Ssm) => {
                resolve!(aws_sdk_autoscaling, config).replacen("autoscaling", self.names().0, 1)
            }
        };
        Ok(url.trim_end_matches('/').into())
    }
}

/// The host that a cluster accepts in a token, whatever the settings say.
pub(super) async fn regional_sts(region: String) -> Result<String> {
    Ok(resolve!(aws_sdk_sts, params => params.region(region)))
}

#[cfg(test)]
mod tests {
    use aws_config::Region;

    use super::*;

    #[tokio::test]
    async fn each_service_has_its_host() {
        let cases = [
            (Service::Eks, "eu-north-1", "https://eks.eu-north-1.amazonaws.com"),
            (Service::Ec2, "cn-north-1", "https://ec2.cn-north-1.amazonaws.com.cn"),
            (Service::AutoScaling, "us-east-1", "https://autoscaling.us-east-1.amazonaws.com"),
            (Service::Ssm, "us-east-1", "https://ssm.us-east-1.amazonaws.com"),
            (Service::Sts, "eu-north-1", "https://sts.eu-north-1.amazonaws.com"),
        ];
        for (service, region, url) in cases {
            let config = SdkConfig::builder().region(Region::new(region)).build();
            assert_eq!(service.url(&config).await.unwrap(), url);
        }
    }
}
