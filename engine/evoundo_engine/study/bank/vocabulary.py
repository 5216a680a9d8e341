"""What generated harnesses are made of: for each surface, its keys and the values that each may hold."""

from typing import Final

from evoundo_engine.harness.tree import Value


def _tools(name: str, **parameters: str) -> list[Value]:
    return [{"impl": f"{name}_v{version}", "params": parameters} for version in (1, 2, 3)]


def _sockets(port: int, protocol: str = "tcp") -> list[Value]:
    return [{"kind": "socket", "protocol": protocol, "port": port + offset} for offset in (0, 1, 10)]


def _each(field: str, *values: Value) -> list[Value]:
    return [{field: value} for value in values]


_MODELS: Final[list[Value]] = ["small-8b", "medium-32b", "large-120b", {"model": "large-120b", "fallback": "small-8b"}]

VALUES: Final[dict[str, dict[str, list[Value]]]] = {
    "config": {
        "timeout_sec": [15, 30, 60, 120],
        "max_retries": [0, 2, 3, 5],
        "max_steps": [10, 25, 50],
        "context_window": [8192, 32768, 131072],
        "parallel_calls": [1, 4, 8],
        "cache_ttl_sec": [60, 300, 3600],
        "temperature": [0.0, 0.2, 0.7, 1.0],
        "cost_limit_usd": [0.5, 2.5, 10, None],
        "stream": [True, False],
        "confirm_writes": [True, False],
        "log_level": ["debug", "info", "warning"],
        "locale": ["en-GB", "de-DE", "ja-JP"],
        "sandbox": ["read-only", "workspace", None],
        "allowed_domains": [[], ["docs.example.com"], ["docs.example.com", "api.example.com"]],
        "backoff": [{"kind": "fixed", "sec": 2}, {"kind": "exponential", "sec": 1, "max_sec": 30}],
    },
    "prompts": {
        "system": ["You are a careful coding agent.\n", "You answer support tickets.\nBe brief.\n"],
        "planner": ["List the steps before you act.\n", "Plan at most five steps.\n"],
        "critic": ["Find the weakest claim.\n", "Check the answer against the sources.\n"],
        "summary": ["Summarise in three lines.\n", "Keep decisions, and drop small talk.\n"],
        "tool_error": ["Read the error, then retry once.\n", "Report the error and stop.\n"],
        "handover": ["State what is done and what is left.\n", "Name the next owner.\n"],
    },
    "routing": dict.fromkeys(["default", "code", "vision", "long_context", "triage", "translate"], _MODELS),
    "tools": {
        "web_search": _tools("web_search", query="string"),
        "fetch_page": _tools("fetch_page", url="string"),
        "read_file": _tools("read_file", path="string"),
        "apply_patch": _tools("apply_patch", diff="string"),
        "run_tests": _tools("run_tests", pattern="string"),
        "run_sql": _tools("run_sql", query="string", limit="integer"),
        "calculator": _tools("calculator", expression="string"),
        "create_ticket": _tools("create_ticket", title="string"),
        "lookup_order": _tools("lookup_order", order="integer"),
        "recall": _tools("recall", topic="string"),
    },
    "files": {
        "memory/notes.md": ["# Notes\n- The staging database resets nightly.\n", "# Notes\n"],
        "memory/people.md": ["# People\n- The on-call engineer approves deploys.\n", "# People\n"],
        "skills/deploy.md": ["# Deploy\n- Run the tests first.\n", "# Deploy\n- Tag, build, then roll out.\n"],
        "skills/triage.md": ["# Triage\n- Reproduce the fault.\n", "# Triage\n- Sort by customer impact.\n"],
        "AGENTS.md": ["# Rules\n- Keep commits small.\n", "# Rules\n- Never push to main.\n"],
        "plans/today.md": ["# Today\n- Fix the flaky login test.\n", "# Today\n- Clear the review queue.\n"],
    },
    "resources": {
        "metrics": _sockets(9100),
        "health": _sockets(8081),
        "debugger": _sockets(5678),
        "webhooks": _sockets(8443),
        "statsd": _sockets(8125, "udp"),
        "vector_store": _sockets(6333),
    },
    "middleware": {
        "auth": _each("scheme", "oidc", "mtls"),
        "trace": _each("level", "info", "debug"),
        "rate_limit": _each("per_min", 30, 60, 600),
        "retry": _each("attempts", 2, 3, 5),
        "cache": _each("ttl_sec", 60, 900),
        "redact": _each("fields", ["email"], ["email", "phone"]),
        "compact_history": _each("keep_turns", 8, 20),
        "validate_json": _each("strict", True, False),
        "circuit_breaker": _each("failures", 3, 10),
        "cost_meter": _each("currency", "USD", "EUR"),
    },
    "listeners": {
        "audit_log": _each("level", "info", "debug"),
        "counter": _each("sample", 0.1, 1.0),
        "notify_chat": _each("channel", "#agents", "#on-call"),
        "checkpoint": _each("keep", 3, 10),
        "pager": _each("severity", "low", "high"),
        "transcript": _each("format", "jsonl", "markdown"),
    },
}
EVENTS: Final = ["on_start", "on_tool_call", "on_error", "on_timeout", "on_finish"]
ADDED_LINES: Final = {
    "prompts": ["Cite your sources.\n", "Ask before you delete anything.\n", "Answer in the user's language.\n"],
    "files": ["- Check the logs before a retry.\n", "- Ask when a request is unclear.\n", "- Dates are in UTC.\n"],
}
NEW_NAMES: Final = {"tools": ["{}_legacy", "safe_{}", "{}_beta"], "files": ["archive/{}", "{}.bak"]}
