sim_sources += files(
  'distribution.c',
  'emitter.c',
  'spawn.c',
  'zone.c',
)
