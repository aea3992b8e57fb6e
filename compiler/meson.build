script_python = find_program('/usr/bin/python3', 'python3')
# custom_target(input: FILES, output: 'x.c', command: [embed, '@OUTPUT@', 'SYMBOL', '@INPUT@'])
embed = [script_python, files('embed.py')]

compiler_dependencies = [jansson, libm]
compiler_sources = files(
  'arena.c',
  'compilation.c',
  'diagnostic.c',
  'map.c',
  'options.c',
  'source.c',
  'text.c',
)

compiler_sources += custom_target(
  output: 'compiler_build.c',
  depfile: 'compiler_build.d',
  command: [
    script_python, files('hash_sources.py'), '@OUTPUT@', '@DEPFILE@', meson.project_source_root(),
    'compiler', 'handlers', 'service',
  ],
)

subdir('python')
fs = import('fs')
routes = []
foreach route : ['rewrite', 'udf']
  if fs.exists(route / 'meson.build')
    subdir(route)
  endif
  if fs.exists(route / route + '.c')
    routes += '-DHAVE_' + route.to_upper()
  endif
endforeach
job_library = static_library('job', 'job.c', c_args: routes, include_directories: root)

compiler = declare_dependency(
  link_with: [job_library, static_library(
    'compiler',
    compiler_sources,
    include_directories: root,
    implicit_include_directories: false,
    dependencies: [compiler_dependencies, python],
  )],
  include_directories: root,
  dependencies: compiler_dependencies,
)
