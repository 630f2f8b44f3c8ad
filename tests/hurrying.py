"""Real processes whose waits are shorter, so that a test need not sit them out."""

import sys

SCRIPT = """
import importlib, runpy, sys
for module, name in (each.split(":") for each in sys.argv.pop(1).split()):
    module = importlib.import_module(module)
    wait = getattr(module, name)
    shorter = {key: it / 10 for key, it in wait.items()} if isinstance(wait, dict) else wait / 10
    setattr(module, name, shorter)
del sys.argv[0]
runpy.run_path(sys.argv[0], run_name="__main__")
"""


def hurry(install, *waits):
    """From now on each of these, named as `module:CONSTANT`, is a tenth as long."""
    launch = install.launch

    def hurried(command, *outputs, **where):
        return launch([sys.executable, "-c", SCRIPT, " ".join(waits), *command], *outputs, **where)

    install.launch = hurried
