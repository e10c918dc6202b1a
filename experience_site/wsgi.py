import gc
import os
import threading
from collections.abc import Callable

from django.core.wsgi import get_wsgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "experience_site.settings")
application = get_wsgi_application()

from experiences.services import indexing, neighbours  # noqa: E402  Models load only once Django has.


def _warm(load: Callable[[], None]) -> None:
    load()
    gc.freeze()  # Or every full collection walks all that was loaded, and stalls a request for 100 ms.


# This runs after gunicorn has forked: a model loaded before a fork hangs.
warming = [threading.Thread(target=_warm, args=(m.warm_up,), daemon=True) for m in (indexing, neighbours)]
for thread in warming:
    thread.start()
threading.Thread(target=indexing.keep_up, daemon=True).start()
