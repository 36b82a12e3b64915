//! The tag `paddock.dev/drain`: what must outlast status. It is stored in AWS, so no word of it may change.

use std::fmt;

use serde::Serialize;

/// A tag's value has at most 256 characters.
const LONGEST_WORD: usize = 64;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct DrainTag {
    /// Rises with each write, so that a read that lags can be told from a status that is old.
    pub serial: u32,
    /// The drain that has begun. Nodes may carry marks for as long as there is one.
    pub course: Option<Course>,
    pub rejected: Option<Rejection>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Course {
    /// From the old group to its successor.
    Forward,
    Back,
    /// Down to this size.
    Shrink(i32),
    /// Out of groups that nothing takes over from.
    Delete,
}

/// What a successor that was rolled back was made of.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Rejection {
    /// A hash of the immutable changes and the launch template.
    pub target: String,
    pub version: Option<String>,
    pub release: Option<String>,
    /// It stood in for a roll.
    pub is_upgrade: bool,
}

impl DrainTag {
    /// A word that is not known is passed over.
    pub fn parse(text: &str) -> Self {
        let word = |key: &str| text.split(' ').find_map(|word| word.strip_prefix(key)?.strip_prefix('='));
        let course = match word("drain") {
            Some("forward") => Some(Course::Forward),
            Some("back") => Some(Course::Back),
            Some("shrink") => Some(Course::Shrink(word("size").and_then(|size| size.parse().ok()).unwrap_or(i32::MAX))),
            Some(_) => Some(Course::Delete),
            None => None,
        };
        let rejected = word("rejected").map(|target| Rejection {
            target: target.into(),
            version: word("version").map(Into::into),
            release: word("release").map(Into::into),
            is_upgrade: word("of") == Some("upgrade"),
        });
        Self { serial: word("n").and_then(|serial| serial.parse().ok()).unwrap_or(0), course, rejected }
    }

    /// There is nothing to keep, so the tag is removed.
    pub fn is_empty(&self) -> bool {
        self.course.is_none() && self.rejected.is_none()
    }

    pub fn says_the_same(&self, other: &Self) -> bool {
        (self.course, &self.rejected) == (other.course, &other.rejected)
    }
}

impl fmt::Display for Course {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Forward => f.write_str("forward"),
            Self::Back => f.write_str("back"),
            Self::Shrink(size) => write!(f, "shrink size={size}"),
            Self::Delete => f.write_str("delete"),
        }
    }
}

impl fmt::Display for DrainTag {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "n={}", self.serial)?;
        self.course.iter().try_for_each(|course| write!(f, " drain={course}"))?;
        let Some(rejected) = &self.rejected else { return Ok(()) };
        let words = [
            ("rejected", Some(rejected.target.as_str())),
            ("version", rejected.version.as_deref()),
            ("release", rejected.release.as_deref()),
            ("of", rejected.is_upgrade.then_some("upgrade")),
        ];
        let mut words = words.into_iter().filter_map(|(key, value)| Some((key, value?)));
        words.try_for_each(|(key, value)| write!(f, " {key}={value:.LONGEST_WORD$}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stored_values_never_change() {
        let rejected = Rejection {
            target: "0a1b".into(),
            version: Some("1.33".into()),
            release: Some("1.33.0-20260101".into()),
            is_upgrade: true,
        };
        let table = [
            ("n=0", 0, None, None),
            ("n=1 drain=forward", 1, Some(Course::Forward), None),
            ("n=2 drain=shrink size=3", 2, Some(Course::Shrink(3)), None),
            ("n=3 drain=delete", 3, Some(Course::Delete), None),
            ("n=4 rejected=0a1b", 4, None, Some(Rejection { target: "0a1b".into(), ..Rejection::default() })),
            (
                "n=5 drain=back rejected=0a1b version=1.33 release=1.33.0-20260101 of=upgrade",
                5,
                Some(Course::Back),
                Some(rejected),
            ),
        ];
        for (text, serial, course, rejected) in table {
            let tag = DrainTag { serial, course, rejected };
            assert_eq!((DrainTag::parse(text), tag.to_string()), (tag, text.into()));
        }
        assert_eq!(DrainTag::parse("no=1 something else n=x"), DrainTag::default());
    }
}
