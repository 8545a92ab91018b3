"""Debian's python3-ironic has no launchers. The first argument names a module of ironic.cmd, which gets the rest."""
import importlib
import sys

sys.exit(importlib.import_module("ironic.cmd." + sys.argv.pop(1)).main())
