import re
from pathlib import Path

import schemathesis
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance
from support.tracker import ADA

from scrapewatch.tracker.actions.accounts import issue_token
from scrapewatch.tracker.web.app import create_app, listen, serving

CHECKS = [not_a_server_error, status_code_conformance, response_schema_conformance]


def test_schemathesis_finds_no_server_error_and_no_undocumented_answer(service):
    """No worker runs, so the URLs that it makes up are never fetched."""
    listing = service.track()
    service.watch(listing)
    service.observe(listing, 8000, 8000)
    headers = {"Authorization": f"Bearer {issue_token(service.tracker, ADA)}"}
    with listen("127.0.0.1", 0) as listener, serving(service.tracker, listener) as site:
        schema = schemathesis.openapi.from_url(f"{site.public_url}/openapi.json")
        operations = [each.ok() for each in schema.get_all_operations()]
        assert len(operations) >= 15
        for operation in sorted(operations, key=lambda each: each.method.upper() == "DELETE"):
            fuzz(operation, headers)


def fuzz(operation, headers):
    @settings(max_examples=20, suppress_health_check=list(HealthCheck))
    @given(
        st.one_of(operation.as_strategy(generation_mode=mode) for mode in schemathesis.GenerationMode),
        st.booleans(),
    )
    def call(case, existing):
        if existing:
            case.path_parameters = dict.fromkeys(case.path_parameters or {}, 1)
        case.call_and_validate(headers=headers, checks=CHECKS, timeout=60)

    call()


def test_the_manual_names_every_route():
    manual = (Path(__file__).parents[2] / "docs" / "api.md").read_text("utf-8")
    routes = [
        f"{method.upper()} {path}"
        for path, methods in create_app(None).openapi()["paths"].items()
        for method in methods
        if path.startswith("/v1")
    ]
    assert sorted(re.findall(r"^\| `([A-Z]+ /v1[^?`]*)", manual, re.MULTILINE)) == sorted(routes)
