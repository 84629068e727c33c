//! What the layers of a file can name: the model's clips, and the file's parameters and bone sets.

use super::{
    error::Mistake,
    leaf::{AMOUNT, Checked, Names, SHARE, VALUE, number, number_or, within},
    syntax::{self, Bones, Document, Leaf},
};
use crate::{
    graph::{BoneSet, Condition, Declared, Kind, Parameter, limits, names::quoted},
    rig::{BoneId, ClipId, Rig, Skeleton},
};

pub struct Scope {
    pub parameters: Vec<Declared>,
    parameter_names: Names,
    /// For each parameter, its options if it is a choice.
    options: Vec<Option<Names>>,
    bone_sets: Vec<BoneSet>,
    bone_set_names: Names,
    clips: Names,
}

impl Scope {
    pub fn new<'a>(document: &Document<'a>, rig: &Rig) -> Checked<'a, Self> {
        let (parameters, bone_sets) = (&document.parameters.0, &document.bone_sets.0);
        let names = parameters.iter().map(|(name, _)| *name);
        let parameter_names = Names::declare("the graph", "parameter", limits::PARAMETERS, names)?;
        let declarations = parameters.iter().zip(parameter_names.in_order()).zip(0..);
        let (parameters, options) = declarations
            .map(|(((place, kind), name), id)| {
                let (kind, options) = declare(place, name, kind)?;
                Ok((Declared { name: name.clone(), id: Parameter(id), kind }, options))
            })
            .collect::<Checked<'a, _>>()?;

        let names = bone_sets.iter().map(|(name, _)| *name);
        let bone_set_names = Names::declare("the graph", "bone set", limits::BONE_SETS, names)?;
        let joints = Names::new("the model", "joint", rig.skeleton.names.clone());
        let bone_sets =
            bone_sets.iter().map(|(_, entries)| bone_set(entries, &joints, &rig.skeleton));
        Ok(Self {
            parameters,
            parameter_names,
            options,
            bone_sets: bone_sets.collect::<Result<_, _>>()?,
            bone_set_names,
            clips: Names::new("the model", "clip", rig.clip_names.clone()),
        })
    }

    pub fn clip<'a>(&self, leaf: Leaf<'a>) -> Checked<'a, ClipId> {
        let index = self.clips.index(leaf, self.clips.in_order().len())?;
        index.map_or_else(|| self.clips.find(leaf), Ok).map(ClipId::new)
    }

    pub fn bone_set<'a>(&self, leaf: Leaf<'a>) -> Checked<'a, BoneSet> {
        Ok(self.bone_sets[self.bone_set_names.find(leaf)?].clone())
    }

    /// A parameter that must be a number, with its lowest and highest values.
    pub fn number<'a>(&self, leaf: Leaf<'a>) -> Checked<'a, (Parameter, f32, f32)> {
        match &self.parameters[self.parameter_names.find(leaf)?] {
            &Declared { id, kind: Kind::Number { min, max, .. }, .. } => Ok((id, min, max)),
            other => Err(wrong_kind(leaf, other, "Number")),
        }
    }

    pub fn condition<'a>(&self, condition: &syntax::Condition<'a>) -> Checked<'a, Condition> {
        use syntax::Condition::*;
        match *condition {
            Above(parameter, value) => self.compare(parameter, value, Condition::Above),
            Below(parameter, value) => self.compare(parameter, value, Condition::Below),
            Is(choice, option) => self.option(choice, option, Condition::Is),
            IsNot(choice, option) => self.option(choice, option, Condition::IsNot),
            On(flag) => Ok(Condition::IsNot(self.flag(flag)?, 0.0)),
            Off(flag) => Ok(Condition::Is(self.flag(flag)?, 0.0)),
            Finished => Ok(Condition::Finished),
            After(seconds) => Ok(Condition::After(number(seconds, AMOUNT)?)),
        }
    }

    fn compare<'a>(
        &self,
        parameter: Leaf<'a>,
        value: Leaf<'a>,
        test: fn(Parameter, f32) -> Condition,
    ) -> Checked<'a, Condition> {
        let (id, min, max) = self.number(parameter)?;
        let test = test(id, number(value, VALUE)?);
        if test.allows(min) || test.allows(max) {
            return Ok(test);
        }
        let name = quoted(&self.parameters[usize::from(id.0)].name);
        Err(Mistake::at(
            value,
            format!("this can never hold, since {name} stays from {min} to {max}"),
        ))
    }

    fn option<'a>(
        &self,
        choice: Leaf<'a>,
        option: Leaf<'a>,
        test: fn(Parameter, f32) -> Condition,
    ) -> Checked<'a, Condition> {
        let index = self.parameter_names.find(choice)?;
        let declared = &self.parameters[index];
        let options =
            self.options[index].as_ref().ok_or_else(|| wrong_kind(choice, declared, "Choice"))?;
        Ok(test(declared.id, options.find(option)? as f32))
    }

    fn flag<'a>(&self, leaf: Leaf<'a>) -> Checked<'a, Parameter> {
        match &self.parameters[self.parameter_names.find(leaf)?] {
            &Declared { id, kind: Kind::Flag | Kind::Trigger, .. } => Ok(id),
            other => Err(wrong_kind(leaf, other, "Flag or a Trigger")),
        }
    }
}

fn wrong_kind<'a>(leaf: Leaf<'a>, found: &Declared, needed: &str) -> Mistake<'a> {
    let (kind, tests) = match found.kind {
        Kind::Number { .. } => ("Number", "Above and Below"),
        Kind::Choice(_) => ("Choice", "Is and IsNot"),
        Kind::Flag => ("Flag", "On and Off"),
        Kind::Trigger => ("Trigger", "On and Off"),
    };
    let name = quoted(&found.name);
    Mistake::at(leaf, format!("this needs a {needed}, but {name} is a {kind}, which {tests} test"))
}

fn declare<'a>(
    place: Leaf<'a>,
    name: &str,
    kind: &syntax::Kind<'a>,
) -> Checked<'a, (Kind, Option<Names>)> {
    Ok(match *kind {
        syntax::Kind::Number { min, max: highest, seconds } => {
            let (min, max) = (number(min, VALUE)?, number(highest, VALUE)?);
            if max <= min {
                return Err(Mistake::at(
                    highest,
                    format!("`max` must be above `min`, which is {min}"),
                ));
            }
            (Kind::Number { min, max, seconds: number_or(seconds, 1.0, AMOUNT)?.abs() }, None)
        }
        syntax::Kind::Choice(ref options) => {
            let owner = format!("the choice {}", quoted(name));
            if options.len() < 2 {
                return Err(Mistake::at(place, format!("{owner} needs at least two options")));
            }
            let options =
                Names::declare(owner, "option", limits::OPTIONS, options.iter().copied())?;
            (Kind::Choice(options.in_order().into()), Some(options))
        }
        syntax::Kind::Flag => (Kind::Flag, None),
        syntax::Kind::Trigger => (Kind::Trigger, None),
    })
}

fn bone_set<'a>(
    entries: &[Bones<'a>],
    joints: &Names,
    skeleton: &Skeleton,
) -> Checked<'a, BoneSet> {
    let places = entries
        .iter()
        .map(|&(Bones::All(leaf) | Bones::Branch(leaf, _) | Bones::Joint(leaf, _))| leaf);
    within(limits::BONE_ENTRIES, places)?;
    let mut set = BoneSet::none(skeleton);
    for entry in entries {
        match *entry {
            Bones::All(weight) => set.0.fill(number(weight, SHARE)?),
            Bones::Branch(joint, weight) => {
                let (bones, weight) = (bones(joint, joints, skeleton)?, number(weight, SHARE)?);
                // Bones of one name can be nested, and the highest covers the rest.
                let mut covered = 0..0;
                for bone in bones {
                    if !covered.contains(&bone.index()) {
                        covered = skeleton.subtree(bone);
                        set.0[covered.clone()].fill(weight);
                    }
                }
            }
            Bones::Joint(joint, weight) => {
                let (bones, weight) = (bones(joint, joints, skeleton)?, number(weight, SHARE)?);
                bones.into_iter().for_each(|bone| set.0[bone.index()] = weight);
            }
        }
    }
    Ok(set)
}

/// Every bone that has a name, or the one at an index of the first skin.
fn bones<'a>(leaf: Leaf<'a>, joints: &Names, skeleton: &Skeleton) -> Checked<'a, Vec<BoneId>> {
    let skin = &skeleton.skins[0];
    if let Some(index) = joints.index(leaf, skin.matrices.len())? {
        return Ok(skeleton.bones_of(skin).skip(index).take(1).collect());
    }
    let wanted = &skeleton.names[joints.find(leaf)?];
    let named = skeleton.names.iter().zip(0..).filter(|(name, _)| *name == wanted);
    Ok(named.map(|(_, bone)| BoneId(bone)).collect())
}
