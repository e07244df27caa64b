kernel_wide = []
foreach isa, flags : wide_variants
  kernel_wide += static_library(
    'kernel_' + isa,
    files('loops_wide.c'),
    c_args: flags + (get_option('b_sanitize') == 'none' ? [] : ['-DMOTE_SANITIZED']),
    dependencies: [base_dep, sleef_dep],
  )
endforeach

kernel = static_library(
  'kernel',
  files(
    'ir.c',
    'lanes.c',
    'lower.c',
    'native/plan.c',
    'native/run.c',
    'native/translate.c',
    'native/x86.c',
    'simplify.c',
    'splice.c',
    'vm.c',
  ),
  link_with: kernel_wide,
  dependencies: base_dep,
)
kernel_dep = declare_dependency(link_with: kernel, dependencies: base_dep)
