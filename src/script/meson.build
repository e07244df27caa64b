script_sources = files(
  'allowance.c',
  'bind_draw.c',
  'bind_emitter.c',
  'bind_event.c',
  'bind_group.c',
  'bind_host.c',
  'bind_instrument.c',
  'bind_json.c',
  'bind_math.c',
  'bind_particles.c',
  'bind_source.c',
  'bind_state.c',
  'bind_spawn.c',
  'bind_view.c',
  'bind_wall.c',
  'bind_world.c',
  'convert.c',
  'firing.c',
  'guard.c',
  'handle.c',
  'live.c',
  'lua_rule.c',
  'modules.c',
  'protect.c',
  'scene.c',
  'spawn_spec.c',
)
subdir('compiler')
subdir('interface')
subdir('pairs')

script = static_library('script', script_sources, embedded_modules, dependencies: [view_dep, lua_dep, cjson_dep])
script_dep = declare_dependency(link_with: script, dependencies: view_dep)
