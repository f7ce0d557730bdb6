"""For launchers, which take a module: `accelerate launch -m disrex.cli train ...`."""

import sys

from .main import main

if __name__ == "__main__":
    sys.exit(main())
