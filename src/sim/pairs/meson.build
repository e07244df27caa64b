sim_sources += files(
  'bodies.c',
  'collide.c',
  'coupling.c',
  'graph.c',
  'graph_pace.c',
  'grid.c',
  'links.c',
  'overlaps.c',
  'pair_sum.c',
  'pairs.c',
  'period.c',
  'sweep.c',
  'tree.c',
  'tree_build.c',
)
sim_wide_sources += files('grid_wide.c', 'push_wide.c', 'sweep_wide.c', 'tree_wide.c')
