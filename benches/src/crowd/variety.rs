//! The crowd on work that it was not tuned to.

use std::{fs, hint::black_box, path::Path};

use anim_demo::{
    bake::bake,
    graph::{Graph, GraphFile, Parameter, Parameters},
    import,
    rig::Rig,
    scene::Cast,
};
use fearless_simd::Level;

use super::{CHARACTERS, Running, WRITING, workload::Workload};
use crate::{
    Case,
    race::{Contender, Race, Row, Unit, timed},
};

/// Turns the seconds of a frame into those of one of its `joints`.
fn per_joint(joints: usize, mut frame: Contender<'static>) -> Contender<'static> {
    Box::new(move || frame() / joints as f64)
}

/// Each size's cost for a joint, beyond that of writing the output, against that of 1,000 characters.
pub fn scaling(workload: &Workload) -> Vec<Row> {
    let cast = workload.cast();
    let beyond_writing = |characters: usize| {
        let running = Running::new(cast.clone(), characters, 1);
        let (mut write, mut frame) = (running.writing_alone(), running.contender());
        per_joint(characters * cast.rig.skeleton.joint_count(), Box::new(move || frame() - write()))
    };
    let sizes = [
        (1, "1, against 1,000"),
        (100, "100, against 1,000"),
        (10_000, "10,000, against 1,000"),
        (100_000, "100,000, against 1,000"),
    ];
    let race = sizes.into_iter().fold(
        Race::new(Unit::each_of(1), beyond_writing(CHARACTERS)),
        |race, (size, name)| {
            race.against(name, (size > CHARACTERS).then_some(0.77), beyond_writing(size))
        },
    );
    let turned_round =
        |row: Row| Row { ours: row.theirs, theirs: row.ours, ratio: row.ratio.recip(), ..row };
    race.run().into_iter().map(turned_round).collect()
}

/// Harder graphs, against the plain blend of three clips.
pub fn graphs(workload: &Workload) -> Vec<Row> {
    let plain = workload.cast();
    let clips = plain.rig.clip_ids().count();
    let against_plain = |name, graph: String, set: &dyn Fn(usize) -> f32| {
        let graph = GraphFile::from_bytes(name, graph.as_bytes(), &plain.rig)
            .unwrap_or_else(|error| panic!("{error}"))
            .graph;
        let mut running =
            Running::new(Cast { graph: graph.into(), ..plain.clone() }, CHARACTERS, 1);
        let world = running.app.world_mut();
        for (index, mut parameters) in world.query::<&mut Parameters>().iter_mut(world).enumerate()
        {
            parameters[Parameter(0)] = set(index);
        }
        Race::new(Unit::MILLISECONDS, running.contender())
            .against(name, None, Running::new(plain.clone(), CHARACTERS, 1).contender())
            .run()
    };
    [
        against_plain("every clip in play, against three", every_clip(clips), &|index| {
            (index * 7 % clips) as f32 + 0.5
        }),
        against_plain("20 clips in mid-fade, against three", deep_fades(clips), &|index| {
            1.0 + (index % 9) as f32 / 10.0
        }),
    ]
    .concat()
}

/// A state for each clip, which blends it with two others. The parameter picks the state.
fn every_clip(clips: usize) -> String {
    let state = |clip: usize| {
        let (second, third) = ((clip + clips / 3) % clips, (clip + 2 * clips / 3) % clips);
        format!(
            r#"(name: "{clip}", play: Blend([(2, Clip({clip})), (1, Clip({second})), (1, Clip({third}))])),"#
        )
    };
    let transition = |clip: usize| {
        format!(r#"(to: "{clip}", when: [Above("x", {clip}), Below("x", {})], fade: 0),"#, clip + 1)
    };
    let (states, transitions): (String, String) =
        (0..clips).map(|clip| (state(clip), transition(clip))).collect();
    format!(
        r#"Graph(version: 1, parameters: {{"x": Number(min: 0, max: {clips})}},
        layers: [(name: "all", states: [{states}], transitions: [{transitions}])])"#
    )
}

/// Two layers, each fading for ever between two masked trees of five clips.
fn deep_fades(clips: usize) -> String {
    let tree = |first: usize| {
        let [a, b, c, d, e] = [0, 1, 2, 3, 4].map(|offset| (first + offset) % clips);
        format!(
            r#"Blend([(2, Space1D("x", [(0, {a}), (2, {b})])),
            (1, Mask("most", Blend([(1, Clip({c})), (1, Mask("most", Blend([(1, Clip({d})), (1, Clip({e}))])))])))])"#
        )
    };
    let layer = |first: usize| {
        format!(
            r#"(name: "{first}", bones: "most", states: [(name: "a", play: {}), (name: "b", play: {})],
            transitions: [(from: "a", to: "b", when: [Above("x", 0.5)], fade: 100000)])"#,
            tree(first),
            tree(first + 5)
        )
    };
    format!(
        r#"Graph(version: 1, parameters: {{"x": Number(min: 0, max: 2)}},
        bone_sets: {{"most": [All(0.8), Joint(0, 0)]}}, layers: [{}, {}])"#,
        layer(0),
        layer(10)
    )
}

/// What a processor without AVX2 gets.
pub fn instructions(workload: &Workload) -> Vec<Row> {
    let cast = workload.cast();
    let at = |simd| Running::new(Cast { simd, ..cast.clone() }, CHARACTERS, 1).contender();
    let mut race = Race::new(Unit::MILLISECONDS, at(cast.simd)).against(
        "ours, with the baseline instructions",
        None,
        at(Level::baseline()),
    );
    #[cfg(target_arch = "x86_64")]
    for (name, level) in [
        ("ours, with SSE4.2", cast.simd.as_sse4_2().map(Level::Sse4_2)),
        ("ours, with AVX2", cast.simd.as_avx2().map(Level::Avx2)),
    ] {
        if let Some(level) = level {
            race = race.against(name, None, at(level));
        }
    }
    race.run()
}

pub fn baking(workload: &Workload) -> Vec<Row> {
    let whole = timed(|| _ = black_box(workload.load()));
    let mut rows = Race::new(Unit::MILLISECONDS, whole)
        .against("loading without baking", None, timed(|| _ = black_box(workload.import())))
        .run();
    let baked = workload.load().1.baked_bytes() as f64;
    rows.extend(workload.ozz_bytes().map(|ozz| {
        Row::of("ozz-animation's clips, as recorded", baked / 1e3, ozz / 1e3, "KB").aiming_at(0.25)
    }));
    rows
}

/// A case for each file in `folder` that has a skin and clips, of which it blends the first three.
pub fn each_rig(folder: &Path) -> Vec<Case> {
    let mut paths: Vec<_> =
        fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.retain(|path| {
        path.extension().is_some_and(|extension| extension == "glb" || extension == "gltf")
    });
    paths.sort();
    let case = |path: std::path::PathBuf| {
        let name = format!("crowd/rigs/{}", path.file_name().unwrap_or_default().display());
        Case::new(name, move || {
            import::load_file(&path)
                .ok()
                .and_then(|model| first_clips(bake(&model).ok()?))
                .unwrap_or_default()
        })
    };
    paths.into_iter().map(case).collect()
}

fn first_clips(rig: Rig) -> Option<Vec<Row>> {
    let blend: Vec<_> = rig.clip_ids().cycle().zip([0.5, 0.25, 0.25]).collect();
    let (graph, joints) = (Graph::fixed_blend(&rig, &blend).ok()?, rig.skeleton.joint_count());
    let running = Running::new(Cast::new(rig, graph), CHARACTERS, 1);
    let write = running.writing_alone();
    Some(
        Race::new(Unit::each_of(CHARACTERS * joints), running.contender())
            .against(WRITING, None, write)
            .run(),
    )
}
