compiler_sources += files(
  'arguments.c',
  'code.c',
  'diff.c',
  'edit.c',
  'imports.c',
  'layout.c',
  'names.c',
  'statements.c',
  'variables.c',
  'writer.c',
)
