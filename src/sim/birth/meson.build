sim_sources += files(
  'distribution.c',
  'emitter.c',
  'schedule.c',
  'spawn.c',
  'zone.c',
)
