"""The product's command, whose `serve` starts the web server that Windows gets."""

from functools import partial

import django

from experience_site import cli

if __name__ == "__main__":
    django.setup()
    from experiences.management import processes

    processes.web_command = partial(processes.web_command, platform="win32")
    cli.main()
