//! The parts of an ARN that say where something is.

pub fn region(arn: &str) -> Option<&str> {
    arn.strip_prefix("arn:")?.split(':').nth(2).filter(|region| !region.is_empty())
}

pub fn account(arn: &str) -> Option<&str> {
    let is_account = |text: &&str| text.len() == 12 && text.bytes().all(|digit| digit.is_ascii_digit());
    arn.strip_prefix("arn:")?.split(':').nth(3).filter(is_account)
}

/// A role's name is unique in its account. EKS takes its ARN without the path, which is how eksctl sends it.
pub fn is_same_role(one: &str, other: &str) -> bool {
    let pathless = |arn: &str| Some(format!("{}/{}", arn.split_once('/')?.0, arn.rsplit_once('/')?.1));
    one == other || pathless(one).as_deref() == Some(other) || pathless(other).as_deref() == Some(one)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_role_is_the_same_with_and_without_its_path() {
        for (one, other, same) in [
            ("1:role/nodes", "1:role/nodes", true),
            ("1:role/team/a/nodes", "1:role/nodes", true),
            ("1:role/nodes", "1:role/team/nodes", true),
            ("1:role/web/nodes", "1:role/team/nodes", false),
            ("1:role/team/nodes", "2:role/nodes", false),
            ("1:role/team/nodes", "1:role/team", false),
        ] {
            assert_eq!(is_same_role(one, other), same, "{one} {other}");
        }
    }

    #[test]
    fn only_a_whole_arn_gives_a_place() {
        for (arn, expected) in [
            ("arn:aws:eks:eu-north-1:111122223333:nodegroup/a/b/c", (Some("eu-north-1"), Some("111122223333"))),
            ("arn:aws:iam::111122223333:role/nodes", (None, Some("111122223333"))),
            ("arn:aws:iam::$(aws.accountId):role/nodes", (None, None)),
            ("prod:workers", (None, None)),
        ] {
            assert_eq!((region(arn), account(arn)), expected, "{arn}");
        }
    }
}
