# scripts/fuzz builds these, with clang.
fuzzers = []
foreach name : ['compiler', 'formula', 'importer', 'snapshot']
  fuzzers += executable(
    'fuzz-' + name,
    name + '.c',
    dependencies: script_dep,
    link_args: '-fsanitize=fuzzer',
    c_args: '-DFUZZ_FOLDER="@0@"'.format(meson.current_source_dir()),
    build_by_default: false,
  )
endforeach
alias_target('fuzzers', fuzzers)
