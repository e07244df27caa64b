sim_sources += files('links.c', 'pairs.c')
