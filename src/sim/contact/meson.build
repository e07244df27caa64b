sim_sources += files(
  'bending.c',
  'contacts.c',
  'flight.c',
  'impact.c',
  'nearby.c',
  'piece.c',
  'support.c',
  'surface.c',
  'wall.c',
)
sim_wide_sources += files('contacts_wide.c')
