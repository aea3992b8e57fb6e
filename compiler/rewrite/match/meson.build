compiler_sources += files(
  'built_elsewhere.c',
  'functions.c',
  'guard.c',
  'layers.c',
  'node_names.c',
  'node_site.c',
  'nodes.c',
  'rule_pass.c',
  'unreached_layers.c',
  'unreached_nodes.c',
)
