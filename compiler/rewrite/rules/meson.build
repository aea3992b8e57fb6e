compiler_sources += files(
  'expand.c',
  'form.c',
  'match.c',
  'rule.c',
  'schema.c',
  'template.c',
)
