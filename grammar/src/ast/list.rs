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
    /// A stack of the lists that the parser has not finished. They nest, so the innermost is on top.
    open: Vec<T>,
}

/// Where an unfinished list starts in its pool's stack.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Open(u32);

impl<T> Default for Pool<T> {
    fn default() -> Pool<T> {
        Pool { elements: Vec::new(), open: Vec::new() }
    }
}

impl<T: Copy> Pool<T> {
    pub(crate) fn get(&self, list: List<T>) -> &[T] {
        &self.elements[list.start as usize..][..list.len()]
    }

    /// Adds to the innermost unfinished list, and gives the start of a list that would begin with this element.
    pub(crate) fn push(&mut self, element: T) -> Open {
        if self.open.capacity() == 0 {
            self.open.reserve(FIRST_CAPACITY);
            self.elements.reserve(FIRST_CAPACITY);
        }
        self.open.push(element);
        Open(self.open.len() as u32 - 1)
    }

    pub(crate) fn finish(&mut self, open: Open) -> List<T> {
        let start = self.elements.len() as u32;
        // Most lists are too short for a call of `memcpy` to pay.
        for &element in &self.open[open.0 as usize..] {
            self.elements.push(element);
        }
        self.open.truncate(open.0 as usize);
        List { start, len: self.elements.len() as u32 - start, element: PhantomData }
    }

    /// Takes the elements of an unfinished list that turned out not to be one.
    pub(crate) fn take(&mut self, open: Open) -> impl Iterator<Item = T> {
        self.open.drain(open.0 as usize..)
    }

    pub(crate) fn finish_any(&mut self, open: Option<Open>) -> List<T> {
        open.map_or(List::EMPTY, |open| self.finish(open))
    }
}

/// Enough for a small shader, which then never grows a pool.
const FIRST_CAPACITY: usize = 16;
