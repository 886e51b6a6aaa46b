//! Turns a declaration over sets into one instance for each choice of their members.

use texelc_ir::{ImageClass, ImageShape, ImageType, Numeric, Scalar};

use crate::parse::{Attribute, Declaration, DeclarationKind, Library, Parameter, SetMember, TypePattern};

const IMAGE_CLASSES: [(&str, ImageClass); 5] = [
    ("image", ImageClass::Storage),
    ("texture", ImageClass::Texture),
    ("sampler", ImageClass::Combined),
    ("shadow", ImageClass::Shadow),
    ("subpass", ImageClass::Subpass),
];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Concrete {
    Void,
    Numeric(Numeric),
    Array(Numeric, Option<u32>),
    Image(ImageType),
    Sampler { shadow: bool },
    AtomicCounter,
}

/// A declaration with one member chosen from each set that it names.
#[derive(Clone)]
pub struct Instance<'l> {
    declaration: &'l Declaration,
    choices: Vec<(&'l str, &'l SetMember)>,
}

pub fn instances<'l>(library: &'l Library, declaration: &'l Declaration) -> Vec<Instance<'l>> {
    let mut instances = vec![Instance { declaration, choices: Vec::new() }];
    let words = patterns(declaration).flat_map(|pattern| [&pattern.head].into_iter().chain(&pattern.arguments));
    for word in words {
        if let Some(members) = library.sets.get(word).filter(|_| instances[0].choice(word).is_none()) {
            let extended = |instance: &Instance<'l>, member| Instance {
                declaration,
                choices: [instance.choices.as_slice(), &[(word.as_str(), member)]].concat(),
            };
            instances =
                instances.iter().flat_map(|it| members.iter().map(move |member| extended(it, member))).collect();
        }
    }
    instances
}

/// The types that a declaration names, parameters first.
fn patterns(declaration: &Declaration) -> impl Iterator<Item = &TypePattern> {
    let parameters = match &declaration.kind {
        DeclarationKind::Function { required, .. } => required.as_slice(),
        _ => &[],
    };
    parameters.iter().map(|parameter| &parameter.ty).chain([&declaration.ty])
}

impl<'l> Instance<'l> {
    pub fn attributes(&self) -> Vec<Attribute> {
        let chosen = self.choices.iter().flat_map(|(_, member)| &member.attributes);
        self.declaration.attributes.iter().chain(chosen).cloned().collect()
    }

    pub fn keeps(&self, parameter: &Parameter) -> bool {
        parameter.condition.as_ref().is_none_or(|condition| self.number(condition) != 0)
    }

    pub fn resolve(&self, pattern: &TypePattern) -> Concrete {
        let numeric = |scalar, columns, rows| Concrete::Numeric(Numeric { scalar: self.scalar(scalar), columns, rows });
        let element = match (self.word(&pattern.head), pattern.arguments.as_slice()) {
            ("void", []) => Concrete::Void,
            ("sampler", []) => Concrete::Sampler { shadow: false },
            ("samplerShadow", []) => Concrete::Sampler { shadow: true },
            ("atomic_uint", []) => Concrete::AtomicCounter,
            (name, []) => Concrete::Numeric(vector_named(name)),
            ("vec", [scalar, size]) => numeric(scalar, 1, self.number(size)),
            ("mat", [scalar, columns, rows]) => numeric(scalar, self.number(columns), self.number(rows)),
            (name, [texel, shape]) => {
                let class = image_class(name).unwrap_or_else(|| panic!("unknown type {name}"));
                Concrete::Image(ImageType { class, texel: self.scalar(texel), shape: self.shape(shape), format: None })
            }
            (name, _) => panic!("wrong arguments for {name}"),
        };
        match (element, pattern.array) {
            (Concrete::Numeric(element), Some(length)) => Concrete::Array(element, length),
            _ => element,
        }
    }

    fn choice(&self, set: &str) -> Option<&'l str> {
        self.choices.iter().find(|(name, _)| *name == set).map(|(_, member)| member.word.as_str())
    }

    fn word<'w>(&'w self, word: &'w str) -> &'w str {
        self.choice(word).unwrap_or(word)
    }

    fn scalar(&self, word: &str) -> Scalar {
        vector_named(self.word(word)).scalar
    }

    fn shape(&self, word: &str) -> ImageShape {
        if word == "It" {
            let image = patterns(self.declaration).find(|pattern| image_class(&pattern.head).is_some());
            return self.shape(&image.expect("`It` needs an image").arguments[1]);
        }
        let name = self.word(word);
        ImageShape::ALL.into_iter().find(|it| it.to_string() == name).unwrap_or_else(|| panic!("unknown shape {name}"))
    }

    fn number(&self, word: &str) -> u32 {
        match self.word(word).split_once('.') {
            Some((shape, name)) => property(self.shape(shape), name),
            None => self.word(word).parse().unwrap_or_else(|_| panic!("{word} is no size")),
        }
    }
}

fn property(shape: ImageShape, name: &str) -> u32 {
    match name {
        "axes" => shape.axes(),
        "texel" => shape.texel_coordinates(),
        "coordinates" => shape.sample_coordinates(),
        "size" => shape.size_components(),
        "projected" => shape.axes() + 1,
        // The depth comes last, and never before the third component.
        "compared" => (shape.sample_coordinates() + 1).max(3),
        "levels" => shape.has_levels().into(),
        "multisampled" => shape.multisampled.into(),
        _ => panic!("unknown property {name}"),
    }
}

fn image_class(name: &str) -> Option<ImageClass> {
    IMAGE_CLASSES.iter().find(|(spelling, _)| *spelling == name).map(|&(_, class)| class)
}

fn vector_named(name: &str) -> Numeric {
    let (prefix, rows) =
        name.split_once("vec").map_or((None, 1), |(prefix, size)| (Some(prefix), size.parse().unwrap_or(0)));
    let named = |scalar: &Scalar| prefix.map_or(scalar.name() == name, |prefix| scalar.prefix() == prefix);
    let scalar = Scalar::ALL.into_iter().find(named).unwrap_or_else(|| panic!("unknown type {name}"));
    Numeric { scalar, rows, columns: 1 }
}
