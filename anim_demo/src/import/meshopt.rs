//! Decompresses a buffer view under `EXT_meshopt_compression` or `KHR_meshopt_compression`.

use meshoptimizer_rs::{
    Error, Workspace,
    codec::{self, Mode},
};

use super::{error::Fault, schema::Meshopt};

/// The codec's best case: one control byte for four constant bytes in each of 256 elements.
const MAX_EXPANSION: usize = 4 * 256;

/// The number of bytes that [`decode`] returns.
pub fn decoded_len(layout: &Meshopt) -> usize {
    layout.count.0.saturating_mul(layout.byte_stride.0)
}

pub fn decode(layout: &Meshopt, compressed: &[u8]) -> Result<Vec<u8>, Fault> {
    // The decoder would find this out only after allocating the output.
    if decoded_len(layout) / MAX_EXPANSION > compressed.len() {
        return Err(Fault::Meshopt("its count is more than its bytes can hold".to_owned()));
    }
    run_codec(layout, compressed).map_err(|error| Fault::Meshopt(error.to_string()))
}

fn run_codec(layout: &Meshopt, compressed: &[u8]) -> Result<Vec<u8>, Error> {
    let (count, stride) = (layout.count.0, layout.byte_stride.0);
    let workspace = &mut Workspace::default();
    // The library's one-call `decode_buffer_view` refuses the newer bitstream that KHR allows.
    let mut bytes = match Mode::parse(&layout.mode)? {
        Mode::Attributes => codec::decode_vertex_buffer(count, stride, compressed, workspace)?,
        Mode::Triangles => codec::decode_index_buffer(count, stride, compressed, workspace)?,
        Mode::Indices => codec::decode_index_sequence(count, stride, compressed, workspace)?,
    };
    match layout.filter.as_deref().unwrap_or("NONE") {
        "NONE" => {}
        "OCTAHEDRAL" => codec::decode_filter_oct(&mut bytes, count, stride, workspace)?,
        "QUATERNION" => codec::decode_filter_quat(&mut bytes, count, stride, workspace)?,
        "EXPONENTIAL" => codec::decode_filter_exp(&mut bytes, count, stride, workspace)?,
        "COLOR" => codec::decode_filter_color(&mut bytes, count, stride, workspace)?,
        _ => return Err(Error::InvalidParameter),
    }
    Ok(bytes)
}
