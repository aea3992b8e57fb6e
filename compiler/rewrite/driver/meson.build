compiler_sources += files(
  'apply.c',
  'detect.c',
  'findings.c',
  'options.c',
  'reply.c',
  'rewrite.c',
  'rule_focus.c',
  'syntax_check.c',
)
