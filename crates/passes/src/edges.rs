//! A directed graph on values, for the analyses that spread one fact as far as it goes.

use cranelift_entity::{EntitySet, SecondaryMap};
use texelc_ir::Value;

#[derive(Default)]
pub struct Edges {
    /// A linked list for each value. A link is one more than an index into `links`, and zero ends the list.
    heads: SecondaryMap<Value, u32>,
    links: Vec<(Value, u32)>,
}

impl Edges {
    pub fn add(&mut self, from: Value, to: Value) {
        self.links.push((to, self.heads[from]));
        self.heads[from] = self.links.len() as u32;
    }

    /// All that `roots` lead to, along these edges and those that `implied` gives for each value.
    pub fn reach<'a>(&self, roots: Vec<Value>, implied: impl Fn(Value) -> &'a [Value]) -> EntitySet<Value> {
        let mut reached = EntitySet::new();
        let mut pending = roots;
        while let Some(value) = pending.pop() {
            if !reached.insert(value) {
                continue;
            }
            pending.extend(implied(value));
            let mut link = self.heads[value];
            while link != 0 {
                let (to, next) = self.links[link as usize - 1];
                pending.push(to);
                link = next;
            }
        }
        reached
    }
}
