compiler_sources += files(
  'dot.c',
  'emit.c',
  'json.c',
  'table.c',
)
