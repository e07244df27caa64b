app_sources += files('commands.c', 'console.c', 'history.c', 'problem.c', 'reload.c', 'requests.c', 'rewind.c', 'terminal.c', 'undo.c', 'watch.c')
