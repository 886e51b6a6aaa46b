//! Which invocation each lane runs.

use texelc_ir::kernel::{Argument, ArgumentKind, Kernel, KernelOp};
use texelc_ir::{Builder, Math, Module, Op, Scalar, Space, Span, Type, Value};

use super::barriers;
use super::lanes::Lanes;
use super::polling::may_wait_for_groups;
use crate::structure::{for_each, for_each_below};

/// Groups with rows are joined to this width, since memory is fastest in long runs.
const IMAGE_ROW: u32 = 1024;
/// Groups of one row are joined to this width only: there may be few of them, to share among the threads.
const LONE_ROW: u32 = 64;

/// The invocations of one work-item: `joined` groups side by side, cut into chunks of `lanes`.
pub struct Grid {
    pub lanes: u32,
    size: [u32; 3],
    joined: u32,
    /// Whether invocations meet: in shared memory, at a barrier, in subgroups that span rows, or by waiting.
    cooperative: bool,
    group_count: Option<Value>,
}

/// The ids of a chunk's invocations.
pub struct Ids {
    pub local: [Value; 3],
    pub group: [Value; 3],
    pub group_count: [Value; 3],
    /// The lanes that have an invocation. There is at least one.
    pub mask: Value,
}

impl Grid {
    pub fn new(module: &Module, size: [u32; 3]) -> Grid {
        let (mut cooperative, mut has_subgroups) = (may_wait_for_groups(module), false);
        module.walk(module[module.entry].body, &mut |instruction| {
            let op = module[instruction].op;
            let pointer =
                module.operands(instruction).first().and_then(|&first| module.types.as_pointer(module[first].ty));
            cooperative |= barriers::waits(op) || pointer.is_some_and(|p| p.space == Space::Workgroup);
            has_subgroups |= matches!(op, Op::Kernel(op) if op.is_collective());
        });
        // The lanes of a subgroup are neighbours in one group, so only rows of whole subgroups can be joined.
        cooperative |= has_subgroups && !size[0].is_multiple_of(Kernel::LANES);
        let rows = size[1] * size[2];
        let is_narrow = cooperative && !has_subgroups && (size[0] % Kernel::LANES == 8 || size[0] * rows <= 8);
        let lanes = if is_narrow { 8 } else { Kernel::LANES };
        let mut grid = Grid { lanes, size, joined: 1, cooperative, group_count: None };
        // A group that is a column has neighbours along its own length.
        if !cooperative && (size[0] >= 4 || rows < grid.lanes) {
            grid.join_to_width(if rows > 1 { IMAGE_ROW } else { LONE_ROW });
        }
        grid
    }

    /// Joins groups until their rows are at least this long and a whole number of vectors.
    fn join_to_width(&mut self, width: u32) {
        let step = (self.lanes >> self.size[0].trailing_zeros().min(self.lanes.ilog2())).max(1);
        self.joined = width.div_ceil(self.size[0]).next_multiple_of(step).max(self.joined);
    }

    /// Joins groups until a work-item has this many invocations, and says whether groups can be joined.
    pub fn join_to_hold(&mut self, invocations: u32) -> bool {
        if !self.cooperative {
            self.join_to_width(invocations.div_ceil(self.size[1] * self.size[2]));
        }
        !self.cooperative
    }

    fn width(&self) -> u32 {
        self.size[0] * self.joined
    }

    fn invocations(&self) -> u32 {
        self.width() * self.size[1] * self.size[2]
    }

    pub fn chunks(&self) -> u32 {
        self.invocations().div_ceil(self.lanes)
    }

    /// How many chunks are under way at once.
    pub fn live_chunks(&self) -> u32 {
        if self.cooperative { self.chunks() } else { 1 }
    }

    /// Whether each chunk lies within one row.
    fn has_whole_rows(&self) -> bool {
        self.width().is_multiple_of(self.lanes)
    }

    /// Whether an id may differ between the lanes of a chunk.
    pub fn varies(&self, id: KernelOp) -> bool {
        match id {
            KernelOp::LocalId(axis) => axis == 0 || !self.has_whole_rows(),
            KernelOp::GroupId(0) => self.joined > 1 && !self.size[0].is_multiple_of(self.lanes),
            _ => false,
        }
    }

    /// Tells the host how to launch the kernel, and adds the argument for the true number of groups.
    pub fn describe(&mut self, module: &mut Module, kernel: &mut Kernel) {
        let global = module.add_global("group_count".into(), Type::vector(Scalar::U32, 4), Space::Handle, Span::NONE);
        kernel.arguments.push(Argument { global, resource: None, kind: ArgumentKind::GroupCount });
        (kernel.local_size, kernel.groups_per_work_group) = ([1; 3], [self.joined, 1, 1]);
        self.group_count = Some(module[global].pointer);
    }

    /// What names a chunk: its index, or its column and row if groups are joined.
    pub fn place_types(&self) -> &'static [Type] {
        if self.joined > 1 { &[Type::U32; 2] } else { &[Type::U32] }
    }

    /// Appends loops over the places of the chunks that have an invocation.
    pub fn for_each_chunk(&self, builder: &mut Builder, visit: impl FnOnce(&mut Builder, &[Value])) {
        if self.joined == 1 {
            return for_each(builder, self.chunks(), |builder, index| visit(builder, &[index]));
        }
        let operands = [self.group_counts(builder)[0], self.first_group(builder)[0]];
        let left = builder.math(Math::Sub, &operands);
        let groups = builder.math_with(Math::Min, left, self.joined);
        let width = builder.math_with(Math::Mul, groups, self.size[0]);
        let padded = builder.math_with(Math::Add, width, self.lanes - 1);
        let columns = builder.math_with(Math::Div, padded, self.lanes);
        for_each(builder, self.size[1] * self.size[2], |builder, row| {
            for_each_below(builder, columns, |builder, column| visit(builder, &[column, row]));
        });
    }

    fn group_counts(&self, builder: &mut Builder) -> [Value; 3] {
        let argument = self.group_count.expect("the kernel has been described");
        let counts = builder.push(Op::Kernel(KernelOp::Argument), Type::vector(Scalar::U32, 4), &[argument]);
        [0, 1, 2].map(|axis| builder.extract(counts, axis))
    }

    fn first_group(&self, builder: &mut Builder) -> [Value; 3] {
        let [x, y, z] = [0, 1, 2].map(|axis| builder.push(Op::Kernel(KernelOp::GroupId(axis)), Type::U32, &[]));
        [builder.math_with(Math::Mul, x, self.joined), y, z]
    }

    /// Appends the ids of the chunk at `place`.
    pub fn ids(&self, lanes: &mut Lanes, place: &[Value]) -> Ids {
        let (builder, chunk) = (&mut lanes.builder, place[0]);
        let (group_count, mut group) = (self.group_counts(builder), self.first_group(builder));
        let mut mask = builder.constant(Type::BOOL, true);
        let (x, row) = if self.has_whole_rows() {
            let [column, row] = place.try_into().unwrap_or_else(|_| {
                [Math::Mod, Math::Div].map(|op| builder.math_with(op, chunk, self.width() / self.lanes))
            });
            let start = builder.math_with(Math::Mul, column, self.lanes);
            let (passed, x) = self.along_row(lanes, start);
            if self.joined > 1 {
                group[0] = lanes.math(Math::Add, &[group[0], passed]);
            }
            if lanes.varies(group[0]) {
                mask = lanes.math(Math::Less, &[group[0], group_count[0]]);
            }
            (x, row)
        } else {
            let start = builder.math_with(Math::Mul, chunk, self.lanes);
            let index = lanes.count_from(start);
            if !self.invocations().is_multiple_of(self.lanes) {
                mask = lanes.math_with(Math::Less, index, self.invocations());
            }
            (lanes.math_with(Math::Mod, index, self.size[0]), lanes.math_with(Math::Div, index, self.size[0]))
        };
        let mut divide = |op, applies: bool| match applies {
            true => lanes.math_with(op, row, self.size[1]),
            false => lanes.builder.constant(Type::U32, 0),
        };
        let local = [x, divide(Math::Mod, self.size[1] > 1), divide(Math::Div, self.size[2] > 1)];
        Ids { local, group, group_count, mask: lanes.wide(mask) }
    }

    /// For the lanes from `start` in a row: how many groups come before each, and its place in its own.
    fn along_row(&self, lanes: &mut Lanes, start: Value) -> (Value, Value) {
        let size = self.size[0];
        let [passed, x] = [Math::Div, Math::Mod].map(|op| lanes.math_with(op, start, size));
        if size.is_multiple_of(self.lanes) {
            (passed, lanes.count_from(x))
        } else if self.lanes.is_multiple_of(size) {
            let (further, x) = (lanes.pattern(|lane| lane / size), lanes.pattern(|lane| lane % size));
            (lanes.math(Math::Add, &[further, passed]), x)
        } else {
            let place = lanes.count_from(start);
            (lanes.math_with(Math::Div, place, size), lanes.math_with(Math::Mod, place, size))
        }
    }
}
