script_python = find_program('/usr/bin/python3', 'python3')
# custom_target(input: FILES, output: 'x.c', command: [embed, '@OUTPUT@', 'SYMBOL', '@INPUT@'])
embed = [script_python, files('base/embed.py')]

compiler_dependencies = [jansson, libm, dependency('libxxhash')]
compiler_sources = []

subdir('base')
subdir('python')
subdir('rewrite')
subdir('udf')
subdir('job')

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
