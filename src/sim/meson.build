sim_sources = files(
  'block.c',
  'curve.c',
  'derived.c',
  'evaluate.c',
  'field.c',
  'force.c',
  'grip.c',
  'group.c',
  'hash.c',
  'phases.c',
  'rule.c',
  'step.c',
  'store.c',
  'world.c',
)
sim_wide_sources = []
subdir('birth')
subdir('contact')
subdir('events')
subdir('express')
subdir('motion')
subdir('pairs')
subdir('state')

sim_wide = []
foreach isa, flags : wide_variants
  sim_wide += static_library('sim_' + isa, sim_wide_sources, c_args: flags, dependencies: [kernel_dep, sleef_dep])
endforeach

sim = static_library('sim', sim_sources, link_with: sim_wide, dependencies: kernel_dep)
sim_dep = declare_dependency(link_with: sim, dependencies: kernel_dep)
