kernel_sources = files(
  'ir/differentiate.c',
  'ir/expand.c',
  'ir/ir.c',
  'ir/margin.c',
  'ir/schedule.c',
  'ir/simplify.c',
  'kernel.c',
  'native/arm64.c',
  'native/generate.c',
  'native/interleave.c',
  'native/native.c',
  'native/plan.c',
  'native/wasm.c',
  'native/x86.c',
  'vm/lanes.c',
  'vm/lower.c',
  'vm/vm.c',
)
kernel_wide_sources = files(
  'vm/loops_wide.c',
)

kernel_wide = []
foreach isa, flags : wide_variants
  kernel_wide += static_library(
    'kernel_' + isa,
    kernel_wide_sources,
    c_args: flags + (get_option('b_sanitize') == 'none' ? [] : ['-DMOTE_SANITIZED']),
    dependencies: base_dep,
  )
endforeach

kernel = static_library('kernel', kernel_sources, link_with: kernel_wide, dependencies: base_dep)
kernel_dep = declare_dependency(link_with: kernel, dependencies: base_dep)
