"""A script that turns this process into graftd. The package's COMMAND runs it."""

import sys

import _graftd

if __name__ == "__main__":
    encoding = sys.getfilesystemencoding(), sys.getfilesystemencodeerrors()
    words = [word.encode(*encoding) for word in sys.orig_argv]
    first_flag = len(words) - len(sys.argv[1:])
    sys.exit(_graftd.run(words[:first_flag], words[first_flag:]))
