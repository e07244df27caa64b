sim_sources += files(
  'detect.c',
  'firings.c',
  'search.c',
  'trace.c',
)
