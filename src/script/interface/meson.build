script_sources += files('bind_camera.c', 'bind_overlay.c', 'bridge.c', 'interface.c', 'mouse.c')
