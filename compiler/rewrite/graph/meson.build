compiler_sources += files(
  'callee.c',
  'clause.c',
  'dot.c',
  'emit.c',
  'flow.c',
  'graph.c',
  'hoist.c',
  'json.c',
  'naming.c',
  'order.c',
  'rebinding.c',
  'table.c',
)
