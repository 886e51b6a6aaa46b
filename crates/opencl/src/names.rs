//! Identifiers that are the shader's own wherever OpenCL C and its drivers' headers leave them free.

use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};

const KEYWORDS: &str = "\
    alignas alignof asm auto bool break case complex const constant constexpr continue default do else enum extern \
    false for generic global goto if imaginary inline kernel linux local main main_kernel nullptr pipe private register \
    restrict return signed sizeof static struct switch true typedef typeof uniform union unix unsigned void volatile while";

const FUNCTIONS: &str = "\
    abs abs_diff acos acosh acospi add_sat all any asin asinh asinpi atan atan2 atan2pi atanh atanpi barrier bitselect \
    cbrt ceil clamp clz copysign cos cosh cospi cross ctz degrees distance dot erf erfc exp exp10 exp2 expm1 fabs fdim \
    floor fma fmax fmin fmod fract frexp hadd hypot ilogb isequal isfinite isgreater isgreaterequal isinf isless \
    islessequal islessgreater isnan isnormal isnotequal isordered isunordered ldexp length lgamma lgamma_r log log10 \
    log1p log2 logb mad mad24 mad_hi mad_sat max maxmag mem_fence memcpy memmove memset min minmag mix modf mul24 mul_hi \
    nan nextafter normalize popcount pow pown powr prefetch printf radians read_mem_fence remainder remquo rhadd rint \
    rootn rotate round rsqrt select shuffle shuffle2 sign signbit sin sincos sinh sinpi smoothstep sqrt step sub_sat tan \
    tanh tanpi tgamma to_global to_local to_private trunc upsample vec_step wait_group_events write_mem_fence \
    fast_distance fast_length fast_normalize half_cos half_divide half_exp half_exp10 half_exp2 half_log half_log10 \
    half_log2 half_powr half_recip half_rsqrt half_sin half_sqrt half_tan read_only read_write write_only \
    get_work_dim get_fence get_default_queue kernel_exec static_assert thread_local";

/// With or without a size after them.
const TYPES: &str = "bool char double float half int long quad short uchar uint ulong ulonglong ushort";

const PREFIXES: &str = "\
    _ amd_ arm_ as_ async_work_ atom_ atomic_ cl_ cles_ clk_ convert_ enqueue_ get_enqueued_ get_global_ get_group_ \
    get_image_ get_local_ get_max_sub_ get_num_ get_sub_group_ intel_ memory_order memory_scope native_ ndrange_ pocl_ \
    read_image sub_group_ vload vstore work_group_ write_image";

fn is_reserved(name: &str) -> bool {
    static LISTS: LazyLock<[FxHashSet<&str>; 4]> =
        LazyLock::new(|| [KEYWORDS, FUNCTIONS, TYPES, PREFIXES].map(|list| list.split(' ').collect()));
    let [keywords, functions, types, prefixes] = &*LISTS;
    let without_size = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == 'x');
    let looks_like_macro = name.len() > 2 && name.bytes().take(3).all(|byte| !byte.is_ascii_lowercase());
    looks_like_macro
        || name.ends_with("_t")
        || keywords.contains(name)
        || functions.contains(name)
        || types.contains(without_size)
        || prefixes.iter().any(|prefix| name.starts_with(prefix))
}

/// The identifiers of one scope, each with the number of names that have been made from it.
#[derive(Default)]
pub struct Names(FxHashMap<String, u32>);

impl Names {
    /// An identifier like `wish` that neither this scope nor `outer` has.
    pub fn claim(&mut self, wish: &str, outer: Option<&Names>) -> String {
        let mut stem = wish.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        if stem.is_empty() || stem.starts_with('_') {
            stem.insert(0, 'v');
        }
        if !self.0.contains_key(&stem) && is_reserved(&stem) {
            stem.push('_');
        }
        let separator = if stem.ends_with('_') { "" } else { "_" };
        loop {
            let made = self.0.entry(stem.clone()).or_insert(0);
            *made += 1;
            let name = if *made == 1 { stem.clone() } else { format!("{stem}{separator}{made}") };
            if outer.is_none_or(|outer| !outer.0.contains_key(&name)) && (name == stem || self.reserve(&name)) {
                return name;
            }
        }
    }

    /// Takes `name` as it is, if this scope does not have it.
    pub fn reserve(&mut self, name: &str) -> bool {
        !self.0.contains_key(name) && self.0.insert(name.to_owned(), 1).is_none()
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }
}

#[cfg(test)]
mod tests {
    use super::Names;

    #[test]
    fn reserved_and_repeated_names_change_and_others_stay() {
        let mut names = Names::default();
        let wishes = ["sum", "sum_2", "sum", "kernel", "kernel_", "half", "float4", "read_imagef", "M_PI", "__x", "N"];
        let given = wishes.map(|wish| names.claim(wish, None));
        let expected =
            ["sum", "sum_2", "sum_3", "kernel_", "kernel_2", "half_", "float4_", "read_imagef_", "M_PI_", "v__x", "N"];
        assert_eq!(given, expected);
        assert_eq!(Names::default().claim("sum", Some(&names)), "sum_4");
    }
}
