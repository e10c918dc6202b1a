import gc
import os
import threading
from collections.abc import Callable

from django.core.wsgi import get_wsgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "experience_site.settings")
application = get_wsgi_application()

# Models can be imported only after Django has started.
from experiences.services.retrieval import approved_index, review_index  # noqa: E402


def _warm(load: Callable[[], None]) -> None:
    load()
    # Otherwise every full garbage collection scans all that was loaded, and stalls a request for 100 ms.
    gc.freeze()


# This runs after gunicorn has forked: a model loaded before a fork hangs.
indexes = (approved_index, review_index)
warming = [threading.Thread(target=_warm, args=(index.warm_up,), daemon=True) for index in indexes]
for thread in warming:
    thread.start()
threading.Thread(target=approved_index.keep_up, daemon=True).start()
