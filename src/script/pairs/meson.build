script_sources += files('bind_links.c', 'bind_pairs.c')
