compiler_sources += files(
  'hazards.c',
  'messages.c',
  'units.c',
)
