"""Requests made up from the API's own schema. EXPERIENCE_TEST_EXAMPLES asks for a longer run."""

import os
import subprocess
import sys

from experiences.models import Retrieval, Session
from experiences.services.retrieval import ufo_store
from tests.site.helpers import approved

CHECKS = "not_a_server_error,status_code_conformance,response_schema_conformance,ignored_auth"


def test_no_request_makes_the_api_fail(
    live_server, agent, reviewer, embedder, ufo_embedder, configure, tmp_path
):
    configure(RAG_EXPERIENCE=True, EXPERIENCE_MAX_REQUESTS_PER_MINUTE=10**6)
    approved(reviewer, "Save the report as a PDF", "WINWORD.EXE")
    ufo_store.embed_missing()  # Until then, its route rightly answers 503.
    examples = os.environ.get("EXPERIENCE_TEST_EXAMPLES")
    options = {
        "header": f"Authorization: Bearer {agent.secret}",
        "checks": CHECKS,
        "phases": "examples,coverage,fuzzing" if examples else "examples,fuzzing",
        "max-examples": examples or 25,
        "suppress-health-check": "all",
        "request-timeout": 120,
    } | ({} if examples else {"seed": 1})
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{live_server.url}/api/v1/openapi.json"]
    result = subprocess.run(
        command + [f"--{name}={value}" for name, value in options.items()],
        cwd=tmp_path,
        env=os.environ | {"NO_PROXY": "*", "no_proxy": "*", "PYTHONUTF8": "1"},
        capture_output=True,
        encoding="utf-8",
    )
    print(result.stdout, result.stderr)
    assert result.returncode == 0
    assert Retrieval.objects.exists() and Session.objects.exists()
