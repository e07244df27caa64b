sim_sources += files(
  'contacts.c',
  'flight.c',
  'support.c',
  'surface.c',
  'wall.c',
)
sim_wide_sources += files('contacts_wide.c')
