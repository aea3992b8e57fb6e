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
  subdir('resolve')
endif
if fs.exists('layers/meson.build')
  subdir('calls')
  subdir('layers')
endif
if not fs.exists('resolve/meson.build') or not fs.exists('layers/meson.build')
  compiler_dependencies += declare_dependency(
    link_args: ['-no-pie', '-Wl,--unresolved-symbols=ignore-all', '-Wl,--warn-unresolved-symbols'],
  )
endif
