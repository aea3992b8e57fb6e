compiler_sources += files(
  'arguments.c',
  'code.c',
  'diff.c',
  'edit.c',
  'format.c',
  'format_expressions.c',
  'format_lists.c',
  'format_literals.c',
  'layout.c',
  'page.c',
  'statements.c',
  'writer.c',
)
