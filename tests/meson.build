# Without Check, as where deploy/run builds, there is only the server.
check = dependency('check', required: get_option('tests'))
if not check.found()
  subdir_done()
endif

executable('graft-job', 'tools/graft_job.c', dependencies: compiler)
executable('graft-resolve', 'tools/graft_resolve.c', dependencies: compiler)
executable('bare-parse', 'tools/bare_parse.c', dependencies: [compiler, python])

subdir('fuzz')
subdir('unit')
