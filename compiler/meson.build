script_python = find_program('/usr/bin/python3', 'python3')
# custom_target(input: FILES, output: 'x.c', command: [embed, '@OUTPUT@', 'SYMBOL', '@INPUT@'])
embed = [script_python, files('embed.py')]

compiler_dependencies = [jansson, libm, dependency('libxxhash')]
compiler_sources = files(
  'arena.c',
  'compilation.c',
  'diagnostic.c',
  'job.c',
  'map.c',
  'options.c',
  'slips.c',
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
subdir('rewrite')
subdir('udf')

compiler = declare_dependency(
  link_with: static_library(
    'compiler',
    compiler_sources,
    include_directories: root,
    implicit_include_directories: false,
    dependencies: [compiler_dependencies, python],
  ),
  include_directories: root,
  dependencies: compiler_dependencies,
)
