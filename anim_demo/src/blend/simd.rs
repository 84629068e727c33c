//! What the kernels need beyond `fearless_simd`'s own operations.
//!
//! Kernel code has to be inlined into the function that enables the processor's features, so it is
//! all `#[inline(always)]`, and avoids library calls that take closures.

use fearless_simd::{f32x8, prelude::*};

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

/// Swaps rows and lanes. Each step is one instruction on x86 and Arm, which the compiler finds.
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
    let ((a0, a1), (b0, b1)) = (a.split(), b.split());
    [a0.zip_low(b0).combine(a1.zip_low(b1)), a0.zip_high(b0).combine(a1.zip_high(b1))]
}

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
