# A suite is test_NAME.c, beside what it needs to link.
suites = {
  'base': [compiler],
  'frameworks': [compiler],
  'python': [compiler],
  'service': [service],
  'storage': [storage],
}

unit_main = static_library('unit_main', 'main.c', dependencies: check, include_directories: root)

foreach name, needs : suites
  test(
    name,
    executable('test_' + name, 'test_@0@.c'.format(name), link_with: unit_main, dependencies: [check, needs]),
    env: {'CK_TAP_LOG_FILE_NAME': '-', 'CK_VERBOSITY': 'silent'},
    protocol: 'tap',
    timeout: 600,
    workdir: meson.project_source_root(),
  )
endforeach
