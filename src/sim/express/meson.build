sim_sources += files(
  'express.c',
  'program.c',
  'signature.c',
  'walls.c',
)
