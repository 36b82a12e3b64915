//! Kubernetes versions and AMI releases: their order, and where AWS recommends a release.

use std::cmp::Ordering;

use jiff::civil::Date;

use super::ami::Family;

fn numbers(text: &str) -> Option<Vec<u64>> {
    text.split(['.', '-']).map(|part| part.parse().ok()).collect()
}

/// False where either cannot be read, so that nothing moves on a guess.
pub fn is_later_version(version: &str, than: &str) -> bool {
    numbers(version).zip(numbers(than)).is_some_and(|(version, than)| version > than)
}

/// By how many minor versions `later` is ahead of `version`.
pub fn minors_between(version: &str, later: &str) -> Option<u64> {
    numbers(later)?.get(1)?.checked_sub(*numbers(version)?.get(1)?)
}

/// For two releases of one AMI type and Kubernetes version.
pub fn is_later_release(ami_type: &str, release: &str, than: &str) -> bool {
    if Family::of(ami_type) != Some(Family::Bottlerocket) {
        return is_later_version(release, than);
    }
    // What follows Bottlerocket's dash is a commit, which has no order.
    let os_version = |text: &'_ str| text.split('-').next().unwrap_or_default().to_owned();
    is_later_version(&os_version(release), &os_version(than))
}

/// The same as an order, in which releases that cannot be compared go by their text.
pub fn compare(ami_type: &str, a: &str, b: &str) -> Ordering {
    let is_bottlerocket = Family::of(ami_type) == Some(Family::Bottlerocket);
    let key = |text: &str| numbers(if is_bottlerocket { text.split('-').next().unwrap_or_default() } else { text });
    (key(a), a).cmp(&(key(b), b))
}

/// The day on which an Amazon Linux or Windows release was built. Bottlerocket's names hold none.
pub fn build_date(release: &str) -> Option<Date> {
    let (_, build) = release.split_once('-')?;
    let format = if build.len() == 8 { "%Y%m%d" } else { "%Y.%m.%d" };
    Date::strptime(format, build).ok().filter(|date| (2018..2100).contains(&date.year()))
}

/// The only Kubernetes version that a release is for. One of Bottlerocket is for several.
pub fn version_of(release: &str) -> Option<&str> {
    build_date(release)?;
    let (head, _) = release.split_once('-')?;
    Some(head.match_indices('.').nth(1).map_or(head, |(end, _)| &head[..end]))
}

/// Whether, by its name, this can be a release of the AMI type for the version.
pub fn fits(ami_type: &str, version: &str, release: &str) -> bool {
    let is_windows = release.split_once('-').is_some_and(|(_, build)| build.contains('.'));
    match Family::of(ami_type) {
        Some(Family::Bottlerocket) => version_of(release).is_none(),
        Some(family) => version_of(release) == Some(version) && is_windows == matches!(family, Family::Windows { .. }),
        None => false,
    }
}

/// The release in the value of that parameter. Windows has it in a JSON object.
pub fn recommended_release(value: &str) -> Option<String> {
    match serde_json::from_str::<serde_json::Value>(value) {
        Ok(serde_json::Value::Object(image)) => image.get("release_version")?.as_str().map(Into::into),
        _ => Some(value.into()),
    }
}

/// The public SSM parameter that holds the recommended release. Custom images have none.
pub fn recommended_release_parameter(ami_type: &str, version: &str) -> Option<String> {
    let architecture = if ami_type.contains("_ARM_64") { "arm64" } else { "x86_64" };
    let variant = ami_type.split_once("_64")?.1.replace('_', "-").to_lowercase();
    let image = match Family::of(ami_type)? {
        Family::Al2023 => format!("amazon-linux-2023/{architecture}/{}", variant.trim_start_matches('-')),
        Family::Al2 if architecture == "arm64" => "amazon-linux-2-arm64".into(),
        Family::Al2 => format!("amazon-linux-2{variant}"),
        Family::Bottlerocket => {
            return Some(format!(
                "/aws/service/bottlerocket/aws-k8s-{version}{variant}/{architecture}/latest/image_version"
            ));
        }
        Family::Windows { year, full } => {
            let edition = if full { "Full" } else { "Core" };
            return Some(format!(
                "/aws/service/ami-windows-latest/Windows_Server-{year}-English-{edition}-EKS_Optimized-{version}"
            ));
        }
    };
    Some(format!("/aws/service/eks/optimized-ami/{version}/{image}/recommended/release_version"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn releases_compare_by_their_numbers() {
        assert!(is_later_version("1.100", "1.33") && !is_later_version("1.9", "1.33"));
        assert!(is_later_release("AL2023_x86_64_STANDARD", "1.33.10-20250101", "1.33.9-20250704"));
        assert!(is_later_release("BOTTLEROCKET_x86_64", "1.47.0-abcdef12", "1.5.2-1602f3a8"));
        assert!(!is_later_release("BOTTLEROCKET_x86_64", "1.47.0-99999999", "1.47.0-11111111"));
        assert!(!is_later_release("AL2023_x86_64_STANDARD", "1.33.0-20250704", "ami-0123"));
    }

    #[test]
    fn a_releases_name_tells_its_family_its_version_and_its_date() {
        let types = ["AL2023_x86_64_STANDARD", "BOTTLEROCKET_x86_64", "WINDOWS_CORE_2022_x86_64", "CUSTOM"];
        for (release, version, date, family) in [
            ("1.33.5-20261201", Some("1.33"), Some("2026-12-01"), Some(0)),
            ("1.32.5-20261201", Some("1.32"), Some("2026-12-01"), None),
            ("1.33.0-5ed15786", None, None, Some(1)),
            ("1.33.0-12345678", None, None, Some(1)),
            ("1.33-2026.02.14", Some("1.33"), Some("2026-02-14"), Some(2)),
        ] {
            assert_eq!((version_of(release), build_date(release).map(|it| it.to_string()).as_deref()), (version, date));
            assert_eq!(types.iter().position(|ami_type| fits(ami_type, "1.33", release)), family, "{release}");
        }
    }

    const WINDOWS: &str = "/aws/service/ami-windows-latest/Windows_Server";

    #[test]
    fn each_family_has_its_parameter() {
        let amazon = |image| Some(format!("/aws/service/eks/optimized-ami/1.32/{image}/recommended/release_version"));
        let bottlerocket = |image| Some(format!("/aws/service/bottlerocket/aws-k8s-1.32{image}/latest/image_version"));
        for (ami_type, expected) in [
            ("AL2_x86_64", amazon("amazon-linux-2")),
            ("AL2_x86_64_GPU", amazon("amazon-linux-2-gpu")),
            ("AL2_ARM_64", amazon("amazon-linux-2-arm64")),
            ("AL2023_x86_64_NEURON", amazon("amazon-linux-2023/x86_64/neuron")),
            ("AL2023_ARM_64_STANDARD", amazon("amazon-linux-2023/arm64/standard")),
            ("BOTTLEROCKET_x86_64", bottlerocket("/x86_64")),
            ("BOTTLEROCKET_ARM_64_NVIDIA_FIPS", bottlerocket("-nvidia-fips/arm64")),
            ("WINDOWS_CORE_2022_x86_64", Some(format!("{WINDOWS}-2022-English-Core-EKS_Optimized-1.32"))),
            ("WINDOWS_FULL_2019_x86_64", Some(format!("{WINDOWS}-2019-English-Full-EKS_Optimized-1.32"))),
            ("CUSTOM", None),
        ] {
            assert_eq!(recommended_release_parameter(ami_type, "1.32"), expected, "{ami_type}");
        }
    }
}
