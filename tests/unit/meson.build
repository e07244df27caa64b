unit_names = [
  'arena',
  'kernel',
  'lanes',
  'pool',
  'store',
]

unit_tests = []
cmocka_dep = dependency('cmocka', required: false, include_type: 'system')
if cmocka_dep.found()
  foreach name : unit_names
    unit_tests += executable(name, name + '.c', dependencies: [sim_dep, cmocka_dep], build_by_default: false)
  endforeach
  alias_target('unit-tests', unit_tests)
  configure_file(output: 'has-cmocka', configuration: {})
endif
