//! The words in which rules are stated.
//!
//! A path is field names joined by dots. In it, [`EACH`] is every item of a list or value of a map, and a final
//! [`KEY`] is every key of a map.

use regex_lite::Regex;

pub const EACH: &str = "*";
pub const KEY: &str = "#";
pub const PLACEHOLDER: &str = "$(";

/// Refuses what is at `scope` when all of its facts hold.
pub struct Rule {
    pub scope: String,
    /// The path below `scope` that is to blame; empty for `scope` itself.
    pub blame: &'static str,
    /// Each is a test of a path below `scope`.
    pub facts: Vec<(&'static str, Test)>,
    pub message: String,
    /// Whether placeholders are filled in here. No test but `Unset` holds of a value that still has one.
    pub late: bool,
}

#[derive(Clone)]
pub enum Test {
    Set,
    Unset,
    Is(bool),
    Like(Regex),
    Unlike(Regex),
    /// Text of more characters, or a list or map of more entries.
    Longer(usize),
    Empty,
    Holds(&'static str),
    Lacks(&'static str),
    /// An integer below this.
    Below(i32),
    /// Anything but an integer in this range, or the digits of one. See [`digits`].
    NoNumber(i32, i32, Regex),
    /// A number above the one at this other path.
    Exceeds(&'static str),
    /// A [`DURATION`] of more hours.
    Outlasts(i64),
    /// An object with none or several of these fields.
    NotOneOf(&'static [&'static str]),
    /// A list in which two items have the same value in this field.
    Repeats(&'static str),
    /// The same, among the items whose second field has one of these values.
    RepeatsAmong(&'static str, &'static str, &'static [&'static str]),
}

/// Days, hours, minutes and seconds, in that order.
pub const DURATION: &str = concat!(
    "^([0-9]{1,4}d([0-9]{1,5}h)?([0-9]{1,5}m)?([0-9]{1,5}s)?",
    "|[0-9]{1,5}h([0-9]{1,5}m)?([0-9]{1,5}s)?|[0-9]{1,5}m([0-9]{1,5}s)?|[0-9]{1,7}s)$",
);

/// How a number of at least `least` is spelled as text. Nine digits always fit in an `i32`.
pub fn digits(least: i32) -> &'static str {
    match least {
        ..0 => r"^-?\d{1,9}$",
        0 => r"^\d{1,9}$",
        1.. => r"^[1-9]\d{0,8}$",
    }
}

/// Patterns keep to what Go's and Rust's regular expressions share.
pub fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("patterns are constants, and every test compiles them all")
}

pub fn like(pattern: &str) -> Test {
    Test::Like(regex(pattern))
}

pub fn unlike(pattern: &str) -> Test {
    Test::Unlike(regex(pattern))
}

pub fn segments(path: &str) -> impl Iterator<Item = &str> {
    path.split('.').filter(|segment| !segment.is_empty())
}

pub fn join(path: &str, below: &str) -> String {
    segments(path).chain(segments(below)).collect::<Vec<_>>().join(".")
}

/// Collects the rules of one part of a spec.
pub struct Scope<'a> {
    rules: &'a mut Vec<Rule>,
    path: String,
    late: bool,
}

impl<'a> Scope<'a> {
    pub fn root(rules: &'a mut Vec<Rule>) -> Self {
        Self { rules, path: String::new(), late: false }
    }

    pub fn at(&mut self, path: &str) -> Scope<'_> {
        Scope { rules: self.rules, path: join(&self.path, path), late: self.late }
    }

    /// Placeholders are filled in from here down.
    pub fn late(self) -> Self {
        Self { late: true, ..self }
    }

    /// `$(` is plain text from here down.
    pub fn literal(self) -> Self {
        Self { late: false, ..self }
    }

    /// Refuses a combination of fields.
    pub fn forbid<const N: usize>(&mut self, blame: &'static str, facts: [(&'static str, Test); N], message: &str) {
        let (scope, late) = (self.path.clone(), self.late);
        self.rules.push(Rule { scope, blame, facts: facts.into(), message: message.into(), late });
    }

    /// Refuses a value of which `test` holds.
    pub fn refuse(&mut self, path: &str, test: Test, message: &str) {
        self.at(path).forbid("", [("", test)], message);
    }

    /// Refuses text that does not match.
    pub fn require(&mut self, path: &str, pattern: &str, message: &str) {
        self.refuse(path, unlike(pattern), message);
    }

    pub fn at_least(&mut self, path: &str, least: i32) {
        let message = format!("must be a whole number, {least} or more");
        self.refuse(path, Test::NoNumber(least, i32::MAX, regex(digits(least))), &message);
    }

    pub fn between(&mut self, path: &str, least: i32, most: i32) {
        let message = format!("must be a whole number from {least} to {most}");
        self.refuse(path, Test::NoNumber(least, most, regex(digits(least))), &message);
    }

    /// Refuses `field` beside `other`.
    pub fn apart(&mut self, field: &'static str, other: &'static str, advice: &str) {
        let message = format!("cannot be set beside {other}: {advice}");
        self.forbid(field, [(field, Test::Set), (other, Test::Set)], &message);
    }

    pub fn either(&mut self, field: &'static str, other: &'static str) {
        self.apart(field, other, "keep one of the two");
    }

    pub fn exactly_one(&mut self, path: &str, fields: &'static [&'static str]) {
        self.refuse(path, Test::NotOneOf(fields), &format!("must have exactly one of {}", fields.join(", ")));
    }
}
