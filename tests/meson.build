input_method = shared_module(
  'input_method',
  'support/input_method.c',
  name_prefix: '',
  name_suffix: 'so',
  dependencies: [sdl_dep, cc.find_library('dl', required: false)],
  build_by_default: false,
)

subdir('unit')
subdir('bench')
subdir('fuzz')

python = find_program('python3', required: false)
if python.found()
  test('all', python, args: [files('run.py'), meson.project_build_root()], depends: [mote, unit_tests, input_method], timeout: 900)
endif
