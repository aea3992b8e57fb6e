compiler_sources += files(
  'opt.c',
)
