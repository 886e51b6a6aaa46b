//! Writes the expanded declarations as Rust tables.

use std::collections::{BTreeMap, HashMap, HashSet};

use texelc_ir::{Numeric, Scalar};

use crate::expand::{Concrete, Instance, instances};
use crate::parse::{Attribute, Declaration, DeclarationKind, Library, Parameter};

/// What the name of a texture function's parameter means.
const ROLES: [(&str, &str); 9] = [
    ("compare", "COMPARE"),
    ("component", "COMPONENT"),
    ("bias", "BIAS"),
    ("lod", "LOD"),
    ("dPdx", "GRADIENT_X"),
    ("dPdy", "GRADIENT_Y"),
    ("offset", "OFFSET"),
    ("offsets", "OFFSETS"),
    ("sample", "SAMPLE"),
];

/// The distinct rows of one table.
#[derive(Default)]
struct Table {
    rows: Vec<String>,
    indices: HashMap<String, usize>,
}

#[derive(Default)]
struct Tables {
    requirements: Table,
    parameters: Table,
    results: Table,
    operations: Table,
    parameter_lists: Vec<String>,
    arithmetic: HashMap<Scalar, Vec<Attribute>>,
    signatures: HashSet<(String, Vec<Concrete>)>,
    overloads: BTreeMap<String, Vec<String>>,
    variables: BTreeMap<String, Vec<String>>,
    builtins: BTreeMap<String, String>,
}

pub fn generate(library: &Library) -> String {
    let mut tables = Tables::default();
    for declaration in &library.declarations {
        instances(library, declaration).iter().for_each(|instance| tables.add(declaration, instance));
    }
    tables.finish()
}

impl Table {
    fn index(&mut self, row: String) -> usize {
        *self.indices.entry(row).or_insert_with_key(|row| {
            self.rows.push(row.clone());
            self.rows.len() - 1
        })
    }
}

impl Tables {
    fn add(&mut self, declaration: &Declaration, instance: &Instance) {
        let (ty, attributes) = (instance.resolve(&declaration.ty), instance.attributes());
        match &declaration.kind {
            DeclarationKind::Arithmetic => {
                let Concrete::Numeric(numeric) = ty else { panic!("`arithmetic` takes a scalar") };
                self.arithmetic.insert(numeric.scalar, attributes);
            }
            DeclarationKind::Type { sized } => {
                let entry = format!("Builtin::Type({}, {})", rust_type(ty), self.requirements(attributes));
                self.builtins.extend(type_names(ty, *sized).into_iter().map(|name| (name, entry.clone())));
            }
            DeclarationKind::Constant { name, values } => {
                let entry = format!("Builtin::Constant(&[{values}], {})", self.requirements(attributes));
                self.builtins.insert(name.clone(), entry);
            }
            DeclarationKind::Variable { name, space, builtin } => {
                let (ty, requirements) = (rust_type(ty), self.requirements(attributes));
                let builtin = builtin.as_ref().map_or("None".to_owned(), |name| format!("Some(BuiltIn::{name})"));
                self.variables.entry(name.clone()).or_default().push(format!(
                    "Variable {{ ty: {ty}, space: Space::{space}, builtin: {builtin}, requirements: {requirements} }}"
                ));
            }
            DeclarationKind::Function { name, required, optional, operation } => {
                let mut parameters: Vec<_> = required.iter().collect();
                self.add_overload(name, instance, ty, &parameters, operation, attributes.clone());
                if let Some(optional) = optional {
                    parameters.extend(&optional.parameters);
                    let attributes = [attributes, optional.attributes.clone()].concat();
                    self.add_overload(name, instance, ty, &parameters, operation, attributes);
                }
            }
        }
    }

    /// Adds one overload, unless an earlier line gave the same signature.
    fn add_overload(
        &mut self,
        name: &str,
        instance: &Instance,
        result: Concrete,
        parameters: &[&Parameter],
        operation: &str,
        mut attributes: Vec<Attribute>,
    ) {
        let parameters: Vec<_> = parameters.iter().filter(|parameter| instance.keeps(parameter)).collect();
        let types: Vec<_> = parameters.iter().map(|parameter| instance.resolve(&parameter.ty)).collect();
        if !self.signatures.insert((name.to_owned(), types.clone())) {
            return;
        }
        let (first, count) = (self.parameter_lists.len(), types.len());
        for (parameter, ty) in parameters.into_iter().zip(types) {
            if let Concrete::Numeric(numeric) = ty {
                attributes.extend(self.arithmetic.get(&numeric.scalar).into_iter().flatten().cloned());
            }
            let index = self.parameters.index(rust_parameter(parameter, ty, operation.starts_with("Texture")));
            self.parameter_lists.push(index.to_string());
        }
        let result = self.results.index(rust_type(result));
        let operation = self.operations.index(rust_operation(operation));
        let requirements = self.requirements(attributes);
        self.overloads.entry(name.to_owned()).or_default().push(format!(
            "Overload {{ first_parameter: {first}, parameter_count: {count}, result: {result}, \
             operation: {operation}, requirements: {requirements} }}"
        ));
    }

    fn requirements(&mut self, mut attributes: Vec<Attribute>) -> String {
        attributes.dedup();
        format!("Requirements({})", self.requirements.index(format!("&[{}]", attributes.join(", "))))
    }

    fn finish(mut self) -> String {
        let arithmetic = Scalar::ALL.map(|scalar| {
            let attributes = self.arithmetic.remove(&scalar).unwrap_or_default();
            self.requirements(attributes)
        });
        for (variant, lists) in [("Function", self.overloads), ("Variable", self.variables)] {
            let entries =
                lists.into_iter().map(|(name, list)| (name, format!("Builtin::{variant}(&[{}])", list.join(",\n"))));
            self.builtins.extend(entries);
        }
        let mut map = phf_codegen::Map::new();
        for (name, entry) in &self.builtins {
            map.entry(name.as_str(), entry);
        }
        let table = |name, ty, rows: &[String]| {
            format!("pub static {name}: [{ty}; {}] = [{}];\n", rows.len(), rows.join(",\n"))
        };
        [
            table("REQUIREMENTS", "&[Requirement]", &self.requirements.rows),
            table("ARITHMETIC", "Requirements", &arithmetic),
            table("PARAMETERS", "Parameter", &self.parameters.rows),
            table("PARAMETER_LISTS", "u16", &self.parameter_lists),
            table("RESULTS", "BuiltinType", &self.results.rows),
            table("OPERATIONS", "Operation", &self.operations.rows),
            format!("pub static BUILTINS: phf::Map<&str, Builtin> = {};\n", map.build()),
        ]
        .concat()
    }
}

fn type_names(ty: Concrete, sized: bool) -> Vec<String> {
    let name = match ty {
        Concrete::Numeric(numeric) => return numeric_names(numeric, sized),
        Concrete::Image(image) => &image.to_string(),
        Concrete::Void => "void",
        Concrete::Sampler { shadow: false } => "sampler",
        Concrete::Sampler { shadow: true } => "samplerShadow",
        Concrete::AtomicCounter => "atomic_uint",
        Concrete::Array(..) => panic!("an array type has no name"),
    };
    vec![name.to_owned()]
}

fn numeric_names(Numeric { scalar, rows, columns }: Numeric, sized: bool) -> Vec<String> {
    let stem = if scalar.is_float() { "float" } else { scalar.name() };
    let (name, prefix) = match (sized, scalar.bits()) {
        (true, bits) => (format!("{stem}{bits}_t"), format!("{}{bits}", &stem[..1])),
        (false, _) => (scalar.name().to_owned(), scalar.prefix().to_owned()),
    };
    match (columns, rows) {
        (1, 1) => vec![name],
        (1, _) => vec![format!("{prefix}vec{rows}")],
        _ if columns == rows => vec![format!("{prefix}mat{rows}"), format!("{prefix}mat{columns}x{rows}")],
        _ => vec![format!("{prefix}mat{columns}x{rows}")],
    }
}

fn rust_type(ty: Concrete) -> String {
    let plain = |it: Numeric| format!("Type::matrix({:?}, {}, {})", it.scalar, it.columns, it.rows);
    match ty {
        Concrete::Void => "BuiltinType::Plain(Type::VOID)".to_owned(),
        Concrete::Numeric(numeric) => format!("BuiltinType::Plain({})", plain(numeric)),
        Concrete::Array(element, length) => format!("BuiltinType::Array({}, {length:?})", plain(element)),
        Concrete::Image(image) => format!("BuiltinType::Image({image:?})").replace("Storage", "ImageClass::Storage"),
        Concrete::Sampler { shadow } => format!("BuiltinType::Sampler {{ shadow: {shadow} }}"),
        Concrete::AtomicCounter => "BuiltinType::AtomicCounter".to_owned(),
    }
}

fn rust_parameter(parameter: &Parameter, ty: Concrete, of_texture: bool) -> String {
    let has = |qualifier: &str| parameter.qualifiers.iter().any(|word| word == qualifier);
    let passing = match ty {
        Concrete::Image(_) | Concrete::AtomicCounter => "Reference",
        _ if has("ref") => "Reference",
        _ if has("out") => "Out",
        _ if has("const") => "Constant",
        _ => "In",
    };
    let role = ROLES.iter().find(|(name, _)| of_texture && *name == parameter.name).map_or("empty()", |(_, role)| role);
    format!(
        "Parameter {{ ty: {}, passing: Passing::{passing}, readonly: {}, writeonly: {}, role: TextureOperands::{role} }}",
        rust_type(ty),
        has("readonly"),
        has("writeonly"),
    )
}

fn rust_operation(operation: &str) -> String {
    match operation.split_once("::") {
        Some((variant, _)) if !variant.contains('(') => format!("Operation::{variant}({operation})"),
        _ => format!("Operation::{operation}"),
    }
}
