compiler_sources += files(
  'messages.c',
  'pass.c',
)

subdir('frameworks')
subdir('text')
subdir('resolve')
subdir('analysis')
subdir('rules')
subdir('emit')
subdir('layers')
subdir('calls')
subdir('styles')
subdir('driver')
