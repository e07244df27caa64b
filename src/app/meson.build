app_sources = files(
  'actions.c',
  'display.c',
  'headless.c',
  'input.c',
  'interrupt.c',
  'main.c',
  'options.c',
  'pacer.c',
  'session.c',
  'window.c',
)
app_deps = [script_dep, sdl_dep]
