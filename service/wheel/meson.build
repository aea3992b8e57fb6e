if not get_option('wheel')
  # Only compiled, so that the usual build and the linters see it.
  static_library('module', 'module.c', dependencies: [service, python])
  subdir_done()
endif

host_python.extension_module(
  '_graftd',
  'module.c',
  dependencies: service,
  limited_api: '3.10',
  # Otherwise a name in the Python executable, or in a library of its own, could replace one of ours.
  link_args: '-Wl,--exclude-libs,ALL',
  subdir: 'graft_server',
  install: true,
)

host_python.install_sources('graft_server/__init__.py', 'graft_server/graftd.py', subdir: 'graft_server')
