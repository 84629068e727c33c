//! Extensions that change what the bytes of an accessor or a buffer view mean.

use std::collections::HashSet;

use super::{
    error::{Fault, excerpt},
    schema::Document,
};

/// Forgets the extensions of accessors and views that the file says they can be read without.
///
/// This is done once, since an accessor is read again for each channel that shares it.
pub fn keep_required(document: &mut Document) {
    let required: HashSet<_> = document.extensions_required.iter().collect();
    let of_views = document.buffer_views.iter_mut().map(|view| &mut view.extensions);
    let of_accessors = document.accessors.iter_mut().map(|accessor| &mut accessor.extensions);
    for extensions in of_views.chain(of_accessors) {
        extensions.unknown.retain(|name| required.contains(name));
    }
}

/// Fails if [`keep_required`] has left any of these names.
pub fn refuse_required(unknown: &[String]) -> Result<(), Fault> {
    unknown.first().map_or(Ok(()), |name| Err(Fault::Extension(excerpt(name))))
}
