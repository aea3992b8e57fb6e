compiler_sources += files(
  'apply.c',
  'detect.c',
  'findings.c',
  'options.c',
  'own_framework.c',
  'reply.c',
  'rewrite.c',
  'rule_focus.c',
  'syntax_check.c',
)
