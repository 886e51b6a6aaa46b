//! Interned words.

use std::hash::Hasher;

use cranelift_entity::{PrimaryMap, entity_impl};
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use rustc_hash::FxHasher;

/// An interned word. Symbols count up from zero, so a `SecondaryMap` can stand in for a hash map of names.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Symbol(u32);
entity_impl!(Symbol, "symbol");

/// Gives each distinct word one [`Symbol`].
#[derive(Clone, Debug, Default)]
pub(crate) struct Interner {
    words: Words,
    table: HashTable<Symbol>,
}

/// All words end to end, and where each one lies.
#[derive(Clone, Debug, Default)]
struct Words {
    text: String,
    ranges: PrimaryMap<Symbol, (u32, u32)>,
}

impl Words {
    fn get(&self, symbol: Symbol) -> &str {
        let (start, end) = self.ranges[symbol];
        &self.text[start as usize..end as usize]
    }

    fn push(&mut self, word: &str) -> Symbol {
        let start = self.text.len() as u32;
        self.text.push_str(word);
        self.ranges.push((start, self.text.len() as u32))
    }
}

impl Interner {
    pub(crate) fn with_capacity(words: usize) -> Interner {
        let (text, ranges) = (String::with_capacity(8 * words), PrimaryMap::with_capacity(words));
        Interner { words: Words { text, ranges }, table: HashTable::with_capacity(words) }
    }

    pub(crate) fn intern(&mut self, word: &str) -> Symbol {
        let words = &mut self.words;
        match self.table.entry(hash(word), |&symbol| words.get(symbol) == word, |&symbol| hash(words.get(symbol))) {
            Entry::Occupied(entry) => *entry.get(),
            Entry::Vacant(entry) => *entry.insert(words.push(word)).get(),
        }
    }

    pub(crate) fn text(&self, symbol: Symbol) -> &str {
        self.words.get(symbol)
    }

    pub(crate) fn count(&self) -> usize {
        self.words.ranges.len()
    }
}

fn hash(word: &str) -> u64 {
    let mut hasher = FxHasher::default();
    hasher.write(word.as_bytes());
    hasher.finish()
}
