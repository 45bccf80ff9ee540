//! Registers for the resources that a library leaves unbound.

use rustc_hash::FxHashMap;
use waveopt_ir::Context;
use waveopt_ir::dxil::{Resource, ResourceClass};

const UNSET: u32 = u32::MAX;

/// How a message names a resource: `` `Albedo` (t3, space0) ``.
pub(super) fn label(cx: &Context, resource: &Resource) -> String {
    let name = cx.str(resource.name).escape_debug();
    let register = format!("{}{}, space{}", resource.class.register_letter(), resource.lower_bound, resource.space);
    match resource.lower_bound {
        UNSET => format!("`{name}`"),
        _ if cx.str(resource.name).is_empty() => register,
        _ => format!("`{name}` ({register})"),
    }
}

/// Gives each unbound resource, in order, the lowest registers that are free. Two that overlap are an error.
pub(super) fn allocate(cx: &Context, resources: &mut [Resource], default_space: u32) -> Result<(), String> {
    resources.iter_mut().filter(|resource| resource.space == UNSET).for_each(|resource| resource.space = default_space);
    let (mut bound, mut unbound): (Vec<_>, Vec<_>) =
        (0..resources.len()).partition(|&at| resources[at].lower_bound != UNSET);
    bound.sort_by_key(|&at| resources[at].lower_bound);
    // An unbounded array takes all that follows it, so it goes last.
    unbound.sort_by_key(|&at| resources[at].range_size == UNSET);

    // The free runs of each space, each as its first register and the one after its last.
    let mut spaces = FxHashMap::<(ResourceClass, u32), (Vec<(u64, u64)>, Option<usize>)>::default();
    const END: u64 = 1 << 32;
    for at in bound {
        let binding = resources[at].binding();
        let (free, previous) = spaces.entry((binding.class, binding.space)).or_insert((vec![(0, END)], None));
        let (start, _) = free.pop().unwrap_or((END, END));
        if let Some(other) = previous.replace(at).filter(|_| start > binding.lower_bound.into()) {
            return Err(format!(
                "the resources {} and {} overlap",
                label(cx, &resources[other]),
                label(cx, &resources[at])
            ));
        }
        free.extend([(start, binding.lower_bound.into()), (u64::from(binding.upper_bound) + 1, END)]);
    }
    for at in unbound {
        let resource = &mut resources[at];
        let (free, _) = spaces.entry((resource.class, resource.space)).or_insert((vec![(0, END)], None));
        let size = Some(u64::from(resource.range_size)).filter(|_| resource.range_size != UNSET);
        let fits = |run: &&mut (u64, u64)| run.0 < run.1 && size.map_or(run.1 == END, |size| run.1 - run.0 >= size);
        let Some(run) = free.iter_mut().find(fits) else {
            return Err(format!("space{} has no room for the resource {}", resource.space, label(cx, resource)));
        };
        resource.lower_bound = run.0 as u32;
        run.0 = size.map_or(END, |size| run.0 + size);
    }
    Ok(())
}
