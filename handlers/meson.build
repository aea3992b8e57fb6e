handlers_dependencies = [compiler, storage]

handlers = declare_dependency(
  link_with: static_library(
    'handlers',
    'accept.c',
    'artifacts.c',
    'compile.c',
    'flights.c',
    'http.c',
    'json_body.c',
    'key.c',
    'multipart_body.c',
    'problem.c',
    'query.c',
    'result.c',
    'rewrite.c',
    'routes.c',
    'source_path.c',
    'status.c',
    'submission.c',
    'udf_compile.c',
    custom_target(
      input: '../openapi.yaml',
      output: 'openapi.c',
      command: [embed, '@OUTPUT@', 'openapi_files', '@INPUT@'],
    ),
    implicit_include_directories: false,
    include_directories: root,
    dependencies: handlers_dependencies,
  ),
  include_directories: root,
  dependencies: handlers_dependencies,
)
