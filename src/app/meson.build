app_sources = files(
  'display.c',
  'headless.c',
  'interrupt.c',
  'main.c',
  'options.c',
  'pacer.c',
  'session.c',
  'window.c',
)
app_deps = [script_dep, sdl_dep]
