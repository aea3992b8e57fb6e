compiler_sources += files(
  'job.c',
  'upload_mistakes.c',
)

compiler_sources += custom_target(
  output: 'compiler_build.c',
  depfile: 'compiler_build.d',
  command: [
    script_python, files('hash_sources.py'), '@OUTPUT@', '@DEPFILE@', meson.project_source_root(),
    'compiler', 'handlers', 'service',
  ],
)
