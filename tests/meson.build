subdir('unit')
subdir('bench')
subdir('fuzz')

python = find_program('python3', required: false)
if python.found()
  test('all', python, args: [files('run.py'), meson.project_build_root()], depends: [mote, unit_tests], timeout: 900)
endif
