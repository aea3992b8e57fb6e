compiler_sources += files(
  'callee.c',
  'clause.c',
  'flow.c',
  'graph.c',
  'naming.c',
  'order.c',
  'rebinding.c',
)
subdir('parsers')
