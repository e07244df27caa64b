view_wide = []
foreach isa, flags : wide_variants
  view_wide += static_library(
    'view_' + isa,
    files('dots_wide.c', 'round_wide.c', 'straight_wide.c'),
    c_args: flags,
    dependencies: base_dep,
  )
endforeach

view = static_library(
  'view',
  files(
    'arrow_scales.c',
    'arrows.c',
    'axes.c',
    'band.c',
    'batch.c',
    'camera.c',
    'canvas.c',
    'drawn.c',
    'fit.c',
    'font.c',
    'free_body.c',
    'gauge.c',
    'glyphs.c',
    'ground.c',
    'labels.c',
    'mark.c',
    'mark_paint.c',
    'mask.c',
    'network.c',
    'outline.c',
    'overlay.c',
    'pen.c',
    'pen_shapes.c',
    'pen_text.c',
    'pick.c',
    'placed.c',
    'png.c',
    'recollection.c',
    'renderer.c',
    'scenery.c',
    'shapes.c',
    'sketch.c',
    'sprite.c',
    'stamp.c',
    'taken.c',
    'theme.c',
    'thumbnail.c',
    'trail.c',
  ),
  # Or <png.h> would be the one in this folder.
  implicit_include_directories: false,
  link_with: view_wide,
  dependencies: [sim_dep, sdl_dep, sdl_ttf_dep, png_dep, fontconfig_dep],
)
view_dep = declare_dependency(link_with: view, dependencies: sim_dep)
