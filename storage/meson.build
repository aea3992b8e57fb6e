storage_dependencies = [
  dependency('hiredis'),
  dependency('libcrypto', version: '>= 3'),
  dependency('libxxhash', version: '>= 0.8'),
  dependency('sqlite3'),
  dependency('threads'),
]

storage = declare_dependency(
  link_with: static_library(
    'storage',
    'cache.c',
    'cache_file.c',
    'database.c',
    'digest.c',
    'disk_writer.c',
    'entry.c',
    'memory_tier.c',
    'percent.c',
    'platform.c',
    'record.c',
    'redis_url.c',
    'shared_tier.c',
    implicit_include_directories: false,
    include_directories: root,
    dependencies: storage_dependencies,
  ),
  include_directories: root,
  dependencies: storage_dependencies,
)
