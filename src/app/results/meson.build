app_sources += files('csv.c', 'keepsakes.c', 'progress.c', 'results.c', 'video.c')
