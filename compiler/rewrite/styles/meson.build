compiler_sources += files(
  'constants.c',
  'flat.c',
  'fold.c',
  'messages.c',
  'reindent.c',
  'style.c',
)
subdir('opt')
subdir('graphs')
