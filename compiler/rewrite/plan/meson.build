compiler_sources += files(
  'effects.c',
  'fit.c',
  'hazards.c',
  'keys.c',
  'new_class.c',
  'type_tests.c',
)
