compiler_sources += files(
  'apply.c',
  'expand.c',
  'form.c',
  'match.c',
  'rule.c',
  'schema.c',
  'template.c',
)
