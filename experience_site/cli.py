"""`experience-base` and `manage.py`."""

import io
import os
import sys

from experience_site import home
from experiences.config import ConfigError


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        # A redirected Windows stream uses a code page that may not hold the user's language.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", line_buffering=True)

    # The home folder has to be known before the settings load, so no command's parser can do this.
    arguments = [argument for argument in sys.argv if argument != "--demo"]
    if arguments != sys.argv:
        os.environ["EXPERIENCE_DEMO"] = "1"
        print(f"Demo data (made up) is kept in {home.folder()}", file=sys.stderr)
    os.environ["DJANGO_SETTINGS_MODULE"] = "experience_site.settings"

    from django.core.management import execute_from_command_line

    try:
        home.prepare()
    except OSError as error:
        sys.exit(f"Cannot use the home folder {home.folder()}: {error.strerror}. Set EXPERIENCE_HOME.")
    try:
        execute_from_command_line(arguments)
    except ConfigError as error:
        sys.exit(f"Bad setting: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
