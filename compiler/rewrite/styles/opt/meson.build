compiler_sources += files(
  'classes.c',
  'copies.c',
  'limits.c',
  'live.c',
  'match.c',
  'opt.c',
  'section.c',
  'steps.c',
  'support.c',
  'transplant.c',
)
compiler_sources += custom_target(
  input: ['support.py.in', 'support_mindspore.py.in', 'support_python.py.in', 'support_torch.py.in'],
  output: 'opt_support.c',
  command: [embed, '@OUTPUT@', 'opt_support', '@INPUT@'],
)
