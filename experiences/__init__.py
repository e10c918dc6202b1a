import sys

from experiences.moved import OldPaths

# First, or a module inside a package that has moved would be found and loaded a second time.
sys.meta_path.insert(0, OldPaths())
