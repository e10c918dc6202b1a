"""The real settings, cut off from the developer's own home folder and keys.

EXPERIENCE_TEST_DATABASE_URL runs the suite on that PostgreSQL server, in a database of its own.
EXPERIENCE_TEST_VECTOR_INDEX=pgvector then serves from pgvector.
"""

import atexit
import os
import shutil
import tempfile

from experience_site import home
from experiences.config import Config

for name in {*Config.model_fields, "EXPERIENCE_DEMO"} - {"EXPERIENCE_EMBEDDING_MODEL"}:
    os.environ.pop(name, None)
os.environ["EXPERIENCE_HOME"] = tempfile.mkdtemp(prefix="experience-tests-")
atexit.register(shutil.rmtree, os.environ["EXPERIENCE_HOME"], ignore_errors=True)
os.environ["DATABASE_URL"] = os.environ.get("EXPERIENCE_TEST_DATABASE_URL", "")
os.environ["EXPERIENCE_VECTOR_INDEX"] = os.environ.get("EXPERIENCE_TEST_VECTOR_INDEX", "")
os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
# Playwright keeps an event loop running in the main thread.
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"
home.prepare()

from experience_site.settings import *  # noqa: E402, F403
from experience_site.settings import DATABASES, HOME  # noqa: E402

# A process that a test starts gets a database of its own.
del os.environ["DATABASE_URL"], os.environ["EXPERIENCE_VECTOR_INDEX"]
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # A file, as in production: threads cannot take turns on a database in memory.
    DATABASES["default"]["TEST"] = {"NAME": HOME / "test.sqlite3"}
else:
    DATABASES["default"]["TEST"] = {"NAME": f"test_experience_{os.getpid()}"}
DATABASES["default"]["CONN_MAX_AGE"] = 0
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
