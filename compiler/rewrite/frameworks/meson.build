compiler_sources += files(
  'default_imports.c',
  'framework.c',
  'operations.c',
)
compiler_sources += custom_target(
  'framework_tables',
  input: ['compile_tables.py', 'torch.tsv', 'mindspore.tsv'],
  depend_files: ['torch.observed.tsv', 'mindspore.observed.tsv'],
  output: 'framework_tables.inc',
  command: [script_python, '@INPUT0@', '@OUTPUT@', '@INPUT1@', '@INPUT2@'],
)
