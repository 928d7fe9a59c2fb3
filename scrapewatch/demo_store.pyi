# The top-level demo_store/ is installed under this name, which mypy cannot see by itself.
from demo_store import *  # noqa: F403
