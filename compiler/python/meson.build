compiler_sources += files(
  'ast.c',
  'compilable.c',
  'copy.c',
  'newer_syntax.c',
  'parser.c',
  'precedence.c',
  'schema.c',
  'scope.c',
)
