compiler_sources += files(
  'ast.c',
  'copy.c',
  'interpreter.c',
  'newer_syntax.c',
  'node_classes.c',
  'parser.c',
  'precedence.c',
  'schema.c',
  'scope.c',
)
