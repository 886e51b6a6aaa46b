//! What texelc refuses, so that no shader can exhaust the stack, time or memory. `docs/limits.md` is made from this.

/// One limit, for the manual.
#[derive(Clone, Copy, Debug)]
pub struct Limit {
    /// The stage or target that has it.
    pub area: &'static str,
    /// What is counted.
    pub what: &'static str,
    /// The largest count that is accepted.
    pub most: u64,
}

macro_rules! limits {
    ($($area:literal { $(#[doc = $what:literal] $name:ident: $ty:ty = $most:expr;)* })*) => {
        $($(#[doc = $what] pub const $name: $ty = $most;)*)*

        /// Every limit, grouped by area.
        pub const ALL: &[Limit] = &[$($(Limit { area: $area, what: $what, most: $name as u64 },)*)*];
    };
}

limits! {
    "Text" {
        /// Bytes of a shader and its includes, as UTF-8
        SOURCE_BYTES: usize = 16 << 20;
        /// Tokens and line breaks in them
        TOKENS: usize = 1 << 23;
        /// Bytes of one name, number or string
        TOKEN_BYTES: usize = 4096;
        /// Includes inside one another
        INCLUDE_DEPTH: usize = 100;
        /// Files included, counting repeats that no guard prevents
        INCLUDED_FILES: usize = 50_000;
        /// Parameters of a macro
        MACRO_PARAMETERS: usize = 255;
        /// Macro uses inside one another's arguments, and operators inside one another in an `#if`
        MACRO_NESTING: usize = 200;
        /// Tokens that expanding macros handles
        EXPANDED_TOKENS: usize = 1 << 23;
        /// Bytes of preprocessed text
        PREPROCESSED_BYTES: usize = 64 << 20;
    }
    "Code" {
        /// Statements and expressions inside one another. Chains such as `a + b + c` and `else if` do not nest
        NESTING: u32 = 200;
        /// Instructions and constants in all functions
        INSTRUCTIONS: usize = 5_500_000;
        /// Instructions copied to specialise functions for their images and samplers
        SPECIALISED_INSTRUCTIONS: usize = 1 << 20;
        /// Parameters of a function, and arguments of a call
        PARAMETERS: usize = 255;
        /// Functions of one name
        OVERLOADS: usize = 1024;
        /// Labels of a `switch`
        SWITCH_LABELS: usize = 16_383;
        /// Global variables and resources
        GLOBALS: usize = 65_000;
        /// Errors reported, after which compiling stops; and warnings reported, after which it goes on
        DIAGNOSTICS: usize = 100;
    }
    "Types and layouts" {
        /// Arrays and structs inside one another
        TYPE_DEPTH: u32 = 64;
        /// Members of a struct or block, counting nested ones
        TYPE_MEMBERS: u32 = 16_383;
        /// Scalars in a type
        TYPE_SCALARS: u64 = 1 << 31;
        /// Scalars in all constant arrays and structs, counting nested ones at each use
        CONSTANT_SCALARS: u64 = 1 << 23;
        /// Members of all structs and blocks, counting nested ones at each use
        ALL_MEMBERS: usize = 1 << 20;
        /// Bytes of a block
        BLOCK_BYTES: u32 = u32::MAX - 1;
        /// `set`
        SET: u32 = 62;
        /// `binding`
        BINDING: u32 = 65_534;
        /// `location`
        LOCATION: u32 = 4094;
        /// `local_size_x` and `local_size_y`
        GROUP_WIDTH: u32 = 1024;
        /// `local_size_z`
        GROUP_DEPTH: u32 = 64;
    }
    "SPIR-V" {
        /// Ids in a module
        SPIRV_IDS: u32 = 4_194_302;
        /// Operands of an instruction, such as the elements of a constant array
        SPIRV_OPERANDS: usize = 65_532;
        /// Loads and stores that copy one struct to or from a block
        SPIRV_COPY_PIECES: u32 = 4096;
    }
    "OpenCL C and running" {
        /// Invocations in a workgroup
        KERNEL_INVOCATIONS: u64 = 1 << 16;
        /// Scalars in a variable of one invocation, which drivers keep on a stack
        KERNEL_PRIVATE_SCALARS: u32 = 1 << 16;
        /// Bytes of a `shared` variable
        KERNEL_SHARED_BYTES: u32 = 1 << 24;
        /// Bytes of a block, without an array whose size is open
        KERNEL_BLOCK_BYTES: u32 = i32::MAX as u32;
        /// Bytes of push constants, which are an argument that drivers copy to a stack
        KERNEL_PUSH_BYTES: u32 = 1 << 16;
        /// Resources in an array that is indexed at run time
        KERNEL_INDEXED_RESOURCES: u32 = 256;
        /// Globals passed by all calls together, since OpenCL C has no global variables
        KERNEL_PASSED_GLOBALS: usize = 1 << 21;
        /// The width of a conversion in `debugPrintfEXT`
        PRINTED_WIDTH: u32 = 255;
        /// Its precision. PoCL writes the digits to a buffer of 64 bytes, unchecked
        PRINTED_PRECISION: u32 = 50;
        /// Instructions once all calls are inlined, for `--tune cpu` and the `cpu` device
        WIDENED_INSTRUCTIONS: usize = 100_000;
        /// Scalars in an array or struct that is copied as a whole, for `--tune cpu` and the `cpu` device
        WIDENED_VALUE_SCALARS: u32 = 4096;
        /// Bytes of the variables of the groups that one work-item runs, for `--tune cpu`
        WIDENED_PRIVATE_BYTES: u64 = 1 << 20;
        /// Branches and loops inside one another where a call is inlined, as `--tune cpu` and the `cpu` device need
        INLINED_NESTING: u32 = 96;
        /// Bytes of a group's arrays for lavapipe, and for `--tune portable` on a CPU: they are on one thread's stack
        CPU_DRIVER_PRIVATE_BYTES: u64 = 4 << 20;
        /// Branches and loops inside one another on lavapipe, which drops those past 80. An early exit nests what follows
        LAVAPIPE_NESTING: u32 = 76;
        /// Bytes of one buffer or image on the `opencl` and `cpu` devices
        RESOURCE_BYTES: u64 = i32::MAX as u64;
        /// Bytes of one buffer or image in `texelc run` on any device, and of the picture in a file
        PIPELINE_RESOURCE_BYTES: u64 = 1 << 32;
        /// Resources bound to one array
        BOUND_ELEMENTS: u32 = 4096;
        /// Steps of a pipeline, with all repetitions
        PIPELINE_STEPS: u64 = 1 << 22;
    }
    "WGSL, MSL and HLSL" {
        /// Statements inside one another, with a loop or a `switch` counting twice
        TRANSLATED_NESTING: u32 = 126;
        /// Locations of inputs, or of outputs
        TRANSLATED_LOCATIONS: u32 = 256;
        /// Parts of a value that is copied to or from a block. A long array counts as one element
        TRANSLATED_PIECES: u32 = 1 << 14;
        /// The number of functions, times that of constants and globals
        TRANSLATED_COPIES: usize = 1 << 22;
        /// Buffers in MSL, beside the one for their sizes
        MSL_BUFFERS: u8 = 30;
        /// Textures in MSL
        MSL_TEXTURES: u8 = 128;
        /// Samplers in MSL
        MSL_SAMPLERS: u8 = 16;
    }
}
