//! The one value type of every source format: a literal, or something that is not known yet.

use std::fmt;
use std::rc::Rc;

use crate::input::Span;
use crate::model::digest;

/// The most text that the delimiters of one `Join` may add, so that nested joins cannot multiply.
const MAX_DELIMITER_BYTES: usize = 4096;
/// A value that is copied to many places is compared by its digest once it grows past this.
pub const MAX_SHARED_BYTES: usize = 4096;

/// Cloning is cheap. Two values mean the same if they display the same.
#[derive(Clone, Debug, Default)]
pub enum Value {
    /// Null, or `AWS::NoValue`.
    #[default]
    Absent,
    /// Any scalar, so `"2"` and `2` are one value.
    Text(Rc<str>),
    List(Rc<[Value]>),
    Map(Rc<[Field]>),
    /// Text in parts, of which some are not literal. `Sub` and `Join` both come to this.
    Concat(Rc<[Value]>),
    /// A name without a value: a resource, its attribute (`Role.Arn`), or a shell variable.
    Ref(Rc<str>),
    Parameter(Rc<Parameter>),
    /// An intrinsic function, named without `Fn::`, and its argument.
    Call(Rc<str>, Rc<Value>),
}

#[derive(Clone, Debug)]
pub struct Field {
    pub key: Value,
    pub value: Value,
    pub span: Span,
}

/// A template's parameter, which stays late-bound even where its value is known.
#[derive(Debug)]
pub struct Parameter {
    pub name: Rc<str>,
    pub value: Option<Rc<str>>,
}

impl<T: Into<Rc<str>>> From<T> for Value {
    fn from(text: T) -> Self {
        Self::Text(text.into())
    }
}

impl Value {
    pub fn is_absent(&self) -> bool {
        matches!(self, Self::Absent)
    }

    pub fn as_text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }

    pub fn is_true(&self) -> bool {
        self.settle().as_text().is_some_and(|text| text.eq_ignore_ascii_case("true"))
    }

    /// A list's items; none for anything else.
    pub fn items(&self) -> &[Value] {
        match self {
            Self::List(items) => items,
            _ => &[],
        }
    }

    /// A map's fields; none for anything else.
    pub fn fields(&self) -> &[Field] {
        match self {
            Self::Map(fields) => fields,
            _ => &[],
        }
    }

    /// The field at a path of keys joined by dots.
    pub fn field(&self, path: &str) -> Option<&Field> {
        match path.split_once('.') {
            Some((first, rest)) => self.entry(first)?.value.field(rest),
            None => self.entry(path),
        }
    }

    pub fn entry(&self, key: &str) -> Option<&Field> {
        self.fields().iter().find(|field| field.key.as_text() == Some(key))
    }

    pub fn at(&self, path: &str) -> Value {
        self.field(path).map(|field| field.value.clone()).unwrap_or_default()
    }

    /// Leaves out what is absent.
    pub fn list(items: impl IntoIterator<Item = Value>) -> Self {
        Self::List(items.into_iter().filter(|item| !item.is_absent()).collect())
    }

    /// Leaves out what is absent.
    pub fn map(fields: impl IntoIterator<Item = Field>) -> Self {
        Self::Map(fields.into_iter().filter(|field| !field.value.is_absent()).collect())
    }

    /// A map whose fields all stand at one place.
    pub fn record<'a>(span: Span, fields: impl IntoIterator<Item = (&'a str, Value)>) -> Self {
        Self::map(fields.into_iter().map(|(key, value)| Field { key: key.into(), value, span }))
    }

    /// Joins text, merging the literal parts that touch.
    pub fn concat(parts: impl IntoIterator<Item = Value>) -> Self {
        let (mut merged, mut literal) = (Vec::new(), String::new());
        let mut add = |part: &Value| match part {
            Self::Text(text) => literal.push_str(text),
            Self::Absent => {}
            other => {
                merged.extend((!literal.is_empty()).then(|| std::mem::take(&mut literal).into()));
                merged.push(other.clone());
            }
        };
        for part in parts {
            match &part {
                Self::Concat(inner) => inner.iter().for_each(&mut add),
                other => add(other),
            }
        }
        if !literal.is_empty() || merged.is_empty() {
            merged.push(literal.into());
        }
        if merged.len() == 1 { merged.remove(0) } else { Self::Concat(merged.into()) }
    }

    /// Applies a function to a list of arguments, as far as they are known.
    pub fn apply(name: &str, arguments: impl IntoIterator<Item = Value>) -> Self {
        Self::call(name, Self::List(arguments.into_iter().collect()))
    }

    /// Applies a function as far as its argument is known, and otherwise keeps the call.
    pub fn call(name: &str, argument: Value) -> Self {
        fold(name, &argument).unwrap_or_else(|| Self::Call(name.into(), argument.into()))
    }

    /// Rebuilds the value from its changed parts. The arguments of a call keep their places.
    pub fn rebuild(&self, change: &mut dyn FnMut(&Value) -> Value) -> Self {
        match self {
            Self::List(items) => Self::list(items.iter().map(change)),
            Self::Concat(parts) => Self::concat(parts.iter().map(change)),
            Self::Map(fields) => Self::map(fields.iter().map(|field| Field {
                key: change(&field.key),
                value: change(&field.value),
                ..*field
            })),
            Self::Call(name, argument) => match &**argument {
                Self::List(arguments) => Self::apply(name, arguments.iter().map(change)),
                other => Self::call(name, change(other)),
            },
            leaf => leaf.clone(),
        }
    }

    /// The value with today's parameter values put in.
    pub fn settle(&self) -> Self {
        match self {
            Self::Parameter(parameter) => parameter.value.clone().map_or_else(|| self.clone(), Self::Text),
            other => other.rebuild(&mut Self::settle),
        }
    }

    /// Visits every value that holds no other.
    pub fn leaves(&self, visit: &mut dyn FnMut(&Value)) {
        match self {
            Self::List(items) | Self::Concat(items) => items.iter().for_each(|item| item.leaves(visit)),
            Self::Map(fields) => {
                fields.iter().flat_map(|field| [&field.key, &field.value]).for_each(|part| part.leaves(visit));
            }
            Self::Call(_, argument) => argument.leaves(visit),
            leaf => visit(leaf),
        }
    }

    /// Whether `test` holds of the value or of any part of it.
    pub fn any(&self, test: &dyn Fn(&Value) -> bool) -> bool {
        test(self)
            || match self {
                Self::List(items) | Self::Concat(items) => items.iter().any(|item| item.any(test)),
                Self::Map(fields) => fields.iter().any(|field| field.key.any(test) || field.value.any(test)),
                Self::Call(_, argument) => argument.any(test),
                _ => false,
            }
    }

    pub fn digest_if_long(&self) -> Self {
        let shown = self.to_string();
        if shown.len() > MAX_SHARED_BYTES { Self::call("Digest", digest(&shown, 16).into()) } else { self.clone() }
    }

    pub fn is_call(&self, function: &str) -> bool {
        matches!(self, Self::Call(name, _) if &**name == function)
    }

    /// The names that have no value, each once, in order.
    pub fn unknowns(&self) -> Vec<Rc<str>> {
        let mut names = indexmap::IndexSet::new();
        self.leaves(&mut |leaf| match leaf {
            Self::Ref(name) => _ = names.insert(name.clone()),
            Self::Parameter(parameter) if parameter.value.is_none() => _ = names.insert(parameter.name.clone()),
            _ => {}
        });
        names.into_iter().collect()
    }

    /// The flags that would give those names a value.
    pub fn flags(&self) -> String {
        self.unknowns().iter().map(|name| format!("--parameter {name}=VALUE")).collect::<Vec<_>>().join(" ")
    }

    fn quoted(&self) -> String {
        match self {
            Self::Text(_) | Self::Concat(_) => format!("\"{self}\""),
            other => other.to_string(),
        }
    }
}

fn fold(name: &str, argument: &Value) -> Option<Value> {
    use Value::{Call, List, Map, Text};
    match (name, argument.items()) {
        ("Join", [Text(delimiter), List(items)]) if delimiter.len() * items.len() <= MAX_DELIMITER_BYTES => {
            let parts = items.iter().flat_map(|item| [Text(delimiter.clone()), item.clone()]);
            Some(Value::concat(parts.skip(1)))
        }
        ("Join", [Text(delimiter), Call(inner, split)]) if &**inner == "Split" => match split.items() {
            [Text(same), text] if same == delimiter => Some(text.clone()),
            _ => None,
        },
        ("Split", [Text(delimiter), Text(text)]) if !delimiter.is_empty() => {
            Some(Value::list(text.split(&**delimiter).map(Value::from)))
        }
        ("Select", [Text(index), List(items)]) => items.get(index.parse::<usize>().ok()?).cloned(),
        ("Lookup", [Text(key), table @ Map(_)]) => table.entry(key).map(|field| field.value.clone()),
        ("GetAtt", [Text(resource), Text(attribute)]) => Some(Value::Ref(format!("{resource}.{attribute}").into())),
        ("Ref", []) => argument.as_text().map(|name| Value::Ref(name.into())),
        ("GetAZs", []) if argument.is_absent() => Some(Value::call(name, "".into())),
        _ => None,
    }
}

/// Reads like the text of a `Sub`, with functions written as calls: `ng-${Cluster}`, `${ImportValue(vpc-id)}`.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let listed = |items: &[Value]| items.iter().map(Self::quoted).collect::<Vec<_>>().join(", ");
        match self {
            Self::Absent => f.write_str("${AWS::NoValue}"),
            Self::Text(text) => f.write_str(&text.replace("${", "${!")),
            Self::List(items) => write!(f, "[{}]", listed(items)),
            Self::Map(fields) => {
                let show = |field: &Field| format!("{}: {}", field.key, field.value.quoted());
                let mut fields: Vec<_> = fields.iter().map(show).collect();
                fields.sort();
                write!(f, "{{{}}}", fields.join(", "))
            }
            Self::Concat(parts) => parts.iter().try_for_each(|part| part.fmt(f)),
            Self::Ref(name) => write!(f, "${{{name}}}"),
            Self::Parameter(parameter) => write!(f, "${{{}}}", parameter.name),
            Self::Call(name, argument) => match &**argument {
                Self::List(arguments) => write!(f, "${{{name}({})}}", listed(arguments)),
                other => write!(f, "${{{name}({other})}}"),
            },
        }
    }
}
