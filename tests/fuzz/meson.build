# scripts/fuzz builds it, with clang.
executable(
  'fuzz-compiler',
  'compiler.c',
  dependencies: script_dep,
  link_args: '-fsanitize=fuzzer',
  c_args: '-DFUZZ_SCENE="@0@"'.format(meson.current_source_dir() / 'from_bytes.lua'),
  build_by_default: false,
)
