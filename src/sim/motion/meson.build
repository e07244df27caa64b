sim_sources += files(
  'dynamic.c',
  'inertialess.c',
  'kinematic.c',
  'magnetic.c',
  'motion.c',
  'rebound.c',
)
