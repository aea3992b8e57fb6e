compiler_sources += files(
  'action.c',
  'expand.c',
  'form.c',
  'match.c',
  'packs.c',
  'pattern.c',
  'rule.c',
  'schema.c',
  'slips.c',
  'template.c',
  'type_globs.c',
  'weights.c',
)
compiler_sources += custom_target(
  input: [
    'packs/checkpoint-blocks.json',
    'packs/fuse-conv-bn.json',
    'packs/groupnorm.json',
    'packs/qat.json',
    'packs/rmsnorm.json',
    'packs/sdpa.json',
    'packs/torch-deprecations.json',
  ],
  output: 'pack_files.c',
  command: [embed, '@OUTPUT@', 'pack_files', '@INPUT@'],
)
