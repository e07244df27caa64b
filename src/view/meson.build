view = static_library(
  'view',
  files(
    'band.c',
    'batch.c',
    'camera.c',
    'canvas.c',
    'disc.c',
    'font.c',
    'mask.c',
    'outline.c',
    'overlay.c',
    'pick.c',
    'png.c',
    'renderer.c',
  ),
  dependencies: [sim_dep, sdl_dep, sdl_ttf_dep, sdl_image_dep, fontconfig_dep],
)
view_dep = declare_dependency(link_with: view, dependencies: sim_dep)
