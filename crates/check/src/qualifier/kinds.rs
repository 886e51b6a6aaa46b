//! One bit for each kind of qualifier, so that a declaration can say in one set which it allows.

use bitflags::bitflags;

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Kinds: u64 {
        const CONST = 1 << 0;
        const IN = 1 << 1;
        const OUT = 1 << 2;
        const UNIFORM = 1 << 3;
        const BUFFER = 1 << 4;
        const SHARED = 1 << 5;
        const SMOOTH = 1 << 6;
        const FLAT = 1 << 7;
        const NO_PERSPECTIVE = 1 << 8;
        const CENTROID = 1 << 9;
        const SAMPLE = 1 << 10;
        const PATCH = 1 << 11;
        const INVARIANT = 1 << 12;
        const PRECISE = 1 << 13;
        const HIGH_PRECISION = 1 << 14;
        const RELAXED = 1 << 15;
        const COHERENT = 1 << 16;
        const NON_PRIVATE = 1 << 17;
        const VOLATILE = 1 << 18;
        const RESTRICT = 1 << 19;
        const READONLY = 1 << 20;
        const WRITEONLY = 1 << 21;
        const NON_UNIFORM = 1 << 22;

        const FORMAT = 1 << 23;
        const PACKING = 1 << 24;
        const MATRIX_ORDER = 1 << 25;
        const PUSH_CONSTANT = 1 << 26;
        const REFERENCE = 1 << 27;
        const EARLY_TESTS = 1 << 28;
        const ORIGIN_UPPER_LEFT = 1 << 29;
        const PIXEL_CENTER_INTEGER = 1 << 30;
        const DEPTH_ANY = 1 << 31;
        const DEPTH_GREATER = 1 << 32;
        const DEPTH_LESS = 1 << 33;
        const DEPTH_UNCHANGED = 1 << 34;
        const PIXEL_ORDERED = 1 << 35;
        const PIXEL_UNORDERED = 1 << 36;
        const SAMPLE_ORDERED = 1 << 37;
        const SAMPLE_UNORDERED = 1 << 38;

        // These take a number.
        const SET = 1 << 39;
        const BINDING = 1 << 40;
        const OFFSET = 1 << 41;
        const ALIGN = 1 << 42;
        const REFERENCE_ALIGN = 1 << 43;
        const LOCATION = 1 << 44;
        const COMPONENT = 1 << 45;
        const INDEX = 1 << 46;
        const CONSTANT_ID = 1 << 47;
        const ATTACHMENT = 1 << 48;
        const XFB_BUFFER = 1 << 49;
        const XFB_OFFSET = 1 << 50;
        const XFB_STRIDE = 1 << 51;
        const SIZE_X = 1 << 52;
        const SIZE_Y = 1 << 53;
        const SIZE_Z = 1 << 54;
        const SIZE_X_ID = 1 << 55;
        const SIZE_Y_ID = 1 << 56;
        const SIZE_Z_ID = 1 << 57;
    }
}

impl Kinds {
    /// The kinds from `self` to `last`, in the order of their declaration.
    const fn through(self, last: Kinds) -> Kinds {
        Kinds::from_bits_retain(2 * last.bits() - self.bits())
    }

    pub const STORAGE: Kinds = Kinds::IN.through(Kinds::SHARED);
    pub const INTERPOLATION: Kinds = Kinds::SMOOTH.through(Kinds::NO_PERSPECTIVE);
    pub const SAMPLING: Kinds = Kinds::CENTROID.through(Kinds::SAMPLE);
    pub const PRECISION: Kinds = Kinds::HIGH_PRECISION.through(Kinds::RELAXED);
    pub const MEMORY: Kinds = Kinds::COHERENT.through(Kinds::WRITEONLY);
    pub const DEPTH: Kinds = Kinds::DEPTH_ANY.through(Kinds::DEPTH_UNCHANGED);
    pub const INTERLOCK: Kinds = Kinds::PIXEL_ORDERED.through(Kinds::SAMPLE_UNORDERED);
    pub const DESCRIPTOR: Kinds = Kinds::SET.through(Kinds::BINDING);
    pub const FEEDBACK: Kinds = Kinds::XFB_BUFFER.through(Kinds::XFB_STRIDE);
    pub const LOCAL_SIZE: Kinds = Kinds::SIZE_X.through(Kinds::SIZE_Z_ID);
    /// What a variable, a parameter and a result may all have.
    pub const OF_ANY_VALUE: Kinds = Kinds::PRECISION.union(Kinds::PRECISE).union(Kinds::NON_UNIFORM);
    pub const NUMBERED: Kinds = Kinds::SET.through(Kinds::SIZE_Z_ID);
}
