//! The lowered form of a compute shader: what OpenCL C is printed from, and what runs without a driver.
//!
//! A lowered module keeps functions, control flow and pure computation, and differs in this:
//!
//! - Every buffer, image in buffer form and `shared` variable is a *memory*: a global that is an array of scalars,
//!   and that only [`KernelOp`]s reach. Layouts, packing and bounds checks are ordinary arithmetic.
//! - `Access`, `Load` and `Store` reach only locals and private globals. Their indices are in range, and every
//!   variable is written before it is read, or has an initializer.
//! - Widened code has two more kinds of memory: in `Function` space the work-item's own, which starts unset, and in
//!   `Uniform` space with an initializer a table.
//! - No image, texture, subgroup, `Atomic` or `ArrayLength` operation is left, and no built-in variable.
//! - Every `Math` is primitive ([`crate::expand`]), and none computes on `F16`, which is only stored and converted.
//!   No integer division overflows or divides by zero, and no float converts to an integer that cannot hold it.
//!   `Mod` and `FindMsb` are unsigned, and `FindLsb` and `BitReverse` are gone.
//! - A `Barrier` that waits is for the whole group, and orders memory only within it.
//! - `Print` has a format for C's `printf`, and a scalar of just the right type for each conversion.

use crate::{Atomic, Binding, Format, Global, GroupOp, ImageShape, Memory, Name, Reduction, Scalar, Text};

/// An operation that only the lowered form has. Each comment lists the operands in brackets.
///
/// A "place" is three operands: the pointer to a memory, a `uint` index and a `bool` guard. The index counts scalars
/// of the *accessed* type from the memory's start, and a vector's components follow each other. Where the guard is
/// false nothing is touched and the result is zero; elsewhere the index is in range and below 2^31.
///
/// In widened code a load or store may have an index and a guard for each component: a gather or a scatter. A store
/// may also have one index and a guard for each component; read as signed, its index is then in range where they hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum KernelOp {
    /// \[place\]: a scalar or a vector, never of `bool`. `aligned` says that a vector lies at a multiple of its size.
    Load {
        memory: Memory,
        aligned: bool,
    },
    /// \[place, value\]
    Store {
        memory: Memory,
        aligned: bool,
    },
    /// \[place, data\]: on an integer of 32 or 64 bits. It is relaxed: barriers around it give the order.
    Atomic(Atomic),
    /// \[pointer to a global\]: the scalar or vector that the host passes for it.
    Argument,
    /// \[pointer to a native image\]: a `uint`. The axes are those of a texel's coordinate, so layers come last.
    ImageExtent(u8),
    /// \[pointer to a native image\]: whether its format has an alpha channel.
    ImageHasAlpha,
    /// \[pointer to a native image, coordinate in range\]: four components. The coordinate has 1, 2 or 4 `int`s.
    ReadImage,
    /// \[pointer to a native image, coordinate in range, four components\]
    WriteImage,
    /// \[\]: a `uint`, like the next two. The work-item's place in its work-group, along one axis.
    LocalId(u8),
    GroupId(u8),
    GroupCount(u8),
    /// \[scalar, `uint` lane\]: that lane's scalar. Only the low bits of the lane count. This and the next work on the
    /// [`Kernel::LANES`] invocations that share a vector, and are only in a module that is lowered for widening.
    /// In widened code this one takes and gives vectors, and the next is gone.
    Shuffle,
    /// \[scalar, constant cluster size\]
    Combine(GroupOp, Reduction),
    /// \[`bool`\]: true if the operand is, and perhaps if it is for another invocation. Only in a module that is
    /// lowered for widening, where a branch on it needs no masks.
    AnyLane,
    /// \[vector, vector, constant vector of positions in the two\]: only in widened code.
    Permute,
    /// \[pointer to a memory, any `uint` index\]: only in widened code. It hints that the scalar will be loaded.
    Prefetch,
    /// Only in a module that is lowered for checking. See [`Watch`] for the operands.
    Watch(Watch),
}

/// Tells a checker what the source does at this point, which the lowered code no longer shows. It changes nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Watch {
    /// \[\]: one of the shader's own barriers for the group. Lowering adds others, which order nothing for it.
    GroupBarrier,
    /// \[\]: the same for a subgroup.
    SubgroupBarrier,
    /// \[\]: the invocation returns before the end of `main`.
    Return,
    /// \[index, length\]: 32-bit integers or vectors of them. Read as unsigned, each index should be below its length.
    /// The text says what is indexed.
    Range(Text),
}

impl KernelOp {
    /// See [`crate::Op::is_pure`].
    pub fn is_pure(self) -> bool {
        use KernelOp::*;
        matches!(self, AnyLane | Permute | Argument | ImageExtent(_) | ImageHasAlpha)
            || matches!(self, LocalId(_) | GroupId(_) | GroupCount(_))
    }

    /// Whether the result depends on which other invocations are active.
    pub fn is_collective(self) -> bool {
        matches!(self, KernelOp::Shuffle | KernelOp::Combine(..))
    }

    /// See [`crate::Op::has_effects`].
    pub fn has_effects(self) -> bool {
        match self {
            KernelOp::Load { memory, .. } => memory.is_live(),
            KernelOp::ReadImage => false,
            _ if self.is_collective() => false,
            _ => !self.is_pure(),
        }
    }
}

/// How to call a lowered module.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Kernel {
    /// The resources that the shader uses, in order of set and binding, then its push constants, then the hidden ones.
    pub arguments: Vec<Argument>,
    /// The shader's own `local_size`.
    pub group_size: [u32; 3],
    /// The work-items in one OpenCL work-group: `group_size`, unless the kernel is widened.
    pub local_size: [u32; 3],
    /// How many of the shader's groups one OpenCL work-group runs. Along each axis, the global size is
    /// `groups.div_ceil(groups_per_work_group) * local_size`.
    pub groups_per_work_group: [u32; 3],
    pub shared_bytes: u32,
    pub needs: Needs,
}

impl Kernel {
    /// The function's name in OpenCL C, which forbids `main`.
    pub const NAME: &str = "main_kernel";
    /// A subgroup is this many invocations, with neighbouring values of `gl_LocalInvocationIndex`. Most GPUs have this
    /// size, and real shaders take it for granted.
    pub const SUBGROUP_SIZE: u32 = 32;
    /// How many invocations share a vector in widened code, unless their group is narrower.
    pub const LANES: u32 = 16;
    /// Every buffer and `shared` memory starts at a multiple of this many bytes.
    pub const ALIGNMENT: u32 = 16;

    /// Whether it has the form for CPUs.
    pub fn is_widened(&self) -> bool {
        self.arguments.last().is_some_and(|last| last.kind == ArgumentKind::GroupCount)
    }
}

/// What a device must have, beyond OpenCL 1.2 and the images among the arguments.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Needs {
    pub doubles: bool,
    pub atomics_64: bool,
    pub image_writes_3d: bool,
    pub read_write_images: bool,
}

impl Needs {
    /// The OpenCL extensions among them.
    pub fn extensions(self) -> impl Iterator<Item = &'static str> {
        let all = [
            (self.doubles, "cl_khr_fp64"),
            (self.atomics_64, "cl_khr_int64_base_atomics"),
            (self.atomics_64, "cl_khr_int64_extended_atomics"),
            (self.image_writes_3d, "cl_khr_3d_image_writes"),
        ];
        all.into_iter().filter_map(|(needed, name)| needed.then_some(name))
    }

    /// The options for `clBuildProgram`. OpenCL C 1.2 needs none, and PoCL 7 loses its image functions if it is named.
    pub fn build_options(self) -> &'static str {
        if self.read_write_images { "-cl-std=CL3.0" } else { "" }
    }
}

/// One parameter of the kernel.
#[derive(Clone, Debug, PartialEq)]
pub struct Argument {
    /// What stands for it in the lowered module.
    pub global: Global,
    /// The resource that it is, or that it describes. Only [`ArgumentKind::GroupCount`] has none.
    pub resource: Option<Resource>,
    pub kind: ArgumentKind,
}

/// One of the shader's resources. Each element of an array of images or blocks is one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Resource {
    /// Its declaration: the same handle before and after lowering.
    pub declaration: Global,
    /// The variable's name, or the block's if it has no instance name.
    pub name: Name,
    pub binding: Option<Binding>,
    /// Its place in an array, with the last dimension fastest.
    pub element: Option<u32>,
}

/// What the host passes for an [`Argument`].
#[derive(Clone, Debug, PartialEq)]
pub enum ArgumentKind {
    /// A `cl_mem` of at least `min_bytes`: a block, the buffer of an atomic counter, or a uniform outside blocks,
    /// which is laid out as in `std430`.
    Buffer { min_bytes: u32, usage: Usage },
    /// A `cl_mem`: an image or a buffer, as `form` says.
    Image { form: ImageForm, shape: ImageShape, texel: Scalar, usage: Usage },
    /// The block's bytes, by value. `bytes` is a multiple of 8.
    PushConstants { bytes: u32 },
    /// Hidden, a `uint`: the bytes in a buffer that ends in a runtime-sized array. Below 2^31.
    BufferSize,
    /// Hidden, a `uint4`: an image's size along each axis of a texel's coordinate, padded to three with ones (so a
    /// cube counts its faces), then its samples if it is multisampled and its levels if not.
    ImageExtent,
    /// Hidden, a `uint4`: the groups to run along each axis, and a zero. Only a widened kernel has it.
    GroupCount,
}

/// How an image reaches the kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ImageForm {
    /// An OpenCL image, with the format's [`crate::OpenClFormat`]. Without a format, any of the texel's type serves.
    /// A cube is an array of 2D layers.
    Native(Option<Format>),
    /// Packed texels with no padding: sample fastest, then x, y, z or layer, and level. Fewer than 2^31 channels.
    Buffer(Format),
}

/// What the kernel does to a resource. A native image is `read_write` if both hold, and `read_only` if neither does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    pub reads: bool,
    pub writes: bool,
}

/// How a texture is sampled. It is fixed when the kernel is compiled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Sampler {
    /// Within a level, and between levels.
    pub filter: Filter,
    pub address: Address,
}

/// Whether sampling takes the nearest texel or mixes its neighbours.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Filter {
    Nearest,
    #[default]
    Linear,
}

/// What lies outside a texture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Address {
    /// The nearest texel on the edge.
    #[default]
    Clamp,
    Repeat,
    Mirror,
    /// Transparent black.
    Border,
}
