unit_names = [
  'arena',
  'camera',
  'differentiate',
  'elementary',
  'grid',
  'kernel',
  'lanes',
  'native',
  'pair_program',
  'pool',
  'resources',
  'rows',
  'step',
  'store',
]

unit_tests = []
fixtures = '-DFIXTURES="@0@"'.format(meson.project_source_root() / 'tests/fixtures')
cmocka_dep = dependency('cmocka', required: false, include_type: 'system')
if cmocka_dep.found()
  foreach name : unit_names
    unit_tests += executable(
      name,
      name + '.c',
      c_args: fixtures,
      link_args: test_link_args,
      dependencies: [name == 'pair_program' ? script_dep : view_dep, cmocka_dep],
      build_by_default: false,
    )
  endforeach
  unit_tests += executable(
    'allocation',
    'allocation.c',
    c_args: fixtures,
    link_args: test_link_args + [
      '-Wl,--wrap=calloc,--wrap=aligned_alloc,--wrap=realloc,--wrap=free',
      '-Wl,--wrap=memory_new,--wrap=memory_new_text,--wrap=array_grow_or_abort',
    ],
    dependencies: [script_dep, cmocka_dep],
    build_by_default: false,
  )
  alias_target('unit-tests', unit_tests, test_helper)
  configure_file(output: 'has-cmocka', configuration: {})
endif
