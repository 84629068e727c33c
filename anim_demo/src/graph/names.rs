//! Comparing the names that people give to clips, joints and states.

/// No more of a name than this is compared, or shown in a message.
const SIGNIFICANT_CHARS: usize = 80;

/// The lower-case words of a name such as `Armature|RunFast_01`.
pub(super) fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for (character, previous) in name.chars().zip([' '].into_iter().chain(name.chars())) {
        spaced.extend((character.is_uppercase() && previous.is_lowercase()).then_some(' '));
        spaced.extend(character.to_lowercase());
    }
    spaced
        .split(|character: char| !character.is_alphabetic())
        .filter(|word| !word.is_empty())
        .map(String::from)
        .collect()
}

/// The name that `wanted` most likely means: it may be misspelt, or be only a part of it.
pub(super) fn nearest<'a>(wanted: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let (whole, parts) = (significant(wanted).to_lowercase(), words(significant(wanted)));
    let score = |name: &str| {
        let own = words(significant(name));
        let best = |part: &String| {
            own.iter().map(|word| strsim::jaro_winkler(part, word)).fold(0.0, f64::max)
        };
        let by_words = parts.iter().map(best).sum::<f64>() / parts.len().max(1) as f64;
        let lower = significant(name).to_lowercase();
        let alike = strsim::normalized_damerau_levenshtein(&whole, &lower);
        by_words.max(strsim::jaro_winkler(&whole, &lower)) + 0.25 * alike
    };
    let scored = known.filter(|name| !name.is_empty()).map(|name| (score(name), name));
    scored.min_by(|a, b| b.0.total_cmp(&a.0)).map(|(_, name)| name)
}

/// A name for a message: in quotes, cut short, and with nothing that a terminal would obey.
pub(super) fn quoted(name: &str) -> String {
    let shown = significant(name);
    format!("{shown:?}{}", if shown.len() < name.len() { "…" } else { "" })
}

fn significant(name: &str) -> &str {
    name.char_indices().nth(SIGNIFICANT_CHARS).map_or(name, |(end, _)| &name[..end])
}
