app_sources += files('history.c', 'input.c', 'problem.c', 'reload.c', 'requests.c', 'rewind.c', 'terminal.c', 'undo.c', 'watch.c')
