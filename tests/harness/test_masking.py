import json

import pytest

from evoundo_engine import case_from_data
from evoundo_engine.harness.masking import MASK, Masker

SECRET = "q7Zk2mX9pL4vB8nR1tY6"


@pytest.mark.parametrize(
    "tree",
    [
        {"apiKey": SECRET},
        {"gateway": {"auth": {"token": SECRET}}},
        {"channels": {"telegram": {"botToken": SECRET}}},
        {"env.ANTHROPIC_AUTH_TOKEN": SECRET},
        {"env": {"ODDLY_NAMED": SECRET}},
        {"http_headers": {"X-Custom": SECRET}},
        {"headers": {"Authorization": f"Bearer {SECRET}"}},
        {"secrets": {"github": SECRET}},
        {"api_keys": [SECRET]},
        {"args": ["serve", "--api-key", SECRET]},
        {"args": [f"--token={SECRET}"]},
        {"env": [{"name": "DB_PASSWORD", "value": SECRET}]},
        {"url": f"postgres://app:{SECRET}@db/main"},
        {"url": f"https://tools.example/mcp?apiKey={SECRET}&v=2"},
        {"note": f"use sk-ant-{SECRET} here"},
        {f"ghp_{SECRET}": True},
        {"script": f"export STRIPE_KEY={SECRET}\ncurl -H 'Authorization: Bearer {SECRET}'"},
        {"script": f"login --password {SECRET}"},
        {"file": f'api_key = "{SECRET}"'},
        {"file": json.dumps({"clientSecret": SECRET})},
        {"file": json.dumps(json.dumps({"password": SECRET}))},
        {"file": f"-----BEGIN RSA PRIVATE KEY-----\n{SECRET}\n-----END RSA PRIVATE KEY-----"},
    ],
)
def test_a_credential_is_masked(tree):
    text = json.dumps(Masker().mask(tree))
    assert SECRET not in text
    assert MASK in text


@pytest.mark.parametrize(
    "tree",
    [
        {"max_tokens": 4096, "token_limit": "8k", "tokenizer": "cl100k_base", "key": "timeout_sec"},
        {"env": {"CLAUDE_CODE_MAX_OUTPUT_TOKENS": "60000", "ANTHROPIC_MODEL": "claude-opus-4-20250514"}},
        {"env.MAX_THINKING_TOKENS": "31999"},
        {"api_key": "${OPENAI_API_KEY}", "token": "{env:TOKEN}", "password": ""},
        {"headers": {"Authorization": "Bearer ${TOKEN}"}},
        {"prompt": "Keep the secret safe. A token is a word. Use task-oriented-sub-agents-only."},
        {"middleware": [{"id": "auth", "level": "info"}]},
    ],
)
def test_an_ordinary_value_is_left_alone(tree):
    masker = Masker()
    assert masker.mask(tree) == tree
    assert not masker.found_any


def test_a_secret_is_found_again_under_an_innocent_name():
    assert Masker({"password": SECRET}).mask({"copy": f"was {SECRET}!"}) == {"copy": f"was {MASK}!"}


def test_each_of_many_secrets_is_found_again():
    secrets = [f"{number:06}-{SECRET}" for number in range(300)]
    assert Masker({"secrets": secrets}).mask(" ".join(secrets)) == " ".join([MASK] * 300)


def test_an_operation_is_masked_by_the_address_that_it_writes():
    case = case_from_data({"mutation": [{"op": "set_config", "key": "password", "value": "abc"}]})
    assert str(Masker().mask(case).mutation[0]) == f'set_config "password" = "{MASK}"'
