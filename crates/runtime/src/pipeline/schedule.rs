//! The plan with its loops unrolled: which calls run, in which order.

use indexmap::IndexSet;
use texelc::limits::PIPELINE_STEPS;

use super::contents::{Contents, Extent};
use super::description::Repeat;
use super::plan::{Level, Node, Plan};
use crate::{Error, Result};

/// A pass, and the memory and level in each of its bindings.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Call {
    pub pass: usize,
    pub bound: Vec<(usize, Option<u32>)>,
}

#[derive(Default)]
pub(super) struct Schedule {
    pub calls: IndexSet<Call>,
    /// Each dispatch, as an index into `calls`.
    pub order: Vec<usize>,
    /// Where in `order` each repetition ends.
    pub ends: Vec<usize>,
    /// For each resource, the resource whose memory it has after the swaps so far.
    pub memory: Vec<usize>,
}

impl Schedule {
    pub fn new(plan: &Plan, contents: &[Contents], repeat: u32) -> Result<Schedule> {
        if steps(plan, contents, &plan.steps)?.saturating_mul(repeat.into()) > PIPELINE_STEPS {
            return Err(Error::Invalid(format!("the repetitions come to more than {PIPELINE_STEPS} steps")));
        }
        let mut schedule = Schedule { memory: (0..contents.len()).collect(), ..Schedule::default() };
        for _ in 0..repeat {
            schedule.add(plan, contents, &plan.steps, 0)?;
            schedule.ends.push(schedule.order.len());
        }
        Ok(schedule)
    }

    fn add(&mut self, plan: &Plan, contents: &[Contents], nodes: &[Node], repetition: u32) -> Result<()> {
        for node in nodes {
            match node {
                &Node::Pass(pass) => self.add_call(plan, contents, pass, repetition)?,
                Node::Loop { body, repeat, swap } => {
                    let swap = swap.as_ref().map(|names| swapped(plan, contents, names)).transpose()?;
                    for repetition in 0..count(plan, contents, repeat)? {
                        self.add(plan, contents, body, repetition)?;
                        swap.into_iter().for_each(|[first, second]| self.memory.swap(first, second));
                    }
                }
            }
        }
        Ok(())
    }

    fn add_call(&mut self, plan: &Plan, contents: &[Contents], pass: usize, repetition: u32) -> Result<()> {
        let mut bound = Vec::new();
        for &(resource, level) in plan.passes[pass].bindings.values() {
            let level = match level {
                Level::All => None,
                Level::Fixed(level) => Some(level),
                Level::Counted(ahead) => Some(repetition.saturating_add(ahead)),
            };
            if let Some(level) = level
                && let count = levels(plan, contents, resource)?
                && level >= count
            {
                let name = plan.name(resource);
                return Err(Error::Invalid(format!("`{name}` has no level {level}: its `levels` is {count}")));
            }
            bound.push((self.memory[resource], level));
        }
        self.order.push(self.calls.insert_full(Call { pass, bound }).0);
        Ok(())
    }
}

/// The passes and loops that running `nodes` once comes to.
fn steps(plan: &Plan, contents: &[Contents], nodes: &[Node]) -> Result<u64> {
    nodes.iter().try_fold(nodes.len() as u64, |sum, node| {
        let Node::Loop { body, repeat, .. } = node else { return Ok(sum) };
        Ok(sum.saturating_add(steps(plan, contents, body)?.saturating_mul(count(plan, contents, repeat)?.into())))
    })
}

fn count(plan: &Plan, contents: &[Contents], repeat: &Repeat) -> Result<u32> {
    match repeat {
        Repeat::Count(count) => Ok(count.0),
        Repeat::Levels { levels: name } => Ok(levels(plan, contents, plan.index(name)?)? - 1),
    }
}

fn levels(plan: &Plan, contents: &[Contents], resource: usize) -> Result<u32> {
    match contents[resource].extent {
        Extent::Image(info) => Ok(info.levels),
        Extent::Buffer { .. } => {
            Err(Error::Invalid(format!("`{}` is a buffer, which has no levels", plan.name(resource))))
        }
    }
}

fn swapped(plan: &Plan, contents: &[Contents], [first, second]: &[String; 2]) -> Result<[usize; 2]> {
    let pair = [plan.index(first)?, plan.index(second)?];
    if contents[pair[0]].extent != contents[pair[1]].extent {
        return Err(Error::Invalid(format!("`{first}` and `{second}` differ in size or format, so they cannot swap")));
    }
    Ok(pair)
}
