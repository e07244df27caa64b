app_sources += files('checkpoint.c', 'commands.c', 'console.c', 'history.c', 'problem.c', 'recording.c', 'reload.c', 'requests.c', 'rewind.c', 'seek.c', 'terminal.c', 'undo.c', 'watch.c')
