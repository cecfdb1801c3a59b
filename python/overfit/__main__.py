"""The overfit command, for an installation through pip."""

import os
import signal
import subprocess
import sys

from ._command import binary


def main() -> None:
    """Hand the process over to the command."""
    command = [binary(), *sys.argv[1:]]
    if sys.platform == "win32":  # which cannot replace a process
        signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C reaches the child too
        sys.exit(subprocess.call(command))
    os.execv(command[0], command)


if __name__ == "__main__":
    main()
