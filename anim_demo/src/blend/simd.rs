//! What the kernels need beyond `fearless_simd`'s own operations.
//!
//! Kernel code has to be inlined into the function that enables the processor's features, so it is
//! all `#[inline(always)]`, and avoids library calls that take closures.

#[cfg(target_arch = "x86_64")]
use fearless_simd::Avx2;
use fearless_simd::{f32x8, prelude::*};

use super::SkinMatrix;
use crate::rig::{LANES, Row};

impl Row {
    #[inline(always)]
    pub(super) fn load<S: Simd>(&self, simd: S) -> f32x8<S> {
        f32x8::load_array_ref(simd, &self.0)
    }

    #[inline(always)]
    pub(super) fn store<S: Simd>(&mut self, value: f32x8<S>) {
        value.store_array(&mut self.0);
    }
}

/// Swaps rows and lanes.
#[inline(always)]
pub(super) fn transpose<S: Simd>([a, b, c, d, e, f, g, h]: [f32x8<S>; LANES]) -> [f32x8<S>; LANES] {
    let ([a, b, c, d], [e, f, g, h]) = (transpose_halves(a, b, c, d), transpose_halves(e, f, g, h));
    let ([r0, r4], [r1, r5], [r2, r6], [r3, r7]) =
        (swap_halves(a, e), swap_halves(b, f), swap_halves(c, g), swap_halves(d, h));
    [r0, r1, r2, r3, r4, r5, r6, r7]
}

/// Transposes the low and the high four lanes as two 4×4 matrices.
#[inline(always)]
fn transpose_halves<S: Simd>(a: f32x8<S>, b: f32x8<S>, c: f32x8<S>, d: f32x8<S>) -> [f32x8<S>; 4] {
    let ([ac_low, ac_high], [bd_low, bd_high]) = (zip_halves(a, c), zip_halves(b, d));
    let ([r0, r1], [r2, r3]) = (zip_halves(ac_low, bd_low), zip_halves(ac_high, bd_high));
    [r0, r1, r2, r3]
}

#[inline(always)]
fn zip_halves<S: Simd>(a: f32x8<S>, b: f32x8<S>) -> [f32x8<S>; 2] {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = a.simd.level().as_avx2() {
        let [low, high] =
            zip_halves_avx2(avx2, a.to_array().simd_into(avx2), b.to_array().simd_into(avx2));
        return [low.to_array().simd_into(a.simd), high.to_array().simd_into(a.simd)];
    }
    let ((a0, a1), (b0, b1)) = (a.split(), b.split());
    [a0.zip_low(b0).combine(a1.zip_low(b1)), a0.zip_high(b0).combine(a1.zip_high(b1))]
}

// The portable form compiles to twice as many shuffles, of half the width.
#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    #[inline(always)]
    fn zip_halves_avx2(avx2: Avx2, a: f32x8<Avx2>, b: f32x8<Avx2>) -> [f32x8<Avx2>; 2] {
        use std::arch::x86_64::{_mm256_unpackhi_ps, _mm256_unpacklo_ps};
        [
            _mm256_unpacklo_ps(a.into(), b.into()).simd_into(avx2),
            _mm256_unpackhi_ps(a.into(), b.into()).simd_into(avx2),
        ]
    }
);

#[inline(always)]
fn swap_halves<S: Simd>(a: f32x8<S>, b: f32x8<S>) -> [f32x8<S>; 2] {
    let ((a0, a1), (b0, b1)) = (a.split(), b.split());
    [a0.combine(b0), a1.combine(b1)]
}

/// Builds an array from an expression of its index, as `array::from_fn` does, but always inline.
macro_rules! unrolled {
    ($index:ident in [$($value:literal),+] => $element:expr) => {
        [$({
            let $index: usize = $value;
            $element
        }),+]
    };
}
pub(super) use unrolled;

/// Starts to bring `lines` into the cache, where the processor lets safe code ask for that.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
pub(super) fn prefetch<S: Simd>(simd: S, lines: &[SkinMatrix]) {
    #[cfg(target_arch = "x86_64")]
    if let Some(sse2) = simd.level().as_sse2() {
        prefetch_on_x86(sse2, lines);
    }
}

#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    #[inline(always)]
    fn prefetch_on_x86(sse2: Sse2, lines: &[SkinMatrix]) {
        use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
        for line in lines {
            _mm_prefetch::<_MM_HINT_T1>(std::ptr::from_ref(line).cast());
        }
    }
);
