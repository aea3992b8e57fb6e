# What every bundle holds beside its program: the first array at its root, the second in graft/.
runtime_sources = files(
  'graft/aggregators.cpp',
  'graft/containers.cpp',
  'graft/embedded.cpp',
  'graft/errors.cpp',
  'graft/graph.cpp',
  'graft/large_array.cpp',
  'graft/mailbox.cpp',
  'graft/numbers.cpp',
  'graft/pie.cpp',
  'graft/pregel.cpp',
  'graft/query.cpp',
  'graft/runtime.cc',
  'graft/schema.cpp',
  'graft/values.cpp',
)
runtime_headers = files(
  'graft/aggregators.h',
  'graft/broadcaster.h',
  'graft/containers.h',
  'graft/embedded.h',
  'graft/errors.h',
  'graft/frame.h',
  'graft/frame.pxi',
  'graft/graph.h',
  'graft/graphscope.h',
  'graft/graphscope_graph.h',
  'graft/host.h',
  'graft/large_array.h',
  'graft/mailbox.h',
  'graft/manifest.json',
  'graft/mixed.h',
  'graft/numbers.h',
  'graft/parcel.h',
  'graft/pie.h',
  'graft/pregel.h',
  'graft/query.h',
  'graft/runtime.h',
  'graft/schema.h',
  'graft/values.h',
  'graft/vertex_set.h',
)

compiler_sources += custom_target(
  input: 'graft.pxd',
  output: 'udf_runtime_root_files.c',
  command: [embed, '@OUTPUT@', 'udf_runtime_root_files', '@INPUT@'],
)
compiler_sources += custom_target(
  input: runtime_headers + runtime_sources,
  output: 'udf_runtime_files.c',
  command: [embed, '@OUTPUT@', 'udf_runtime_files', '@INPUT@'],
)
