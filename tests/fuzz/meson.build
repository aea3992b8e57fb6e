# tests/fuzz/run builds these, with clang.
foreach name : ['protocol', 'request', 'rewrite', 'udf']
  executable(
    'fuzz_' + name,
    'fuzz_@0@.c'.format(name),
    name in ['rewrite', 'udf'] ? ['compile_input.c', 'mutate_source.c'] : [],
    dependencies: service,
    link_args: '-fsanitize=fuzzer',
    build_by_default: false,
  )
endforeach
