sim_sources += files('origin.c', 'snapshot.c', 'state.c')
