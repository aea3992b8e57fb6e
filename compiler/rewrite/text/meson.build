compiler_sources += files(
  'arguments.c',
  'code.c',
  'diff.c',
  'edit.c',
  'layout.c',
  'statements.c',
  'writer.c',
)
