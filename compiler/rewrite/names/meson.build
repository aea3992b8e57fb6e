compiler_sources += files(
  'hoist.c',
  'import_order.c',
  'imports.c',
  'names.c',
  'variables.c',
)
