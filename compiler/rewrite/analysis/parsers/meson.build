compiler_sources += files(
  'assignments.c',
  'branches.c',
  'calls.c',
  'definitions.c',
  'loops.c',
  'opaque.c',
  'operators.c',
  'registry.c',
  'values.c',
)
