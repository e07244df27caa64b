# run.py builds its own copy, for this processor. This one is for the linters.
executable('orbits', 'orbits.c', dependencies: libm, build_by_default: false)
