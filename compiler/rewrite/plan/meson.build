compiler_sources += files(
  'construction.c',
  'dead_work.c',
  'effects.c',
  'fit.c',
  'keys.c',
  'mutation.c',
  'new_class.c',
  'owners.c',
  'plan.c',
  'type_tests.c',
  'uses.c',
)
