import os
import threading

from django.core.wsgi import get_wsgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "experience_site.settings")
application = get_wsgi_application()

from experiences.services import indexing, neighbours  # noqa: E402  Models load only once Django has.

# This runs after gunicorn has forked: a model loaded before a fork hangs.
for warm_up in (indexing.warm_up, neighbours.warm_up):
    threading.Thread(target=warm_up, daemon=True).start()
