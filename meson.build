project(
  'graft',
  'c',
  version: '0.1.0',
  meson_version: '>= 0.61',
  default_options: ['c_std=c11', 'warning_level=2', 'buildtype=debugoptimized', 'b_lto=true'],
)

if get_option('wheel')
  host_python = import('python').find_installation(pure: false)
  python = host_python.dependency()
  python_home = []
else
  python = dependency('python3-embed', version: '>= 3.10')
  python_home = '-DGRAFT_PYTHON_HOME="@0@"'.format(python.get_variable('prefix'))
endif
jansson = dependency('jansson')
libm = meson.get_compiler('c').find_library('m')

add_project_arguments(
  '-D_GNU_SOURCE',
  '-DGRAFT_VERSION="@0@"'.format(meson.project_version()),
  python_home,
  '-Wshadow',
  '-Wstrict-prototypes',
  '-Wno-missing-field-initializers',
  language: 'c',
)

root = include_directories('.')

subdir('compiler')
subdir('storage')
subdir('handlers')
subdir('service')
subdir('service/wheel')

if get_option('wheel')
  subdir_done()
endif

executable(
  'graftd',
  'service/main.c',
  dependencies: service,
  install: true,
  install_rpath: python.get_variable('libdir'),
)

subdir('tests')
