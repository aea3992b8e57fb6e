compiler_sources += files(
  'hoist.c',
  'imports.c',
  'names.c',
  'variables.c',
)
