app_sources = files(
  'actions.c',
  'display.c',
  'examples.c',
  'headless.c',
  'input.c',
  'interrupt.c',
  'main.c',
  'options.c',
  'pacer.c',
  'previews.c',
  'repl.c',
  'session.c',
  'starter.c',
  'window.c',
)
subdir('live')
subdir('results')
app_deps = [script_dep, sdl_dep, libedit_dep]
