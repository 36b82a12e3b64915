//! Evaluates a template's values as far as the template, and what is known of its stack, allow.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use indexmap::IndexMap;

use super::read::{LOOP, read};
use crate::convert::Options;
use crate::convert::value::{Field, Parameter, Value};
use crate::input::{Document, Error, MAX_DEPTH, Node};

pub const LAUNCH_TEMPLATE: &str = "AWS::EC2::LaunchTemplate";

/// What functions and loops may expand to, beyond what the template's own size allows.
const MAX_EXPANSION_BYTES: usize = 16 << 20;
const BYTES_PER_VALUE: usize = 32;

pub struct Template<'a> {
    pub document: &'a Document,
    pub options: &'a Options,
    /// By logical ID, with loops expanded and nothing else evaluated.
    pub resources: IndexMap<Rc<str>, Field>,
    /// The parameters whose default has been relied on so far. The stack may have been given other values.
    pub defaults_used: RefCell<BTreeSet<Rc<str>>>,
    assumes_defaults: bool,
    conditions: IndexMap<Rc<str>, Field>,
    verdicts: RefCell<HashMap<Rc<str>, Value>>,
    launch_templates: OnceCell<HashMap<String, Rc<str>>>,
    budget: Cell<Option<usize>>,
    depth: Cell<usize>,
}

impl<'a> Template<'a> {
    /// A bare map of resources, as eksctl keeps them, is a template too.
    pub fn new(document: &'a Document, options: &'a Options) -> Self {
        Self::read(document, options, true)
    }

    /// The same template with every default left open, to tell what rests on one.
    pub fn without_defaults(&self) -> Self {
        Self::read(self.document, self.options, false)
    }

    fn read(document: &'a Document, options: &'a Options, assumes_defaults: bool) -> Self {
        let root = &document.root;
        let mut template = Self {
            document,
            options,
            resources: IndexMap::new(),
            defaults_used: RefCell::default(),
            assumes_defaults,
            conditions: IndexMap::new(),
            verdicts: RefCell::default(),
            launch_templates: OnceCell::new(),
            budget: Cell::new(Some(MAX_EXPANSION_BYTES + BYTES_PER_VALUE * (root.span.end - root.span.start))),
            depth: Cell::new(0),
        };
        template.conditions = root.get("Conditions").map(|node| template.section(node)).unwrap_or_default();
        template.resources = template.section(root.get("Resources").unwrap_or(root));
        template
    }

    fn section(&self, node: &Node) -> IndexMap<Rc<str>, Field> {
        let fields = self.unroll(read(node).fields());
        fields.into_iter().map(|field| (field.key.to_string().into(), field)).collect()
    }

    /// Fails if an evaluation so far was cut short, in which case its result must not be used.
    pub fn within_limits(&self) -> Result<(), Error> {
        let limit = MAX_EXPANSION_BYTES >> 20;
        let message = format!("functions refer to themselves, or expand to more than the limit of {limit} MiB");
        self.budget.get().map(|_| ()).ok_or_else(|| self.document.error(self.document.root.span, message))
    }

    /// Does one step of work on `value`, unless the budget or the depth is used up.
    fn metered(&self, value: &Value, work: impl FnOnce() -> Value) -> Value {
        let cost = BYTES_PER_VALUE + value.as_text().map_or(0, str::len);
        let left = self.budget.get().filter(|_| self.depth.get() < 3 * MAX_DEPTH);
        self.budget.set(left.and_then(|left| left.checked_sub(cost)));
        if self.budget.get().is_none() {
            return Value::Absent;
        }
        self.depth.update(|depth| depth + 1);
        let result = work();
        self.depth.update(|depth| depth - 1);
        result
    }

    /// Parameters stay in the result as such. Only conditions and mappings use up their values.
    pub fn evaluate(&self, value: &Value) -> Value {
        self.metered(value, || {
            let evaluated = match value {
                Value::Ref(name) => return self.reference(name),
                Value::Call(name, argument) => match (&**name, argument.items()) {
                    ("If", [Value::Text(condition), yes, no]) => return self.choose(condition, yes, no),
                    ("FindInMap", [map, first, second, default @ ..]) => {
                        return self.find_in_map([map, first, second].map(|key| self.evaluate(key)), default);
                    }
                    _ => value.rebuild(&mut |part| self.evaluate(part)),
                },
                Value::Map(fields) => Value::map(self.unroll(fields)).rebuild(&mut |part| self.evaluate(part)),
                other => other.rebuild(&mut |part| self.evaluate(part)),
            };
            self.finish(value, evaluated)
        })
    }

    /// The functions that need their argument settled.
    fn finish(&self, written: &Value, evaluated: Value) -> Value {
        let Value::Call(name, argument) = written else { return evaluated };
        match &**name {
            "Ref" | "GetAtt" if let Value::Ref(target) = evaluated.settle() => self.reference(&target),
            "Length" if let Value::List(items) = self.evaluate(argument).settle() => items.len().to_string().into(),
            _ => evaluated,
        }
    }

    fn choose(&self, condition: &Rc<str>, yes: &Value, no: &Value) -> Value {
        match self.condition(condition) {
            verdict @ Value::Text(_) => self.evaluate(if verdict.is_true() { yes } else { no }),
            open => Value::apply("If", [open, self.evaluate(yes), self.evaluate(no)]),
        }
    }

    /// `true`, `false`, or the part of the condition that is still open.
    pub fn condition(&self, name: &Rc<str>) -> Value {
        let known = self.verdicts.borrow().get(name).cloned();
        // What is still open is copied wherever it is used, so it is paid for each time.
        known.inspect(|verdict| self.charge(verdict)).unwrap_or_else(|| {
            let verdict = match self.conditions.get(name) {
                Some(field) => self.test(&field.value),
                None => Value::call("Condition", Value::Text(name.clone())),
            };
            self.verdicts.borrow_mut().insert(name.clone(), verdict.clone());
            verdict
        })
    }

    fn charge(&self, value: &Value) {
        value.leaves(&mut |leaf| _ = self.metered(leaf, Value::default));
    }

    fn test(&self, value: &Value) -> Value {
        self.metered(value, || match value {
            Value::Map(_) if let Value::Text(name) = value.at("Condition") => self.condition(&name),
            Value::Call(name, argument) => match (&**name, argument.items()) {
                ("Equals", [left, right]) => equals([left, right].map(|side| self.evaluate(side).settle())),
                ("Not", [inner]) => match self.test(inner) {
                    verdict @ Value::Text(_) => (!verdict.is_true()).to_string().into(),
                    open => Value::apply("Not", [open]),
                },
                ("And" | "Or", parts) => connect(name, parts.iter().map(|part| self.test(part)).collect()),
                _ => self.evaluate(value).settle(),
            },
            _ => self.evaluate(value).settle(),
        })
    }

    /// With one key that is not literal, the result is a `Lookup` in what is left of the mapping.
    fn find_in_map(&self, keys: [Value; 3], default: &[Value]) -> Value {
        let [name, first, second] = &keys;
        let kept = || Value::apply("FindInMap", keys.iter().cloned().chain(default.iter().map(|d| self.evaluate(d))));
        let mappings = self.document.root.get("Mappings");
        let Some(mapping) = name.settle().as_text().and_then(|name| mappings?.get(name)) else { return kept() };
        let cell = |node: Option<&Node>| node.map(|node| self.evaluate(&read(node))).unwrap_or_default();
        let lookup = |key: &Value, rows: &Node, column: Option<&str>| {
            let row = |entry: &crate::input::Entry| Field {
                key: self.evaluate(&entry.name.as_ref().into()),
                value: cell(column.map_or(Some(&entry.value), |column| entry.value.get(column))),
                span: entry.key.span,
            };
            Value::apply("Lookup", [key.clone(), Value::map(rows.entries().map(row))])
        };
        let (first_now, second_now) = (first.settle(), second.settle());
        match (first_now.as_text(), second_now.as_text(), default) {
            (Some(row), Some(column), _) => match mapping.get(row).map(|row| (row, row.get(column))) {
                Some((_, Some(_))) if first.as_text().is_none() => lookup(first, mapping, Some(column)),
                Some((row, Some(_))) if second.as_text().is_none() => lookup(second, row, None),
                Some((_, found @ Some(_))) => cell(found),
                _ => default.first().map_or_else(kept, |default| self.evaluate(&default.at("DefaultValue"))),
            },
            (None, Some(column), []) => lookup(first, mapping, Some(column)),
            (Some(row), None, []) => mapping.get(row).map_or_else(kept, |row| lookup(second, row, None)),
            _ => kept(),
        }
    }

    fn reference(&self, name: &Rc<str>) -> Value {
        if &**name == "AWS::NoValue" {
            return Value::Absent;
        }
        if let Some(declared) = self.document.root.get("Parameters").and_then(|parameters| parameters.get(name)) {
            return self.parameter(name, declared);
        }
        match self.options.value(name) {
            Some(value) => self.evaluate(&value.into()),
            None => self.attribute(name).unwrap_or_else(|| Value::Ref(name.clone())),
        }
    }

    fn parameter(&self, name: &Rc<str>, declared: &Node) -> Value {
        let kind = declared.text_at("Type").unwrap_or_default();
        let (is_list, is_ssm) = (kind.contains("List"), kind.starts_with("AWS::SSM::Parameter::Value<"));
        // What an SSM parameter held when the stack was deployed is what the group has, whatever it holds now.
        let deployed = self.options.value(&format!("{name}.Value")).filter(|_| is_ssm);
        let given = deployed.or_else(|| self.options.value(name)).map(str::to_owned);
        if given.is_none() && declared.get("Default").is_some() {
            self.defaults_used.borrow_mut().insert(name.clone());
        }
        let value = given.or_else(|| match read(declared.get("Default").filter(|_| self.assumes_defaults)?) {
            Value::List(items) => Some(items.iter().map(Value::to_string).collect::<Vec<_>>().join(",")),
            other => other.as_text().map(str::to_owned),
        });
        let trimmed = |value: String| value.split(',').map(str::trim).collect::<Vec<_>>().join(",");
        let value: Option<Rc<str>> = value.map(|value| if is_list { trimmed(value) } else { value }.into());
        self.charge(&value.clone().map(Value::Text).unwrap_or_default());
        let parameter = Value::Parameter(Parameter { name: name.clone(), value }.into());
        let text = if is_ssm && deployed.is_none() { Value::call("Ssm", parameter) } else { parameter };
        if is_list { Value::apply("Split", [",".into(), text]) } else { text }
    }

    /// The logical ID and evaluated properties of the resource of type `kind` that `reference` points at.
    pub fn properties_of(&self, reference: &Value, kind: &str) -> Option<(String, Value)> {
        let Value::Ref(name) = reference else { return None };
        let id = name.split('.').next()?;
        let resource = &self.resources.get(id).filter(|found| found.value.at("Type").as_text() == Some(kind))?.value;
        Some((id.to_owned(), self.evaluate(&resource.at("Properties"))))
    }

    /// A reference to the launch template that has this `LaunchTemplateName`.
    pub fn launch_template_named(&self, name: &Value) -> Option<Value> {
        let by_name = self.launch_templates.get_or_init(|| {
            let all = self.resources.iter().filter(|(_, it)| it.value.at("Type").as_text() == Some(LAUNCH_TEMPLATE));
            let name = |resource: &Field| self.evaluate(&resource.value.at("Properties.LaunchTemplateName")).settle();
            all.map(|(id, resource)| (name(resource).to_string(), id.clone())).collect()
        });
        by_name.get(&name.settle().to_string()).filter(|_| !name.is_absent()).cloned().map(Value::Ref)
    }

    /// What a resource's own properties tell of its `Ref` or of an attribute.
    fn attribute(&self, name: &str) -> Option<Value> {
        let (id, attribute) = name.split_once('.').unwrap_or((name, ""));
        let resource = &self.resources.get(id)?.value;
        let property =
            |path: &str| Some(self.evaluate(&resource.at("Properties").at(path))).filter(|value| !value.is_absent());
        let itself = || self.evaluate(&Value::Ref(id.into()));
        match (resource.at("Type").as_text()?, attribute) {
            ("AWS::EKS::Cluster", "") => property("Name"),
            ("Custom::AWSCDK-EKS-Cluster", "") => property("Config.name"),
            ("AWS::IAM::Role", "") => property("RoleName"),
            ("AWS::IAM::Role", "Arn") => {
                let role = Some(itself()).filter(|role| !matches!(role, Value::Ref(name) if &**name == id))?;
                let [partition, account] =
                    ["AWS::Partition", "AWS::AccountId"].map(|name| self.reference(&name.into()));
                let path = property("Path").unwrap_or_else(|| "/".into());
                Some(Value::concat(["arn:".into(), partition, ":iam::".into(), account, ":role".into(), path, role]))
            }
            ("AWS::EC2::Subnet", "SubnetId")
            | ("AWS::EC2::SecurityGroup", "GroupId" | "Id")
            | ("AWS::EC2::LaunchTemplate", "LaunchTemplateId") => Some(itself()),
            _ => None,
        }
    }

    /// Replaces each `Fn::ForEach` over a known list by the fields that it makes.
    fn unroll(&self, fields: &[Field]) -> Vec<Field> {
        let mut unrolled = Vec::new();
        for field in fields {
            match (field.key.as_text(), field.value.items()) {
                (Some(key), [Value::Text(variable), collection, body @ Value::Map(_)])
                    if key.starts_with(LOOP)
                        && let Value::List(items) = self.evaluate(collection).settle()
                        && items.iter().all(|item| item.as_text().is_some()) =>
                {
                    for item in items.iter().filter_map(Value::as_text) {
                        unrolled.extend(self.unroll(self.bind(body, variable, item).fields()));
                    }
                }
                _ => unrolled.push(field.clone()),
            }
        }
        unrolled
    }

    /// Puts a loop's item in the place of its variable, and evaluates nothing.
    fn bind(&self, value: &Value, variable: &str, item: &str) -> Value {
        let bind = |part: &Value| self.bind(part, variable, item);
        let bind_key = |key: &Value| match key.as_text() {
            Some(key) => {
                let plain: String = item.chars().filter(char::is_ascii_alphanumeric).collect();
                let key = key.replace(&format!("${{{variable}}}"), item).replace(&format!("&{{{variable}}}"), &plain);
                bind(&key.into())
            }
            None => bind(key),
        };
        self.metered(value, || match value {
            Value::Ref(name) if &**name == variable => bind(&item.into()),
            Value::List(items) => Value::List(items.iter().map(bind).collect()),
            Value::Map(fields) => {
                Value::map(fields.iter().map(|f| Field { key: bind_key(&f.key), value: bind(&f.value), span: f.span }))
            }
            Value::Call(name, argument) => Value::Call(name.clone(), bind(argument).into()),
            other => other.rebuild(&mut |part| bind(part)),
        })
    }
}

fn equals(mut sides: [Value; 2]) -> Value {
    sides.sort_by_cached_key(Value::to_string);
    match &sides {
        [left, right] if left.to_string() == right.to_string() => "true".into(),
        [Value::Text(_), Value::Text(_)] => "false".into(),
        _ => Value::apply("Equals", sides),
    }
}

/// One false part decides an `And`, and one true part an `Or`, whatever else is open.
fn connect(name: &str, mut parts: Vec<Value>) -> Value {
    let decisive = name == "Or";
    if parts.iter().any(|part| part.as_text().is_some() && part.is_true() == decisive) {
        return decisive.to_string().into();
    }
    parts.retain(|part| part.as_text().is_none());
    match parts.len() {
        0 => (!decisive).to_string().into(),
        1 => parts.remove(0),
        _ => Value::apply(name, parts),
    }
}
