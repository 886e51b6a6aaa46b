use std::fmt;
use std::marker::PhantomData;

/// A run of nodes. Index the [`Ast`](super::Ast) with it to get them as a slice.
pub struct List<T> {
    start: u32,
    len: u32,
    element: PhantomData<T>,
}

impl<T> List<T> {
    pub const EMPTY: List<T> = List { start: 0, len: 0, element: PhantomData };

    pub fn len(self) -> usize {
        self.len as usize
    }

    pub fn is_empty(self) -> bool {
        self.len == 0
    }
}

impl<T> Clone for List<T> {
    fn clone(&self) -> List<T> {
        *self
    }
}

impl<T> Copy for List<T> {}

impl<T> fmt::Debug for List<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}..{}", self.start, self.start + self.len)
    }
}

/// The elements of all lists of one type.
#[derive(Clone, Debug)]
pub(crate) struct Pool<T> {
    elements: Vec<T>,
}

impl<T> Default for Pool<T> {
    fn default() -> Pool<T> {
        Pool { elements: Vec::new() }
    }
}

impl<T> Pool<T> {
    pub(crate) fn get(&self, list: List<T>) -> &[T] {
        &self.elements[list.start as usize..][..list.len()]
    }
}
