compiler_sources += files(
  'action.c',
  'expand.c',
  'form.c',
  'match.c',
  'rule.c',
  'schema.c',
  'template.c',
)
