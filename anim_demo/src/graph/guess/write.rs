//! A guess as a graph file. The demo plays this very text, so it is also a true place to start from.

use super::{LONGEST_NAME, Repertoire};
use crate::rig::{BoneId, ClipId, Rig};

/// A guess at how many of its own widths a model covers in a second, at a gait of 1 and of 2.
const WIDTHS_PER_SECOND: [f32; 2] = [0.7, 2.0];

/// The names that the file gives to things of its own, which no clip's state may take.
const RESERVED: [&str; 2] = ["move", "none"];

impl Repertoire {
    /// The text of a graph file that plays these clips of `rig`.
    pub fn to_file(&self, rig: &Rig) -> String {
        let writer = Writer { rig, chosen: self };
        let mut sections =
            vec!["version: 1,".into(), block("parameters: {", writer.parameters(), "},")];
        let mut layers = vec![writer.body()];
        if let Some(waist) = self.waist.filter(|_| !self.gestures.is_empty()) {
            sections.push(block("bone_sets: {", writer.bone_sets(waist), "},"));
            layers.push(writer.upper_body());
        }
        sections
            .extend([block("layers: [", layers, "],"), block("crowd: (", writer.crowd(), "),")]);
        let heading = "// Guessed from the names of the model's clips and joints. docs/graphs.md explains each part.";
        format!("{heading}\n{}\n", block("Graph(", sections, ")"))
    }
}

/// `items` on lines of their own, one level further in than their brackets.
fn block(open: &str, items: impl IntoIterator<Item = String>, close: &str) -> String {
    let lines: String =
        items.into_iter().map(|item| format!("\n{item}").replace('\n', "\n    ")).collect();
    format!("{open}{lines}{}{close}", if lines.is_empty() { "" } else { "\n" })
}

struct Writer<'a> {
    rig: &'a Rig,
    chosen: &'a Repertoire,
}

impl Writer<'_> {
    fn parameters(&self) -> Vec<String> {
        let Repertoire { gaits, actions, gestures, .. } = self.chosen;
        let (slowest, fastest) = (gaits[0].0, gaits[gaits.len() - 1].0);
        let gait =
            (gaits.len() > 1).then(|| format!("\"gait\": Number(min: {slowest}, max: {fastest}),"));
        let choice = |name: &str, clips: Vec<ClipId>| {
            let options: Vec<_> = clips.into_iter().map(|clip| self.state_name(clip)).collect();
            (!options.is_empty())
                .then(|| format!("{name:?}: Choice([\"none\", {}]),", options.join(", ")))
        };
        let actions = actions.iter().map(|(clip, _)| *clip).collect();
        [gait, choice("action", actions), choice("gesture", gestures.clone())]
            .into_iter()
            .flatten()
            .collect()
    }

    fn bone_sets(&self, waist: BoneId) -> Vec<String> {
        let name = |bone: BoneId| literal(&self.rig.skeleton.names[bone.index()]);
        let waist = name(waist);
        let upper = format!(
            "// The waist is shared with the legs, so that the spine bends and does not kink.\n\
             \"upper body\": [Branch({waist}, 1), Joint({waist}, 0.5)],"
        );
        let head = self.chosen.head.map(|head| format!("\"head\": [Branch({}, 1)],", name(head)));
        [upper].into_iter().chain(head).collect()
    }

    /// It drives every bone, so that the arms swing with the legs until a gesture takes them over.
    fn body(&self) -> String {
        let points =
            self.chosen.gaits.iter().map(|&(at, clip)| format!("({at}, {})", self.clip(clip)));
        let play = match self.chosen.gaits[..] {
            [(_, only)] if only == self.rig.rest_clip() => String::new(),
            [(_, only)] => format!(", play: Clip({})", self.clip(only)),
            _ => format!(", play: Space1D(\"gait\", [{}])", points.collect::<Vec<_>>().join(", ")),
        };
        let (mut states, mut transitions) = (vec![format!("(name: \"move\"{play}),")], Vec::new());
        for &(clip, repeats) in &self.chosen.actions {
            let name = self.state_name(clip);
            let (once, until) = match repeats {
                true => ("", format!("IsNot(\"action\", {name})")),
                false => (", looping: false", "Finished".into()),
            };
            states.push(format!("(name: {name}, play: Clip({}){once}),", self.clip(clip)));
            transitions.extend([
                format!(
                    "(from: \"move\", to: {name}, when: [Is(\"action\", {name})], fade: 0.25),"
                ),
                format!("(from: {name}, to: \"move\", when: [{until}], fade: 0.25),"),
            ]);
        }
        layer("name: \"body\",", states, transitions)
    }

    fn upper_body(&self) -> String {
        let enter =
            |name: &str| format!("(to: {name}, when: [Is(\"gesture\", {name})], fade: 0.25),");
        let (mut states, mut transitions) =
            (vec!["(name: \"none\"),".into()], vec![enter("\"none\"")]);
        let idle = self.clip(self.chosen.gaits[0].1);
        for &clip in &self.chosen.gestures {
            let (name, mut play) = (self.state_name(clip), format!("Clip({})", self.clip(clip)));
            if self.chosen.head.is_some() {
                // The head goes on looking about a little.
                play = format!("Blend([(2, {play}), (1, Mask(\"head\", Clip({idle})))])");
            }
            states.push(format!("(name: {name}, play: {play}),"));
            transitions.push(enter(&name));
        }
        layer("name: \"upper body\",\nbones: \"upper body\",", states, transitions)
    }

    fn crowd(&self) -> Vec<String> {
        let travel =
            self.chosen.gaits.iter().filter(|(gait, _)| *gait > 0.0).map(|&(gait, clip)| {
                let speed = WIDTHS_PER_SECOND[gait as usize - 1] * self.rig.skeleton.size;
                let rounded: f32 = format!("{speed:.1e}").parse().expect("it is a number");
                format!("{}: (forward: {rounded}),", self.clip(clip))
            });
        let aiming = self.chosen.aiming.map(|aiming| self.state_name(self.chosen.gestures[aiming]));
        let firing = aiming.map(|state| format!("fire_in: [{state}],"));
        [block("travel: {", travel, "},")].into_iter().chain(firing).collect()
    }

    /// A clip's name, if that picks it out and is fit to write.
    fn plain_name(&self, clip: ClipId) -> Option<&str> {
        let name = &self.rig.clip_names[clip.index()];
        let fit =
            (1..=LONGEST_NAME).contains(&name.len()) && self.rig.find_clip(name) == Some(clip);
        fit.then_some(name)
    }

    fn clip(&self, clip: ClipId) -> String {
        self.plain_name(clip).map_or_else(|| clip.index().to_string(), literal)
    }

    /// No two clips get the same.
    fn state_name(&self, clip: ClipId) -> String {
        let name =
            self.plain_name(clip).filter(|name| !RESERVED.contains(name) && !name.starts_with('#'));
        name.map_or_else(|| format!("\"#{}\"", clip.index()), literal)
    }
}

fn layer(heading: &str, states: Vec<String>, transitions: Vec<String>) -> String {
    let parts = [
        heading.into(),
        block("states: [", states, "],"),
        block("transitions: [", transitions, "],"),
    ];
    block("(", parts, "),")
}

fn literal(name: &str) -> String {
    ron::to_string(name).expect("a string can be written")
}
