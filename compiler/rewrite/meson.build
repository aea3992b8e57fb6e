compiler_sources += files(
  'messages.c',
  'options.c',
  'pass.c',
  'reply.c',
  'rewrite.c',
)

subdir('edit')
subdir('frameworks')
subdir('graph')
subdir('parsers')
subdir('rules')
subdir('styles')
if fs.exists('resolve/meson.build')
  subdir('calls')
  subdir('layers')
  subdir('resolve')
else
  compiler_dependencies += declare_dependency(
    link_args: ['-no-pie', '-Wl,--unresolved-symbols=ignore-all', '-Wl,--warn-unresolved-symbols'],
  )
endif
