compiler_sources += files(
  'apply.c',
  'detect.c',
  'options.c',
  'reply.c',
  'rewrite.c',
)
