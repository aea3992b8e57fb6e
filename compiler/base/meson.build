compiler_sources += files(
  'arena.c',
  'compilation.c',
  'diagnostic.c',
  'map.c',
  'options.c',
  'source.c',
  'text.c',
)
