compiler_sources += files(
  'abridge.c',
  'detect.c',
  'messages.c',
  'options.c',
  'pass.c',
  'reply.c',
  'rewrite.c',
)

subdir('calls')
subdir('edit')
subdir('frameworks')
subdir('graph')
subdir('layers')
subdir('parsers')
subdir('resolve')
subdir('rules')
subdir('styles')
